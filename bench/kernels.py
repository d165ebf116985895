#!/usr/bin/env python3
"""Time Fovea's kernels beside OpenCV's, and print a Markdown table.

    pip install -r bench/requirements.txt
    cmake -S . -B build -DFOVEA_BENCH=ON && cmake --build build --target bench-kernels
    bench/kernels.py DATA

A time is the mean, over the photos, of the best of several runs. The two sides take turns.
"""

import argparse
import ctypes
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import cv2
import numpy as np
from native import Bytes, address, image
from table import print_heading, print_row

SIZES = {"128": (128, 128), "QVGA": (320, 240), "VGA": (640, 480), "1080p": (1920, 1080)}
PHOTOS = ["affine/graf/img1.jpg", "affine/bikes/img1.jpg", "clutter/buses/scenes/DSCF1013.jpg"]
DIMENSIONS = 128
RATIO = 0.8


class Contest(NamedTuple):
    """One job done both ways. Each side returns how many things it found."""

    fovea: Callable[[], int]
    opencv: Callable[[], int]


def grey(rgb: Bytes) -> Bytes:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)


def sift(library: ctypes.CDLL, rgb: Bytes) -> Contest:
    pixels, detector = grey(rgb), cv2.SIFT.create()
    return Contest(
        lambda: library.bench_sift(image(pixels), None),
        lambda: len(detector.detectAndCompute(pixels, None)[0]),
    )


def matching(library: ctypes.CDLL, rgb: Bytes) -> Contest:
    """The photo against itself turned. Both sides get the same descriptors, OpenCV as floats."""

    def describe(pixels: Bytes) -> Bytes:
        descriptors = np.empty((library.bench_sift(image(pixels), None), DIMENSIONS), np.uint8)
        library.bench_sift(image(pixels), address(descriptors))
        return descriptors

    height, width = rgb.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle=20, scale=1)
    turned = cv2.warpAffine(rgb, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
    first, second = describe(rgb), describe(np.asarray(turned, np.uint8))
    queries, known = first.astype(np.float32), second.astype(np.float32)
    return Contest(
        lambda: library.bench_match(
            address(first), len(first), address(second), len(second), ctypes.c_float(RATIO)
        ),
        lambda: sum(
            best.distance < RATIO * second_best.distance
            for best, second_best in cv2.BFMatcher().knnMatch(queries, known, k=2)
        ),
    )


def mser(library: ctypes.CDLL, rgb: Bytes) -> Contest:
    """Bright and dark regions, with their pixels and boxes, at OpenCV's default settings."""
    pixels, detector = grey(rgb), cv2.MSER.create()
    settings = detector.getDelta(), detector.getMinArea(), detector.getMaxArea()
    variation = ctypes.c_float(detector.getMaxVariation())
    return Contest(
        lambda: library.bench_mser(image(pixels), *settings, variation),
        lambda: len(detector.detectRegions(pixels)[0]),
    )


def saliency(library: ctypes.CDLL, rgb: Bytes) -> Contest:
    """OpenCV has only the intensity channel, so both get grey. Both maps are of full size."""
    pixels, detector = grey(rgb), cv2.saliency.StaticSaliencySpectralResidual.create()
    return Contest(
        lambda: library.bench_saliency(image(pixels), detector.getImageWidth()),
        lambda: detector.computeSaliency(pixels)[1].size,
    )


def shrinking(factor: float) -> Callable[[ctypes.CDLL, Bytes], Contest]:
    def contest(library: ctypes.CDLL, rgb: Bytes) -> Contest:
        size = round(rgb.shape[1] * factor), round(rgb.shape[0] * factor)
        return Contest(
            lambda: library.bench_resize(image(rgb), *size),
            lambda: cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)[..., 0].size,
        )

    return contest


def lab(library: ctypes.CDLL, rgb: Bytes) -> Contest:
    """Fovea gives floats, and OpenCV bytes, which is its faster way."""
    return Contest(
        lambda: library.bench_lab(image(rgb)),
        lambda: cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)[..., 0].size,
    )


# To time another kernel, add its call to kernels.c and its contest here.
KERNELS: dict[str, Callable[[ctypes.CDLL, Bytes], Contest]] = {
    "sift": sift,
    "matching": matching,
    "mser": mser,
    "saliency": saliency,
    "shrink": shrinking(0.3),
    "halve": shrinking(0.5),
    "lab": lab,
}


class Result(NamedTuple):
    milliseconds: float
    found: int


def race(contest: Contest, runs: int, clock: Callable[[], float]) -> list[Result]:
    def run(side: Callable[[], int]) -> Result:
        start = clock()
        found = side()
        if found < 0:
            sys.exit("a kernel of Fovea's failed")
        return Result((clock() - start) * 1000, found)

    rounds = [[run(side) for side in contest] for _ in range(runs)]
    return [min(results) for results in zip(*rounds, strict=True)]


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
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=list(KERNELS))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=["VGA", "1080p"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--cpu-time", action="store_true", help="steadier on a busy machine")
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("give the data folder, or set FOVEA_DATA")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    module = arguments.build.resolve() / "libbench-kernels.so"
    if not module.exists():
        sys.exit(f"{module} is not built; --help says how")
    library = ctypes.CDLL(str(module))
    library.fv_instruction_set.restype = ctypes.c_char_p
    clock = time.process_time if arguments.cpu_time else time.perf_counter

    print(f"Fovea on {library.fv_instruction_set().decode()}, OpenCV {cv2.__version__}\n")
    print_heading("kernel", "size", "threads", "Fovea ms", "OpenCV ms", "ratio", "found by each")
    for kernel in arguments.kernels:
        for size in arguments.sizes:
            photos = [load_photo(arguments.data / name, SIZES[size]) for name in PHOTOS]
            contests = [KERNELS[kernel](library, photo) for photo in photos]
            for threads in arguments.threads:
                library.fv_set_threads(threads)
                cv2.setNumThreads(threads)
                sides = list(zip(*(race(c, arguments.runs, clock) for c in contests), strict=True))
                ours, theirs = (mean(r.milliseconds for r in side) for side in sides)
                found = ", ".join(f"{mean(r.found for r in side):.0f}" for side in sides)
                times = f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"
                print_row(kernel, size, threads, *times, found)


if __name__ == "__main__":
    main()
