"""Pictures and rooms for the Python tests, made from the two drawn cards of tests/io/photos."""

import math
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import fovea

Pixels = NDArray[np.uint8]

ROOT = Path(__file__).resolve().parents[2]
PHOTOS = ROOT / "tests" / "io" / "photos"
RED, BLUE = PHOTOS / "upright.png", PHOTOS / "other.png"
CARD = fovea.Box(30, 20, 120, 90)
FEATURES = ("histogram", "sift")
SHOWING_FRAMES, PAUSE_FRAMES, FPS = 30, 6, 15


def card(photo: Path) -> Pixels:
    return fovea.read_photo(photo)[CARD.slices]


def wall(width: int = 320, height: int = 240) -> Pixels:
    """Pale tiles."""
    tiles = np.random.default_rng(1).integers(170, 215, (height // 20, width // 20, 1), np.uint8)
    return tiles.repeat(20, 0).repeat(20, 1).repeat(3, 2)


def scene(*cards: tuple[Path, int, int]) -> Pixels:
    """The wall, with each card's top left corner at its (x, y)."""
    picture = wall()
    for photo, x, y in cards:
        place = picture[fovea.Box(x, y, CARD.w, CARD.h).slices]
        place[:] = card(photo)[: place.shape[0], : place.shape[1]]
    return picture


def place_in_showing(step: int) -> tuple[int, int]:
    """In from below, to and fro, and out again."""
    hidden = max(0, 5 - step, step - (SHOWING_FRAMES - 6)) / 5
    return round(100 + 40 * math.sin(step / 2.5)), round(70 + 170 * hidden)


def showings(*photos: Path) -> Iterator[Pixels]:
    for photo in photos:
        yield from (wall() for _ in range(PAUSE_FRAMES))
        yield from (scene((photo, *place_in_showing(step))) for step in range(SHOWING_FRAMES))
    yield from (wall() for _ in range(PAUSE_FRAMES))


def write_video(path: Path, frames: list[Pixels]) -> Path:
    """In YUV4MPEG, which needs no encoder."""
    height, width, _ = frames[0].shape
    with path.open("wb") as file:
        file.write(b"YUV4MPEG2 W%d H%d F%d:1 C444 XCOLORRANGE=FULL\n" % (width, height, FPS))
        for frame in frames:
            planes = Image.fromarray(frame).convert("YCbCr").split()
            file.write(b"FRAME\n" + b"".join(plane.tobytes() for plane in planes))
    return path


def is_at(box: fovea.Box | None, x: float, y: float, slack: float = 8) -> bool:
    return box is not None and np.allclose(box, (x, y, CARD.w, CARD.h), atol=slack)


def teach_cards(memory: fovea.Memory) -> fovea.Memory:
    memory.learn("red", RED)
    memory.learn("blue", BLUE)
    return memory


def run_example(name: str, folder: Path, *arguments: str | Path) -> list[list[str]]:
    """The words of each line that it prints."""
    command = [sys.executable, ROOT / "examples" / "python" / name, *arguments]
    environment = os.environ | {"FOVEA_FEATURES": ",".join(FEATURES)}
    said = subprocess.check_output(command, cwd=folder, env=environment, text=True)
    return [line.split() for line in said.splitlines()]


ROOM = (4.0, 3.0)
BEAMS = 180


def room_scan(pose: fovea.Pose, time: float) -> fovea.Scan:
    """In a bare room that spans from the origin to ROOM."""
    angles = pose.yaw + (np.arange(BEAMS) + 0.5) * 2 * np.pi / BEAMS
    to_walls = [
        (np.where(direction > 0, side, 0) - at) / direction
        for direction, side, at in zip((np.cos(angles), np.sin(angles)), ROOM, pose, strict=False)
    ]
    step = 2 * np.pi / BEAMS
    return fovea.Scan(np.minimum(*to_walls), step / 2, step, range_max=10, time=time)
