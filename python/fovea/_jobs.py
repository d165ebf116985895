"""The verbs of the command, as include/fovea/jobs.h runs them."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from ._calls import (
    AnyPath,
    CData,
    Listener,
    Method,
    call,
    callback,
    from_c,
    method_to_c,
    path_to_c,
    to_c,
    warn,
)
from ._native import ffi, lib
from ._signals import interruptibly

T = TypeVar("T")
Line: TypeAlias = dict[str, Any]
Names: TypeAlias = str | Iterable[str]
Settings: TypeAlias = Mapping[str, float]

logger = logging.getLogger("fovea")


def listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


@dataclass(frozen=True)
class Options:
    """The options that every verb of the command takes."""

    memory: AnyPath | None = None
    features: Names | None = None
    method: Method = "default"
    seed: int = 0
    settings: Settings | None = None


class Job(Listener):
    """One fv_job, with all that it points to, and all that it has said."""

    def __init__(self, options: Options, session: CData = ffi.NULL) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self.texts: list[str] = []
        self.on_line: Callable[[Line], None] = lambda line: None
        self._warnings: list[str] = []
        self._kept = [session]
        features, settings = options.features, options.settings or {}
        self.struct = ffi.new(
            "fv_job *",
            {
                "memory": self.path(options.memory),
                "features": ffi.NULL if features is None else self.text(",".join(listed(features))),
                "method": method_to_c(options.method),
                "seed": options.seed,
                "settings": self.names(f"{key}={float(settings[key])}" for key in settings),
                "on_result": lib.on_result,
                "on_message": lib.on_message,
                "should_stop": lib.should_stop,
                "session": session,
                "discard_if_stopped": True,
            },
        )

    def keep(self, thing: T) -> T:
        self._kept.append(thing)
        return thing

    def text(self, text: str) -> CData:
        return self.keep(ffi.new("char[]", to_c(text)))

    def path(self, path: AnyPath | None) -> CData:
        return ffi.NULL if path is None else self.keep(ffi.new("char[]", path_to_c(path)))

    def array(self, kind: str, items: list[Any]) -> tuple[CData, int]:
        """The fields of a struct of items and their count."""
        return self.keep(ffi.new(f"{kind}[]", items)), len(items)

    def names(self, names: Names) -> tuple[CData, int]:
        return self.array("char *", [self.text(name) for name in listed(names)])

    def paths(self, paths: Iterable[AnyPath]) -> tuple[CData, int]:
        return self.array("char *", [self.path(path) for path in paths])

    def heed(self, severity: int, text: str) -> None:
        if severity == lib.FV_WARNING:
            self._warnings.append(text)
        else:
            logger.info("%s", text)  # A failure is raised as well.

    def do(self, work: Callable[[], T], *, here: bool = False) -> T:
        """Does work that uses the job, and then passes on its warnings and its callbacks' failure.

        Work that calls back often can be done `here`, since Ctrl-C is heard in the callbacks.
        """

        def listening() -> T:
            self.struct.user = user = ffi.new_handle(self)
            try:
                return work()
            finally:
                del user  # Only now: the work may outlast a caller that was interrupted.
                self.raise_failure()

        try:
            return listening() if here else interruptibly(listening, self.stop)
        finally:
            while self._warnings:
                warn(self._warnings.pop(0))

    def run(self, verb: CData, *arguments: object, here: bool = False) -> list[Line]:
        """Runs a function of jobs.h, and gives its lines of JSON."""
        self.do(lambda: call(verb, self.struct, *arguments), here=here)
        return self.lines


@callback()
def on_result(user: CData, line: CData, text: CData) -> None:
    job: Job = ffi.from_handle(user)
    job.lines.append(json.loads(ffi.string(line)))
    job.texts.append(from_c(text))
    if not job.failure:
        job.on_line(job.lines[-1])


@callback()
def on_message(user: CData, severity: int, text: CData) -> None:
    ffi.from_handle(user).heed(severity, from_c(text))
