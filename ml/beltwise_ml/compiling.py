"""The two ways in which Numba compiles a function here."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def cached(**options: Any) -> Callable[[Function], Function]:
    """Callable from Python, without the GIL, and kept on disk between runs."""

    def decorate(function: Function) -> Function:
        try:
            return cast(Function, numba.njit(cache=True, nogil=True, **options)(function))
        except RuntimeError:  # Neither the package nor the home folder is writable.
            return cast(Function, numba.njit(nogil=True, **options)(function))

    return decorate


def compiled(function: Function, **options: Any) -> Function:
    """Callable only from compiled code, and unable to allocate: both make compiling quicker.

    Without `_nrt=False`, each call would also count references to every array that it is passed.
    """
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))
