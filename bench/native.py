"""Passing NumPy arrays to Fovea through ctypes."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]


class Image(ctypes.Structure):
    """fv_image."""

    _fields_ = (
        ("pixels", ctypes.c_void_p),
        ("width", ctypes.c_int),
        ("height", ctypes.c_int),
        ("channels", ctypes.c_int),
        ("stride", ctypes.c_size_t),
    )


def address(array: NDArray[Any]) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def image(pixels: Bytes) -> object:
    """A pointer to an fv_image that borrows `pixels`."""
    height, width = pixels.shape[:2]
    channels = pixels.size // (width * height)
    return ctypes.byref(Image(address(pixels), width, height, channels, pixels.strides[0]))
