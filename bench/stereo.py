#!/usr/bin/env python3
"""Fovea's stereo beside OpenCV's StereoBM on the Middlebury pairs, as a Markdown table.

    bench/stereo.py DATA

A pixel is bad if it is more than 1 from the truth, occluded or not. Holes are counted three ways:
as bad; filled from the farther of their neighbours in the row; and left out. "Inner" leaves out the
strip on the left that StereoBM does not match. StereoBM has two rows, each with the settings that
do best on these very pairs: dense, with holes as bad, and checked, with holes filled. Fovea has its
defaults. Both get grey pictures and the same range. A time is the sum of each pair's best run.
"""

import argparse
import ctypes
import itertools
import os
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from native import Bytes, image
from numpy.typing import NDArray
from table import print_heading, print_row

Floats = NDArray[np.float32]
Matcher = Callable[[], NDArray[np.float32] | NDArray[np.int16]]

# The truth's levels for each pixel of disparity, and how many disparities are tried.
PAIRS = {"cones": (4, 64), "teddy": (4, 64), "tsukuba": (16, 16), "venus": (8, 32)}
MEASURES = ("holes bad", "holes bad, inner", "filled", "filled, inner", "holes left out")
OPENCV_FRACTIONS = 16


class Options(ctypes.Structure):
    """fv_stereo_options."""

    _fields_ = (
        ("max_disparity", ctypes.c_int),
        ("nearest", ctypes.c_float),
        ("uniqueness", ctypes.c_float),
        ("depth_uniqueness", ctypes.c_float),
    )


class Pair(NamedTuple):
    left: Bytes
    right: Bytes
    truth: Floats
    disparities: int


class Settings(NamedTuple):
    block: int
    uniqueness: int
    cap: int
    checked: bool


def load(folder: Path, levels: int, disparities: int) -> Pair:
    def grey(name: str) -> Bytes:
        picture = cv2.imread(str(folder / name), cv2.IMREAD_GRAYSCALE)
        if picture is None:
            raise SystemExit(f"{folder / name}: cannot read it")
        return np.asarray(picture, np.uint8)

    truth = (grey("disparity.png") / levels).astype(np.float32)
    return Pair(grey("left.png"), grey("right.png"), truth, disparities)


def fovea(library: ctypes.CDLL, pair: Pair) -> Matcher:
    options = library.fv_stereo_defaults()
    options.max_disparity = pair.disparities - 1
    result = np.empty(pair.left.shape, np.float32)
    output = ctypes.c_void_p(result.ctypes.data)
    arguments = image(pair.left), image(pair.right), ctypes.byref(options), output, None

    def run() -> Floats:
        if library.fv_stereo_disparity(*arguments) != 0:
            raise SystemExit("Fovea's stereo failed")
        return result

    return run


def opencv(settings: Settings, pair: Pair) -> Matcher:
    matcher = cv2.StereoBM.create(pair.disparities, settings.block)
    matcher.setUniquenessRatio(settings.uniqueness)
    matcher.setPreFilterCap(settings.cap)
    matcher.setTextureThreshold(0)
    if settings.checked:
        matcher.setDisp12MaxDiff(1)
        matcher.setSpeckleWindowSize(100)
        matcher.setSpeckleRange(OPENCV_FRACTIONS)
    result = np.empty(pair.left.shape, np.int16)
    return lambda: np.asarray(matcher.compute(pair.left, pair.right, result), np.int16)


def filled(found: Floats) -> Floats:
    columns = np.arange(found.shape[1])
    known = np.where(found >= 0, found, np.inf)
    before = np.maximum.accumulate(np.where(found >= 0, columns, 0), axis=1)
    after = np.minimum.accumulate(np.where(found >= 0, columns, columns[-1])[:, ::-1], axis=1)
    sides = np.take_along_axis(known, before, 1), np.take_along_axis(known, after[:, ::-1], 1)
    return np.asarray(np.minimum(*sides), np.float32)


def bad_shares(matchers: list[Matcher], pairs: list[Pair]) -> list[float]:
    """In percent, for each of MEASURES: the mean over the pairs."""
    rows = []
    for matcher, pair in zip(matchers, pairs, strict=True):
        result = matcher()
        found = (result / (OPENCV_FRACTIONS if result.dtype == np.int16 else 1)).astype(np.float32)
        whole = pair.truth > 0
        inner = whole & (np.arange(whole.shape[1]) >= pair.disparities)
        bad = (abs(found - pair.truth) > 1) | (found < 0)
        mended = abs(filled(found) - pair.truth) > 1
        parts = bad[whole], bad[inner], mended[whole], mended[inner], bad[whole & (found >= 0)]
        rows.append([100 * part.mean() for part in parts])
    return list(np.mean(rows, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, nargs="?", default=os.environ.get("FOVEA_DATA"))
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--cpu-time", action="store_true", help="steadier on a busy machine")
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("give the data folder, or set FOVEA_DATA")
    library = ctypes.CDLL(str(arguments.build.resolve() / "libfovea.so"))
    library.fv_stereo_defaults.restype = Options
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    pairs = [load(arguments.data / "stereo" / name, *PAIRS[name]) for name in PAIRS]

    grid = itertools.product((5, 7, 9, 11, 13, 15, 19), (0, 5, 10, 15), (3, 7, 31), (False, True))
    tried = {s: bad_shares([opencv(s, p) for p in pairs], pairs) for s in map(Settings._make, grid)}
    sides = {"Fovea": [fovea(library, pair) for pair in pairs]}
    for measure in "holes bad", "filled":
        _, best = min((shares[MEASURES.index(measure)], s) for s, shares in tried.items())
        sides[f"StereoBM, {best}"] = [opencv(best, pair) for pair in pairs]

    print_heading("matcher", *MEASURES, *(f"ms on {count}" for count in arguments.threads))
    for name, matchers in sides.items():
        times = []
        for threads in arguments.threads:
            library.fv_set_threads(threads)
            cv2.setNumThreads(threads)
            runs = (
                timeit.repeat(m, timer=clock, repeat=arguments.runs, number=1) for m in matchers
            )
            times.append(1000 * sum(map(min, runs)))
        print_row(name, *(f"{value:.1f}" for value in bad_shares(matchers, pairs) + times))


if __name__ == "__main__":
    main()
