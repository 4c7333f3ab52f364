"""Decorators for Numba kernels: cached on disk, and free of the GIL so that threads scale."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger(__name__)

_NEWEST_KNOWN_NUMBA = (0, 68)
"""`_QuickCache` leans on Numba's insides, so a later release gets Numba's own, slower cache."""


def kernel(function: Function) -> Function:
    """Compile a function of arrays and numbers."""
    return _compiled(function)


def lean_kernel(function: Function) -> Function:
    """Compile a kernel that allocates nothing and returns no array.

    It runs without reference counting, which otherwise costs an atomic operation for every array
    that it passes on.
    """
    return _compiled(function, _nrt=False)


def inner_kernel(function: Function) -> Function:
    """A lean kernel that is compiled into its callers. Called from Python, it is plain Python."""
    options = {"_nrt": False, "error_model": "numpy", "forceinline": True, "no_cfunc_wrapper": True}
    return cast(Function, register_jitable(**options)(function))


def _compiled(function: Function, **options: bool) -> Function:
    compile_with = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    dispatcher = numba.njit(**compile_with)(function)
    if numba.config.DISABLE_JIT:
        return function
    try:
        # Beside the source if that can be written, and otherwise in the user's cache folder.
        if tuple(numba.version_info.short) <= _NEWEST_KNOWN_NUMBA:
            dispatcher._cache = _QuickCache(function)
        else:
            dispatcher.enable_caching()
    except RuntimeError:
        _notice.message = "Compiling, as no cache can be written; set NUMBA_CACHE_DIR to keep it."
    return cast(Function, dispatcher)


class _QuickCache(FunctionCache):
    """Numba's own cache first sets up the whole compiler, which takes half a second.

    Compiled code needs only the runtime, and on a miss the compiler sets itself up.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class _CompileNotice(event.Listener):
    message = "Compiling for this computer. That takes up to half a minute, the first time only."
    given = False

    def on_start(self, started: event.Event) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("hwr."):
            self.given = True
            log.info(self.message)

    def on_end(self, ended: event.Event) -> None:
        pass


_notice = _CompileNotice()
event.register("numba:compile", _notice)
