"""One exception for each kind of failure."""

from ._native import lib


class Error(Exception):
    """Any failure of Fovea's. The message names the cause and what to do."""


class ArgumentError(Error, ValueError):
    """The caller asked for something that makes no sense."""


class OutOfMemoryError(Error, MemoryError):
    """There is not enough RAM."""


class InputOutputError(Error, OSError):
    """A file, a camera or a robot could not be opened, read or written."""


class FormatError(Error, ValueError):
    """A file is damaged, or is not what it should be."""


class LimitError(Error, ValueError):
    """An input is past a documented limit."""


class NotFoundError(Error, LookupError):
    """There is no such object or file."""


class ExistsError(Error):
    """The name is taken."""


class UnsupportedError(Error):
    """This build cannot do it, or a system library that it needs is missing."""


class ClosedError(Error, ValueError):
    """The object has been closed, or belongs to the process that this one was forked from."""


class FoveaWarning(UserWarning):
    """The call succeeded, but there is something that you should know."""


BY_STATUS: dict[int, type[Error]] = {
    lib.FV_ERR_ARGUMENT: ArgumentError,
    lib.FV_ERR_MEMORY: OutOfMemoryError,
    lib.FV_ERR_IO: InputOutputError,
    lib.FV_ERR_FORMAT: FormatError,
    lib.FV_ERR_LIMIT: LimitError,
    lib.FV_ERR_NOT_FOUND: NotFoundError,
    lib.FV_ERR_EXISTS: ExistsError,
    lib.FV_ERR_UNSUPPORTED: UnsupportedError,
}
