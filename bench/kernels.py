#!/usr/bin/env python3
"""Time Fovea's kernels beside OpenCV's, and print a Markdown table.

    ./run bench kernels
    bench/kernels.py DATA --kernels lab blur --sizes VGA

A time is the mean, over the photos, of the best of several runs. The two sides take turns.
"Memory" is the time that it takes only to read the input and fill the output.
"""

import argparse
import ctypes
import os
import sys
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import mean

import cv2
import numpy as np
from contests import CONTESTS, Contest
from native import Bytes
from table import print_heading, print_row

SIZES = {"128": (128, 128), "QVGA": (320, 240), "VGA": (640, 480), "1080p": (1920, 1080)}
PHOTOS = ["affine/graf/img1.jpg", "affine/bikes/img1.jpg", "clutter/buses/scenes/DSCF1013.jpg"]
# Short jobs are repeated for this long in each turn.
TURN_SECONDS = 0.004
# The side that ran last may have threads that still spin.
REST_SECONDS = 0.002
# The first few aligned blocks of a size come from fresh pages.
WARM_UPS = 8


def keep_freed_memory() -> None:
    """Or either side's time would depend on whether malloc happens to return its pages."""
    trim_threshold, mmap_max = -1, -4  # From malloc.h.
    ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
    ctypes.CDLL(None).mallopt(mmap_max, 0)


def take_turn(side: Callable[[], object], clock: Callable[[], float]) -> float:
    time.sleep(REST_SECONDS)
    times: list[float] = []
    while sum(times) < TURN_SECONDS:
        start = clock()
        side()
        times.append(clock() - start)
    return min(times) * 1000


def race(contest: Contest, runs: int, clock: Callable[[], float]) -> tuple[float, float, float]:
    """The best milliseconds of Fovea, of OpenCV, and of the traffic alone or 0."""
    if min(contest.fovea() for _ in range(WARM_UPS if contest.traffic else 1)) < 0:
        sys.exit("a kernel of Fovea's failed")
    sides = [contest.traffic, contest.fovea, *contest.opencv]
    turns = [[take_turn(side, clock) if side else 0 for side in sides] for _ in range(runs)]
    traffic, ours, *theirs = map(min, zip(*turns, strict=True))
    return ours, min(theirs), traffic


def load_photo(path: Path, size: tuple[int, int]) -> Bytes:
    """The middle of the photo, scaled to fill `size`."""
    photo = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    if photo is None:
        sys.exit(f"{path}: cannot read it; give the folder that holds the data sets")
    width, height = size
    factor = max(width / photo.shape[1], height / photo.shape[0])
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    photo = cv2.resize(photo, None, fx=factor, fy=factor, interpolation=method)
    top, left = (photo.shape[0] - height) // 2, (photo.shape[1] - width) // 2
    return np.ascontiguousarray(photo[top : top + height, left : left + width], np.uint8)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, nargs="?", default=os.environ.get("FOVEA_DATA"))
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    parser.add_argument("--kernels", nargs="+", choices=CONTESTS, default=list(CONTESTS))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["VGA", "1080p"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cpu-time", action="store_true", help="steadier on a busy machine")
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("give the data folder, or set FOVEA_DATA")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    module = arguments.build.resolve() / "libbench-kernels.so"
    if not module.exists():
        sys.exit(f"{module} is not built; ./run bench kernels builds it")
    keep_freed_memory()
    library = ctypes.CDLL(str(module))
    library.fv_instruction_set.restype = ctypes.c_char_p
    clock = time.process_time if arguments.cpu_time else time.perf_counter

    print(f"Fovea on {library.fv_instruction_set().decode()}")
    print(f"OpenCV {cv2.__version__} on {cv2.getCPUFeaturesLine()}, {cv2.ipp.getIppVersion()}\n")
    print_heading(
        "kernel", "size", "threads", "Fovea ms", "OpenCV ms", "ratio", "memory ms", "results"
    )
    photos = {
        size: [load_photo(arguments.data / name, SIZES[size]) for name in PHOTOS]
        for size in arguments.sizes
    }
    for kernel, size in product(arguments.kernels, arguments.sizes):
        contests = [CONTESTS[kernel](library, photo) for photo in photos[size]]
        for threads in arguments.threads:
            library.fv_set_threads(threads)
            cv2.setNumThreads(threads)
            races = [race(contest, arguments.runs, clock) for contest in contests]
            ours, theirs, traffic = map(mean, zip(*races, strict=True))
            times = f"{ours:.3g}", f"{theirs:.4g}", f"{theirs / ours:.1f}"
            memory = f"{traffic:.2g}" if traffic else ""
            print_row(kernel, size, threads, *times, memory, contests[0].agreement)


if __name__ == "__main__":
    main()
