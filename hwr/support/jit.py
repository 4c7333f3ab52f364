"""Decorators for Numba kernels: cached on disk, and free of the GIL so that threads scale."""

import hashlib
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable
from platformdirs import user_cache_path

from hwr.support.errors import InputError
from hwr.support.files import check_writable, make_folder

Function = TypeVar("Function", bound=Callable[..., Any])

log = logging.getLogger(__name__)

_NEWEST_KNOWN_NUMBA = (0, 68)
"""`_load_quickly` leans on Numba's insides, so a later release loads in Numba's own way."""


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
    folder, usual_folder = _cache_folder(), numba.config.CACHE_DIR
    options |= {"nogil": True, "no_cfunc_wrapper": True, "cache": bool(folder)}
    numba.config.CACHE_DIR = folder
    compiled = numba.njit(error_model="numpy", **options)(function)
    numba.config.CACHE_DIR = usual_folder
    if folder and compiled is not function and numba.version_info.short <= _NEWEST_KNOWN_NUMBA:
        compiled._cache.load_overload = partial(_load_quickly, compiled._cache)
    return cast(Function, compiled)


@cache
def _cache_folder() -> str:
    """Return a folder named for all kernels' source, or "" if none can be written.

    Numba itself notices a change to a kernel's own file, but not to the kernels that it calls.
    """
    sources = map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("*.py")))
    # This file has the words too.
    kernels = (text for text in sources if b"support.jit import" in text)
    key = hashlib.sha256(b"".join(kernels))
    folder = Path(numba.config.CACHE_DIR or user_cache_path("hwr", False), key.hexdigest()[:16])
    try:
        make_folder(folder)
        check_writable(folder / str(os.getpid()))
    except InputError:
        _notice.message = "Compiling, as no cache can be written; set NUMBA_CACHE_DIR to keep it."
        return ""
    return str(folder)


def _load_quickly(stored: Any, signature: Any, context: Any) -> Any:
    """Start only the runtime: Numba would set up its whole compiler, which takes half a second."""
    from numba.core.runtime import rtsys

    rtsys.initialize(context)
    with stored._guard_against_spurious_io_errors():
        return stored._load_overload(signature, context)


class _CompileNotice(event.Listener):
    message = "Compiling for this computer, the first time only. That takes about half a minute."
    given = False

    def on_start(self, started: event.Event) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("hwr."):
            self.given = True
            with suppress(FileExistsError):  # Later commands have little left to compile.
                if folder := _cache_folder():
                    Path(folder, "announced").touch(exist_ok=False)
                log.info(self.message)

    def on_end(self, ended: event.Event) -> None:
        pass


_notice = _CompileNotice()
event.register("numba:compile", _notice)
