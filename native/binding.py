"""The one cffi binding. Calls through `lib` release the GIL."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wildprint.native._kernels import ffi, lib

__all__ = ["ffi", "lib", "pointer"]

_C_ARRAYS = {
    np.dtype(name): ffi.typeof(f"{c_name}[]")
    for name, c_name in {
        "float32": "float",
        "float64": "double",
        **{f"{sign}int{bits}": f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    }.items()
}


def pointer(array: NDArray[Any]) -> Any:
    """A C-contiguous array's memory, typed by its dtype so that cffi refuses it where a kernel takes another."""
    return ffi.from_buffer(_C_ARRAYS[array.dtype], array)
