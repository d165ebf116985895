"""The library's objects, kept safe from closing, threads and forks."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from ._calls import CData, call
from ._errors import ArgumentError, ClosedError, Error
from ._native import ffi

SelfHandle = TypeVar("SelfHandle", bound="Handle")


def own(pointer: CData, destroy: CData = None, *, keep: object = ()) -> CData:
    """The pointer, destroyed with its last reference, and before what is in `keep`."""
    maker, getpid = os.getpid(), os.getpid

    def release(unowned: CData, borrowed: object = keep) -> None:
        # A forked child lacks the threads and file locks that the object had.
        if destroy and getpid() == maker:
            destroy(unowned)

    return ffi.gc(pointer, release)


def create(kind: str, maker: CData, destroy: CData, *arguments: object, keep: object = ()) -> CData:
    """Makes and owns a `kind` of the library's. What it borrows goes in `keep`."""
    made = ffi.new(f"{kind} **")
    call(maker, *arguments, made)
    return own(made[0], destroy, keep=keep)


@contextmanager
def scoped(kind: str, free: CData) -> Iterator[CData]:
    """A zeroed struct for the library to fill, whose contents are freed afterwards."""
    struct = ffi.new(f"{kind} *")
    try:
        yield struct
    finally:
        free(struct)


class Handle:
    """An object that holds something of the library's until it is closed or collected."""

    def __init__(self, pointer: CData) -> None:
        self._pointer: CData | None = pointer
        self._process = os.getpid()
        self._turn = threading.RLock()

    def close(self) -> None:
        """Lets go of what it holds. Calls that are under way finish; later ones are refused."""
        self._pointer = None

    def __enter__(self: SelfHandle) -> SelfHandle:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[object, ...]:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")

    def _shared(self) -> CData:
        """The pointer, which stays good for as long as the caller keeps it."""
        pointer = self._pointer
        if pointer is None:
            raise ClosedError(f"this {type(self).__name__} is closed")
        if self._process != os.getpid():
            raise ClosedError(f"this {type(self).__name__} was made before a fork; make another")
        return pointer

    @contextmanager
    def _alone(self) -> Iterator[CData]:
        """The pointer, for one thread at a time."""
        self._shared()  # After a fork the lock may be held for ever.
        with self._turn:
            yield self._shared()

    @contextmanager
    def _alone_at_risk(self) -> Iterator[CData]:
        """The same, for calls after whose failure the object is good for nothing."""
        with self._alone() as pointer:
            try:
                yield pointer
            except Error as cause:
                if not isinstance(cause, ArgumentError):
                    self.close()
                raise
