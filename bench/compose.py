"""Compose a video of objects being shown, from COIL-100 views, real backgrounds and a drawn hand.

    compose.py DATA OUTPUT.mp4 [--seed N]

Twenty objects are shown in turn. Then, in other light and another room, they are shown again from
views that did not appear before, among twenty new ones. Now and then an empty hand waves, somebody
walks past, or the exposure changes. OUTPUT.json gets what is shown in which frames.
"""

import argparse
import json
import random
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
Colour = tuple[int, int, int]

WIDTH, HEIGHT, FPS = 640, 480, 30
OBJECTS = 20
SHOWING_FRAMES, TRAVEL_FRAMES, PAUSE_FRAMES = 72, 10, 8
# Gains for blue, green and red: daylight, then a dimmer and warmer lamp.
LIGHTS = ((1.0, 1.0, 1.0), (0.62, 0.74, 0.85))
SKINS: tuple[Colour, ...] = ((140, 165, 220), (105, 135, 190), (60, 85, 130))
SLEEVES: tuple[Colour, ...] = ((90, 50, 35), (40, 40, 45), (70, 110, 60))
ROOMS = ("clutter/linemod/scenes", "stereo/tsukuba")
NOISE_LEVELS = 2.0
# COIL's backdrop is darker than this.
BACKDROP_LEVEL = 42


@dataclass(frozen=True)
class Cutout:
    picture: Picture
    mask: Picture


@dataclass(frozen=True)
class Showing:
    name: str
    views: list[Cutout]
    known: bool


def read_picture(path: Path) -> Picture:
    picture = cv2.imread(str(path))
    if picture is None:
        raise SystemExit(f"{path}: cannot read it; DATA must hold the public data sets")
    return np.asarray(picture, np.uint8)


