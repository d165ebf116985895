"""Runs the command, and measures what it used."""

import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

BUILT = Path(__file__).parent.parent / "build/fovea"


@dataclass
class Outcome:
    status: int
    """The exit status; or, negated, the signal that ended it."""
    hung: bool
    wall_s: float
    cpu_s: float
    megabytes: float
    lines: list[dict[str, Any]]


def attempt(fovea: Path, *arguments: object, patience_s: float = 3600) -> Outcome:
    """A command that is still running after `patience_s` is killed, and counts as hung."""
    with tempfile.TemporaryFile() as output:
        command = [str(fovea.absolute()), *map(str, arguments), "--json", "--quiet"]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=output) as child:
            watchdog = threading.Timer(patience_s, child.kill)
            watchdog.start()
            try:
                _, status, usage = os.wait4(child.pid, 0)
                wall_s = time.perf_counter() - start
                hung = watchdog.finished.is_set()
            finally:
                watchdog.cancel()
        output.seek(0)
        lines = [json.loads(line) for line in output if line.endswith(b"\n")]
    cpu_s = usage.ru_utime + usage.ru_stime
    return Outcome(
        os.waitstatus_to_exitcode(status), hung, wall_s, cpu_s, usage.ru_maxrss / 1024, lines
    )


def run(fovea: Path, *arguments: object) -> Outcome:
    outcome = attempt(fovea, *arguments)
    if outcome.status:
        raise SystemExit(f"fovea {arguments[0]} failed with status {outcome.status}")
    return outcome


@contextmanager
def serving(fovea: Path, memory: Path) -> Iterator[tuple[int, str]]:
    """Runs `fovea serve`, and gives its process id and its address."""
    command = [str(fovea), "serve", "--json", "--listen=127.0.0.1:0", f"--memory={memory}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        assert server.stdout
        try:
            yield server.pid, urlsplit(json.loads(server.stdout.readline())["url"]).netloc
        finally:
            server.terminate()
