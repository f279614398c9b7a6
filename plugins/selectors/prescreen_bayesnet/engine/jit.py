"""How the kernels are compiled: once per installation, and free to run on many threads."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "cache": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    return cast(F, numba.njit(function, **_OPTIONS))


def loop(function: F) -> F:
    """A kernel that allocates nothing. It skips the reference counts that threads fight over."""
    return cast(F, numba.njit(function, _nrt=False, **_OPTIONS))


def rough_loop(function: F) -> F:
    """A loop whose arithmetic may be fused, so that its last bits depend on the processor."""
    return cast(F, numba.njit(function, _nrt=False, fastmath={"contract"}, **_OPTIONS))
