#!/usr/bin/env python3
"""Time each verb through the command, the C API, Python and HTTP, on small and large inputs.

    PYTHONPATH=build/python build/venv/bin/python bench/interfaces.py DATA FOLDER

materials.py makes the inputs in FOLDER. Each cell is the best wall time of a few calls, in
milliseconds, and is empty where an interface lacks the verb. The command starts afresh each time;
the others stay running. All are given the same file. It needs FOVEA_BENCH and FOVEA_PYTHON.
"""

import argparse
import http.client
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode

from command import BUILT, run, serving
from table import print_heading, print_row
from workshop import among_materials

import fovea

Call = tuple[str, ...]
Caller = Callable[[Call], float | None]

HTTP_PARAMETERS = {
    "learn": ("object",),
    "recognize": (),
    "find": (),
    "list": (),
    "rename": ("object", "to"),
    "merge": ("object", "into"),
    "forget": ("object",),
    "undo": (),
}
QUICK_SECONDS, QUICK_ROUNDS = 1, 4


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@contextmanager
def c_api(build: Path, memory: Path) -> Iterator[Caller]:
    command = [build / "bench-call", memory]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def caller(call: Call) -> float:
            assert process.stdin and process.stdout
            process.stdin.write("\t".join(call).encode() + b"\n")
            process.stdin.flush()
            return float(process.stdout.readline())

        yield caller


def python_api(path: Path) -> Caller:
    memory = fovea.Memory(path)
    on_video: dict[str, Callable[..., object]] = {
        "find": lambda video: list(memory.follow(video)),
        "track": lambda video: list(fovea.track(video)),
        "watch": lambda video: list(memory.watch(video)),
    }
    otherwise: dict[str, Callable[..., object]] = {"list": memory.objects, "attend": fovea.attend}

    def caller(call: Call) -> float | None:
        verb, *arguments = call
        video = call[-1].endswith(".mp4")
        others = on_video if video else otherwise
        work = others.get(verb) or getattr(memory, verb, None)
        return timed(lambda: work(*arguments)) if work else None

    return caller


def http_api(address: str) -> Caller:
    def request(verb: str, query: str, body: bytes | None) -> None:
        with closing(http.client.HTTPConnection(address)) as connection:
            connection.request("GET" if verb == "list" else "POST", f"/api/{verb}?{query}", body)
            response = connection.getresponse()
            text = response.read()
            assert response.status == http.HTTPStatus.OK, text

    def caller(call: Call) -> float | None:
        verb, *arguments = call
        if verb not in HTTP_PARAMETERS:
            return None
        names = HTTP_PARAMETERS[verb]
        body = Path(arguments[-1]).read_bytes() if len(arguments) > len(names) else None
        query = urlencode(list(zip(names, arguments, strict=False)))
        return timed(lambda: request(verb, query, body))

    return caller


def best_time(caller: Caller, call: Call, memory: Path) -> str:
    """Each call finds the memory as it was."""
    keeper = fovea.Memory(memory)
    times: list[float] = []
    while len(times) < QUICK_ROUNDS and min(times, default=0) < QUICK_SECONDS:
        before = keeper.objects()
        if call[0] in ("merge", "undo"):
            keeper.learn("spare", "thumbnail.jpg")
        seconds = caller(call)
        while keeper.objects() != before:
            keeper.undo()
        shutil.rmtree("exported", ignore_errors=True)
        if seconds is None:
            return ""
        times.append(seconds)
    return f"{1000 * min(times):,.0f}"


def compare(build: Path, taught: Path, rows: list[tuple[str, Call]]) -> None:
    memory = Path(shutil.copy(taught, "memory.fovea")).absolute()
    with c_api(build, memory) as c_caller, serving(build / "fovea", memory) as (_, address):
        callers: list[Caller] = [
            lambda call: run(build / "fovea", *call, "-m", memory).wall_s,
            c_caller,
            python_api(memory),
            http_api(address),
        ]
        for title, call in rows:
            print_row(f"`{call[0]}`", title, *(best_time(one, call, memory) for one in callers))


def questions(title: str, file: str, *verbs: str) -> list[tuple[str, Call]]:
    calls = [("learn", "new", file), *((verb, file) for verb in ("recognize", "find", *verbs))]
    return [(title, call) for call in calls]


def upkeep(title: str) -> list[tuple[str, Call]]:
    calls = "list", "rename o0 new", "merge spare o0", "forget o0", "undo", "show o0"
    return [(title, tuple(call.split())) for call in (*calls, "export exported")]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--build", type=Path, default=BUILT.parent)
    parser.add_argument("--only", nargs="+", default=("photos", "video", "objects"))
    arguments = parser.parse_args()
    build = arguments.build.absolute()

    with among_materials(arguments.data, arguments.folder, build / "fovea"):
        print_heading("verb", "input", "command", "C API", "Python", "HTTP")
        if "photos" in arguments.only:
            for title, photo in (("thumbnail", "thumbnail.jpg"), ("48 megapixels", "48mp.jpg")):
                rows = [*questions(title, photo, "attend"), (title, ("match", photo, photo))]
                compare(build, Path("buses.fovea"), rows)
        if "video" in arguments.only:
            rows = questions("4K video", "4k.mp4", "attend", "track", "watch")
            compare(build, Path("buses.fovea"), rows)
        if "objects" in arguments.only:
            for title, memory in (("1 object", "1.fovea"), ("5,000 objects", "5000.fovea")):
                compare(build, Path(memory), [*questions(title, "vga.jpg"), *upkeep(title)])


if __name__ == "__main__":
    main()
