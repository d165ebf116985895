"""Fovea: show it an object once, and it knows it again."""

from ._native import ffi, lib

__version__: str = ffi.string(lib.fv_version()).decode()
