#!/usr/bin/env python3
"""Time `find` through each shell beside the C API, on VGA and 1080p, and print a Markdown table.

    PYTHONPATH=build/python build/venv/bin/python bench/shells.py TREE SCENE

TREE has a folder of photos for each object, and SCENE is a photo. The callers take turns, so that
they share any noise. All see the same pixels; HTTP gets them as a JPEG file, so its time includes
decoding that, and its CPU time is the server's.

It needs a build with FOVEA_BENCH and FOVEA_PYTHON; $FOVEA_FEATURES applies.
"""

import argparse
import ctypes
import http.client
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sized
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from command import serving
from PIL import Image
from table import print_heading, print_row

import fovea

SIZES = {"VGA": (640, 480), "1080p": (1920, 1080)}
WARM_UP_ROUNDS = 2
JPEG_QUALITY = 85
BASELINE = "C API"


class Timing(NamedTuple):
    wall: float
    cpu: float
    found: int


Caller = Callable[[], Timing]


@contextmanager
def c_api(build: Path, memory: Path, photo: Path) -> Iterator[Caller]:
    command = [build / "bench-find", memory, photo]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def find() -> Timing:
            assert process.stdin and process.stdout
            process.stdin.write(b"\n")
            process.stdin.flush()
            wall, cpu, found = process.stdout.readline().split()
            return Timing(float(wall), float(cpu), int(found))

        yield find


@contextmanager
def http_api(build: Path, memory: Path, photo: Path) -> Iterator[Caller]:
    with serving(build / "fovea", memory) as (pid, address):
        body, clock = photo.read_bytes(), ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))

        def find() -> Timing:
            wall, cpu = time.perf_counter(), time.clock_gettime(clock.value)
            with closing(http.client.HTTPConnection(address)) as connection:
                connection.request("POST", "/api/find", body)
                [line] = json.load(connection.getresponse())["results"]
            cpu = time.clock_gettime(clock.value) - cpu
            return Timing(time.perf_counter() - wall, cpu, len(line["detections"]))

        yield find


def timed(find: Callable[[], Sized]) -> Caller:
    def caller() -> Timing:
        wall, cpu = time.perf_counter(), time.process_time()
        found = len(find())
        return Timing(time.perf_counter() - wall, time.process_time() - cpu, found)

    return caller


def python_callers(path: Path, image: Image.Image) -> dict[str, Caller]:
    memory, rgb = fovea.Memory(path), np.asarray(image)
    bgr = fovea.BGR(rgb[..., ::-1].copy())
    return {
        "Python, RGB array": timed(lambda: memory.find(rgb)),
        "Python, BGR array": timed(lambda: memory.find(bgr)),
        "Python, PIL image": timed(lambda: memory.find(image)),
    }


def compare(size: str, callers: dict[str, Caller], rounds: int) -> None:
    turns = [
        {name: caller() for name, caller in callers.items()} for _ in range(WARM_UP_ROUNDS + rounds)
    ][WARM_UP_ROUNDS:]
    for name in callers:
        pairs = [(turn[name], turn[BASELINE]) for turn in turns]
        print_row(
            size,
            name,
            pairs[0][0].found,
            f"{1000 * median(ours.wall for ours, _ in pairs):.1f}",
            f"{median(ours.wall / base.wall for ours, base in pairs) - 1:+.1%}",
            f"{1000 * median(ours.cpu for ours, _ in pairs):.1f}",
            f"{median(ours.cpu / base.cpu for ours, base in pairs) - 1:+.1%}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tree", type=Path)
    parser.add_argument("scene", type=Path)
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    parser.add_argument("--rounds", type=int, default=30)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        memory, photo = Path(folder, "memory.fovea"), Path(folder, "scene.jpg")
        fovea.Memory(memory).learn_tree(arguments.tree)
        print_heading("picture", "caller", "found", "ms", "over C", "CPU ms", "over C")
        for size, sides in SIZES.items():
            image = Image.fromarray(fovea.read_photo(arguments.scene)).convert("RGB").resize(sides)
            image.save(photo, quality=JPEG_QUALITY)
            image = Image.fromarray(fovea.read_photo(photo))
            with (
                c_api(arguments.build, memory, photo) as baseline,
                http_api(arguments.build, memory, photo) as over_http,
            ):
                callers = {BASELINE: baseline, **python_callers(memory, image), "HTTP": over_http}
                compare(size, callers, arguments.rounds)


if __name__ == "__main__":
    main()
