"""Decorators for Numba kernels: cached on disk, and free of the GIL so that threads scale."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function of arrays and numbers."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inner_kernel(function: Function) -> Function:
    """Compile a kernel that allocates nothing and returns no array.

    It runs without reference counting, which otherwise costs an atomic operation for every array
    in every call, and is inlined into its callers.
    """
    options = {"cache": True, "nogil": True, "error_model": "numpy", "forceinline": True}
    return cast(Function, numba.njit(_nrt=False, **options)(function))