def cut_out(path: Path, side: int) -> Cutout:
    picture = read_picture(path)
    bright = (picture.max(axis=2) > BACKDROP_LEVEL).astype(np.uint8)
    closed = cv2.morphologyEx(bright, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    outlines, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    mask = np.zeros_like(bright)
    cv2.drawContours(mask, [max(outlines, key=cv2.contourArea)], 0, (255,), cv2.FILLED)
    soft = cv2.GaussianBlur(cv2.erode(mask, np.ones((3, 3), np.uint8)), (3, 3), 0)
    return Cutout(
        np.asarray(cv2.resize(picture, (side, side), interpolation=cv2.INTER_CUBIC), np.uint8),
        np.asarray(cv2.resize(soft, (side, side)), np.uint8),
    )


def read_views(folder: Path, rng: random.Random) -> list[Cutout]:
    side = rng.randint(140, 190)
    by_angle = sorted(folder.glob("*.png"), key=lambda path: int(path.stem.split("__")[1]))
    return [cut_out(path, side) for path in by_angle]


def paste(frame: Picture, view: Cutout, x: float, y: float, tilt: float) -> None:
    side = len(view.mask)
    left, top = max(round(x) - side, 0), max(round(y) - side, 0)
    window = frame[top : max(round(y) + side, 0), left : max(round(x) + side, 0)]
    if window.size == 0:
        return
    turn = np.asarray(cv2.getRotationMatrix2D((side / 2, side / 2), tilt, 1), np.float64)
    turn[:, 2] += (x - left - side / 2, y - top - side / 2)
    size = (window.shape[1], window.shape[0])
    share = cv2.warpAffine(view.mask, turn, size).astype(np.float32) / 255
    window[:] = cv2.blendLinear(cv2.warpAffine(view.picture, turn, size), window, share, 1 - share)


def draw_limb(frame: Picture, ends: NDArray[np.float64], width: int, colour: Colour) -> None:
    """A rounded bar, darker toward its sides."""
    start, end = ((round(x), round(y)) for x, y in ends)
    for share, light in ((1.0, 0.75), (0.8, 0.88), (0.5, 1.0)):
        shade = tuple(level * light for level in colour)
        cv2.line(frame, start, end, shade, round(width * share), cv2.LINE_AA)


def draw_hand(frame: Picture, grip: tuple[float, float], person: int, side: int) -> None:
    """A sleeve, a forearm, and a hand whose fingers close over the object's rim at `grip`."""

    def limb(start: tuple[int, int], end: tuple[int, int], width: int, colour: Colour) -> None:
        draw_limb(frame, np.array([start, end]) * (side, 1) + np.array(grip), width, colour)

    limb((45, 30), (130, 130), 52, SKINS[person])
    limb((130, 130), (420, 480), 80, SLEEVES[person])
    limb((28, 0), (42, 28), 66, SKINS[person])
    for finger in range(4):
        limb((22, 17 * finger - 24), (-26 + 3 * finger, 18 * finger - 28), 17, SKINS[person])


def hand_path(rng: random.Random, side: int) -> Iterator[tuple[float, float, float]]:
    """In from a lower corner, to and fro, and out again: x, y and tilt."""
    x, y, phase = rng.uniform(250, 390), rng.uniform(190, 260), rng.uniform(0, 6)
    for step in range(SHOWING_FRAMES):
        away = max(0, 1 - min(step, SHOWING_FRAMES - 1 - step) / TRAVEL_FRAMES) ** 2
        yield (
            x + 40 * np.sin(step / 9 + phase) + side * 260 * away,
            y + 25 * np.cos(step / 7 + phase) + 420 * away,
            10 * np.sin(step / 11 + phase),
        )


def show(room: Picture, views: list[Cutout], rng: random.Random) -> Iterator[Picture]:
    """With no views, the hand is empty."""
    person, side = rng.randrange(len(SKINS)), rng.choice((-1, 1))
    for step, (x, y, tilt) in enumerate(hand_path(rng, side)):
        frame, reach = room.copy(), 0
        if views:
            turned = (step - TRAVEL_FRAMES) / (SHOWING_FRAMES - 2 * TRAVEL_FRAMES)
            view = views[min(max(int(turned * len(views)), 0), len(views) - 1)]
            paste(frame, view, x, y, tilt)
            reach = cv2.boundingRect(view.mask)[2] // 2
        draw_hand(frame, (x + side * reach, y + 15), person, side)
        yield frame


def walk_past(room: Picture, rng: random.Random) -> Iterator[Picture]:
    person = rng.randrange(len(SKINS))
    for x in range(-120, WIDTH + 120, 16):
        frame, stride = room.copy(), 40 * np.sin(x / 50)
        for foot in (-stride, stride):
            draw_limb(frame, np.array([(x, 350), (x + foot, 500)]), 55, (110, 70, 50))
        draw_limb(frame, np.array([(x, 210), (x, 330)]), 120, SLEEVES[person])
        draw_limb(frame, np.array([(x, 80), (x, 95)]), 80, (25, 25, 30))
        draw_limb(frame, np.array([(x + 6, 110), (x + 6, 130)]), 66, SKINS[person])
        yield frame


def change_exposure(room: Picture, rng: random.Random) -> Iterator[Picture]:
    peak = rng.choice((-0.4, 0.5))
    for step in range(45):
        gain = 1 + peak * np.sin(np.pi * step / 44)
        yield np.asarray(cv2.convertScaleAbs(room, alpha=gain), np.uint8)


def cast(coil: Path, rng: random.Random) -> tuple[list[Showing], list[Showing]]:
    taught = sorted(path.name for path in (coil / "teach").iterdir())
    others = sorted({path.name for path in (coil / "test").iterdir()} - set(taught))
    known, new = rng.sample(taught, OBJECTS), rng.sample(others, OBJECTS)
    first = [Showing(name, read_views(coil / "teach" / name, rng), False) for name in known]
    second = [Showing(n, read_views(coil / "test" / n, rng), n in known) for n in known + new]
    rng.shuffle(second)
    return first, second


class Camera:
    """Adds light and noise to each frame, and encodes it."""

    def __init__(self, output: Path, seed: int) -> None:
        source = f"-f rawvideo -pix_fmt bgr24 -s {WIDTH}x{HEIGHT} -r {FPS} -i -"
        coding = "-pix_fmt yuv420p -preset superfast -crf 22"
        command = ["ffmpeg", "-v", "error", "-y", *source.split(), *coding.split(), str(output)]
        self.encoder = subprocess.Popen(command, stdin=subprocess.PIPE)
        noise = np.random.default_rng(seed).normal(0, NOISE_LEVELS, (7, HEIGHT, WIDTH, 3))
        self.noise = noise.round().astype(np.int8)
        self.frames = 0

    def film(self, frames: Iterator[Picture], light: tuple[float, float, float]) -> None:
        assert self.encoder.stdin
        table = (np.arange(256).reshape(1, 256, 1) * light).astype(np.uint8)
        for frame in frames:
            noise = self.noise[self.frames % len(self.noise)]
            self.encoder.stdin.write(cv2.add(cv2.LUT(frame, table), noise, dtype=cv2.CV_8U).data)
            self.frames += 1

    def close(self) -> None:
        self.encoder.communicate()
        if self.encoder.returncode:
            raise SystemExit("ffmpeg could not encode the video")


def compose(data: Path, output: Path, seed: int) -> None:
    rng, camera, truth = random.Random(seed), Camera(output, seed), []
    for part, showings in enumerate(cast(data / "objects/coil100", rng)):
        photos = sorted((data / ROOMS[part]).glob("*.*g"))
        photo = rng.choice([path for path in photos if path.stem != "disparity"])
        room = np.asarray(cv2.resize(read_picture(photo), (WIDTH, HEIGHT)), np.uint8)
        distractions = [show(room, [], rng), walk_past(room, rng), change_exposure(room, rng)]
        camera.film(iter([room] * 2 * FPS), LIGHTS[part])
        for index, showing in enumerate(showings):
            first = camera.frames
            camera.film(show(room, showing.views, rng), LIGHTS[part])
            frames = [first, camera.frames - 1]
            truth.append(
                {"name": showing.name, "part": part, "known": showing.known, "frames": frames}
            )
            if index % 5 == 4 and distractions:
                camera.film(distractions.pop(), LIGHTS[part])
            camera.film(iter([room] * PAUSE_FRAMES), LIGHTS[part])
    camera.close()
    output.with_suffix(".json").write_text(json.dumps(truth))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    compose(options.data, options.output, options.seed)


if __name__ == "__main__":
    main()
