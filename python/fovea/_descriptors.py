"""Descriptors of the caller's own."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calls import Bystander, CData, call, callback, to_c
from ._native import ffi, lib
from ._pictures import to_array

Describe: TypeAlias = Callable[[NDArray[np.uint8], NDArray[np.bool_]], ArrayLike]


class Descriptor(Bystander):
    def __init__(self, name: str, function: Describe, length: int) -> None:
        super().__init__()
        self.name, self.function, self.length = name, function, length


# Never emptied: a recogniser may go on using a descriptor that is no longer registered.
_users: list[CData] = []


@callback(on_exception=lib.FV_ERR_IO)
def describe(user: CData, picture: CData, mask: CData, vector: CData, err: CData) -> object:
    descriptor: Descriptor = ffi.from_handle(user)
    numbers = np.asarray(descriptor.function(to_array(picture), to_array(mask) != 0), np.float32)
    if numbers.size != descriptor.length:
        raise ValueError(
            f'the descriptor "{descriptor.name}" gave {numbers.size} numbers, '
            f"but was registered with a length of {descriptor.length}"
        )
    ffi.memmove(vector, numbers.ravel(), numbers.nbytes)
    return lib.FV_OK


def register_descriptor(name: str, function: Describe, *, length: int, version: int = 1) -> None:
    """Makes `name` a feature that any memory or evaluation of this process may ask for.

    `function(picture, mask)` gives `length` finite numbers, and views of one thing should lie near
    each other by L1 distance. The picture is RGB, cut to the thing, and may be as small as one
    pixel; the mask is true on the thing. It is called from several threads, and what it raises is
    raised by the call that needed it.

    A memory keeps vectors under the name and `version`, so raise that whenever the function
    changes. An earlier descriptor of this name is replaced.
    """
    user, text = ffi.new_handle(Descriptor(name, function, length)), ffi.new("char[]", to_c(name))
    fields = {"name": text, "version": version, "length": max(length, 0), "user": user}
    descriptor = ffi.new("fv_descriptor *", fields | {"describe": lib.describe})
    call(lib.fv_descriptor_register, descriptor, ffi.NULL)
    _users.append(user)


def unregister_descriptor(name: str) -> None:
    """Takes a descriptor out of the features that may be asked for."""
    call(lib.fv_descriptor_unregister, to_c(name))
