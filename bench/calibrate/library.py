"""evidence.c, and the names in Fovea's headers, from Python."""

import ctypes
import functools
import os
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

sys.path.append(str(Path(__file__).resolve().parents[1]))
from native import Image

Array = NDArray[Any]
ROOT = Path(__file__).resolve().parents[2]
HISTOGRAM, SIFT, DINOV2, WITHOUT_COLOUR = 1, 2, 4, 0x100


def enumerators(header: str, prefix: str) -> list[str]:
    names = re.findall(rf"^    {prefix}(\w+)", (ROOT / "src" / header).read_text(), re.MULTILINE)
    return names[: names.index("COUNT")]


CUES = enumerators("features/appearance/appearance.h", "FV_CUE_")
TERMS = CUES + enumerators("recognition/terms.h", "FV_TERM_")
DOUBTS = enumerators("recognition/weights.h", "FV_DOUBT_")
# A proposal's row is its object, its box and its terms.
BOX, EVIDENCE = slice(1, 5), slice(5, None)


@functools.cache
def module() -> ctypes.CDLL:
    build = Path(os.environ.get("FOVEA_BUILD", ROOT / "build"))
    library = ctypes.CDLL(str(build / "libbench-evidence.so"))
    library.load.restype = ctypes.c_void_p
    return library


def images(*pictures: Array) -> ctypes.Array[Image]:
    assert all(rgb.flags.c_contiguous for rgb in pictures)
    made = [
        Image(rgb.ctypes.data, rgb.shape[1], rgb.shape[0], 3, rgb.strides[0]) for rgb in pictures
    ]
    return (Image * len(made))(*made)


def teach(path: Path, lessons: dict[str, list[Array]], features: int) -> None:
    path.unlink(missing_ok=True)
    for name, pictures in lessons.items():
        module().teach(bytes(path), name.encode(), images(*pictures), len(pictures), features)


def outline(picture: Array) -> list[float]:
    box = (ctypes.c_float * 4)()
    module().outline(images(picture), box)
    return list(box)


class Recognizer:
    """Objects are numbered in the order of their names."""

    def __init__(self, path: Path, features: int) -> None:
        self.handle = ctypes.c_void_p(module().load(bytes(path), features))

    def examine(self, picture: Array, lists: list[Array]) -> list[Array]:
        objects = np.concatenate(lists).astype(np.int32)
        sizes = np.array([len(chosen) for chosen in lists], np.int32)
        rows = np.zeros((len(objects), len(TERMS)), np.float32)
        module().examine(
            self.handle, images(picture), objects.ctypes, sizes.ctypes, len(lists), rows.ctypes
        )
        return np.split(rows, np.cumsum(sizes)[:-1])

    def judge(self, rank: Array, objects: Array, rows: Array) -> tuple[int, Array]:
        """The best of the objects, by its place in the list, and the doubts about it."""
        doubts = np.zeros(len(DOUBTS), np.float32)
        rank, objects = rank.astype(np.float32), objects.astype(np.int32)
        best = module().judge(
            self.handle, rank.ctypes, objects.ctypes, len(objects), rows.ctypes, doubts.ctypes
        )
        return best, doubts

    def propose(self, picture: Array) -> Array:
        rows = np.zeros((5000, EVIDENCE.start + len(TERMS)), np.float32)
        count = module().propose(self.handle, images(picture), rows.ctypes, len(rows))
        return rows[:count].copy()

    def settle(self, rows: Array, log_odds: Array) -> tuple[Array, Array]:
        rows, log_odds = rows.copy(), log_odds.astype(np.float32)
        count = module().settle(self.handle, rows.ctypes, log_odds.ctypes, len(rows))
        return rows[:count], log_odds[:count]
