"""Calls into the library, and its calls back. cffi releases the GIL for each of the former."""

import collections
import inspect
import os
import re
import warnings
from collections.abc import Callable
from types import TracebackType
from typing import Any, Literal, TypeAlias, TypeVar

import fovea_launcher

from ._errors import BY_STATUS, ArgumentError, Error, FoveaWarning
from ._native import ffi, lib

T = TypeVar("T")
CData: TypeAlias = Any
AnyPath: TypeAlias = str | os.PathLike[str]
Method: TypeAlias = Literal["default", "paper"]

SUMMARY_CHARACTERS = 150  # Even at four bytes each, an fv_error has room for a prefix.

# Exceptions on their way through the library, which carries only their summaries. Threads may
# fail together and have one failure reported, so some are never claimed.
_in_transit: collections.deque[tuple[str, BaseException]] = collections.deque(maxlen=64)


def to_c(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"a name is a str, not {type(text).__name__}")
    if "\0" in text:
        raise ArgumentError(f"{text!r} holds a null character")
    return text.encode("utf-8", "surrogateescape")


def path_to_c(path: AnyPath) -> bytes:
    return to_c(os.fsencode(path).decode("utf-8", "surrogateescape"))


def from_c(text: CData) -> str:
    return str(ffi.string(text), "utf-8", "replace")


def choose(what: str, word: str, choices: dict[str, T]) -> T:
    if word not in choices:
        raise ArgumentError(f"{what} is {' or '.join(map(repr, choices))}, not {word!r}")
    return choices[word]


def method_to_c(method: Method) -> int:
    methods: dict[str, int] = {"default": lib.FV_METHOD_DEFAULT, "paper": lib.FV_METHOD_PAPER}
    return choose("method", method, methods)


def call(function: CData, *arguments: object) -> None:
    """Calls a function whose last parameter is an fv_error, and raises what it reports."""
    err = ffi.new("fv_error *")
    status = function(*arguments, err)
    if status != lib.FV_OK:
        message = from_c(err.message)
        raise _claim(message) or BY_STATUS.get(status, Error)(_with_advice(message))


def _with_advice(message: str) -> str:
    module = re.search(r"cannot load Fovea's (\w+) module", message)
    advice = module and fovea_launcher.advice(f"libfovea-{module[1]}.so")
    return f"{message}. {advice}" if advice else message


def _claim(message: str) -> BaseException | None:
    for entry in reversed(_in_transit.copy()):
        if entry[0] in message:
            try:
                _in_transit.remove(entry)
            except ValueError:
                continue  # Another thread was quicker.
            return entry[1]
    return None


def warn(message: str) -> None:
    """Warns at the nearest line of the caller's own."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, FoveaWarning, stacklevel=level)


class Listener:
    """What a callback's `user` points to. It keeps the first exception that the callback raises."""

    def __init__(self) -> None:
        self.failure: BaseException | None = None
        self.stopping = False

    def stop(self) -> None:
        self.stopping = True

    def fail(self, exception: BaseException, summary: str) -> None:
        self.failure = self.failure or exception

    def raise_failure(self) -> None:
        failure, self.failure = self.failure, None
        if failure:
            raise failure


class Bystander(Listener):
    """A listener that cannot know which call it serves: whichever fails raises its exception."""

    def fail(self, exception: BaseException, summary: str) -> None:
        _in_transit.append((summary, exception))


def _catch(_: object, exception: BaseException, traceback: TracebackType | None) -> None:
    # No `try` could do this: Ctrl-C may strike before a callback's first statement.
    assert traceback
    arguments = traceback.tb_frame.f_locals
    summary = " ".join(f"{type(exception).__name__} in Python: {exception}".split())
    encoded = summary[:SUMMARY_CHARACTERS].replace("\0", " ").encode("utf-8", "replace")
    if arguments.get("err"):
        arguments["err"].message = encoded
    ffi.from_handle(arguments["user"]).fail(exception.with_traceback(traceback), encoded.decode())


def callback(on_exception: object = None) -> Callable[[T], T]:
    """Gives a body to the function of that name in callbacks.h. Its `user` is a Listener."""
    decorator: Callable[[T], T] = ffi.def_extern(error=on_exception, onerror=_catch)
    return decorator


@callback(on_exception=True)
def should_stop(user: CData) -> bool:
    listener: Listener = ffi.from_handle(user)
    return listener.stopping or listener.failure is not None
