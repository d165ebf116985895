"""The data sets as lessons, showings and scenes, with other light and composed clutter added."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from library import Array, outline

Lessons = dict[str, list[Array]]
Truth = list[tuple[str, list[float]]]


@dataclass
class Source:
    name: str
    lessons: Lessons
    showings: list[tuple[str, Array]]
    scenes: list[tuple[Truth, Array]]


def read(path: Path) -> Array:
    return np.ascontiguousarray(np.asarray(cv2.imread(str(path)))[..., ::-1])


def read_tree(folder: Path) -> Lessons:
    return {d.name: [read(p) for p in sorted(d.iterdir())] for d in sorted(folder.iterdir())}


def read_boxes(path: Path) -> Iterator[tuple[dict[str, str], list[float]]]:
    with path.open(newline="") as file:
        yield from ((row, [float(row[key]) for key in "xywh"]) for row in csv.DictReader(file))


def crop(picture: Array, box: list[float]) -> Array:
    x, y, w, h = box
    left, top = max(int(x - 0.15 * w), 0), max(int(y - 0.15 * h), 0)
    return picture[top : int(y + 1.15 * h), left : int(x + 1.15 * w)].copy()


def in_other_light(picture: Array, random: np.random.Generator) -> Array:
    gain = np.exp(random.uniform(-0.45, 0.3))
    warmth = random.uniform(-0.18, 0.18)
    lit = picture * gain * np.array([1 + warmth, 1, 1 - warmth])
    return np.asarray(np.clip(lit, 0, 255), np.uint8)


def in_grey(picture: Array) -> Array:
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def in_other_colour(picture: Array) -> Array | None:
    """A look-alike with every hue a third of a turn away; None if the middle is too near grey."""
    height, width = picture.shape[:2]
    middle = picture[height // 4 : -height // 4, width // 4 : -width // 4]
    return np.roll(picture, 1, axis=2) if np.median(np.ptp(middle, axis=2)) > 55 else None


def paste(scene: Array, thing: Array, cover: Array, corners: Array) -> list[float]:
    height, width = cover.shape
    source = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    warp, size = cv2.getPerspectiveTransform(source, corners.astype(np.float32)), scene.shape[1::-1]
    alpha = cv2.warpPerspective(cover.astype(np.float32), warp, size)[..., None]
    scene[:] = scene * (1 - alpha) + cv2.warpPerspective(thing, warp, size) * alpha
    return [float(v) for v in cv2.boundingRect((alpha > 0.5).astype(np.uint8))]


def cut_from_black(picture: Array) -> Array:
    bright = (cv2.GaussianBlur(picture, (0, 0), 1).max(2) > 52).astype(np.uint8)
    outlines = cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    return np.asarray(cv2.fillPoly(bright * 0, [max(outlines, key=cv2.contourArea)], (1,)))


def compose(
    things: list[tuple[str, Array, Array]], grounds: list[Array], tilt: float, seed: int
) -> list[tuple[Truth, Array]]:
    """Scenes with six things each, some turned, and some recoloured into what was never taught."""
    random, scenes = np.random.default_rng(seed), []
    for _ in range(24):
        scene = cv2.resize(grounds[random.integers(len(grounds))], (640, 480))
        truth: Truth = []
        for place in range(6):
            name, thing, cover = things[random.integers(len(things))]
            other = in_other_colour(thing) if random.random() < 0.25 else None
            angle = random.uniform(-np.pi, np.pi) if random.random() < 0.3 else 0
            turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
            half = np.array(cover.shape[::-1]) / max(cover.shape) * random.uniform(35, 90)
            corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) + random.normal(
                0, tilt, (4, 2)
            )
            centre = [110 + 210 * (place % 3), 120 + 240 * (place // 3)]
            box = paste(
                scene, thing if other is None else other, cover, corners * half @ turn + centre
            )
            truth += [(name, box)] if other is None else []
        scenes.append((truth, in_other_light(scene, random) if random.random() < 0.6 else scene))
    return scenes


def objects(folder: Path) -> Source:
    test = read_tree(folder / "test")
    showings = [(name, picture) for name, pictures in test.items() for picture in pictures]
    return Source(folder.name, read_tree(folder / "teach"), showings, [])


def clutter(folder: Path, empty: list[Array]) -> Source:
    boxes = list(read_boxes(folder / "truth.csv"))
    scenes = [
        ([(row["object"], box) for row, box in boxes if row["image"] == path.name], read(path))
        for path in sorted((folder / "scenes").iterdir())
    ]
    showings = [(name, crop(scene, box)) for truth, scene in scenes for name, box in truth]
    scenes += [([], picture) for picture in empty]
    return Source(
        folder.name, read_tree(folder / "teach"), showings[:: len(showings) // 120 + 1], scenes
    )


def pursuit(folder: Path) -> Source:
    """Taught from each video's first half, and sought in its second."""
    source = Source(folder.name, {}, [], [])
    for path in sorted(folder.glob("*/boxes.csv")):
        name, boxes = path.parent.name, [box for _, box in read_boxes(path)]
        video, half = cv2.VideoCapture(str(path.with_name("video.mp4"))), len(boxes) // 2
        for index, box in enumerate(boxes):
            frame = np.ascontiguousarray(video.read()[1][..., ::-1])
            if index < half and index % (half // 5) == 0:
                source.lessons.setdefault(name, []).append(crop(frame, box))
            elif index >= half and index % (half // 8) == 0:
                source.showings.append((name, crop(frame, box)))
                source.scenes.append(([(name, box)], frame))
    return source


def sources(data: Path) -> list[Source]:
    coil, ukbench, dreambooth = (
        objects(data / "objects" / name) for name in ("coil100", "ukbench", "dreambooth")
    )
    coil.showings = coil.showings[::5] + coil.showings[2::5]
    # These photos come with no boxes, so theirs are model-labelled: Fovea's own outlines.
    known = [item for item in dreambooth.showings if item[0] in dreambooth.lessons]
    unknown = [item for item in dreambooth.showings if item[0] not in dreambooth.lessons]
    dreambooth.scenes = [([(name, outline(picture))], picture) for name, picture in known]
    dreambooth.scenes += [([], picture) for _, picture in unknown[::3]]
    grounds = [picture for _, picture in dreambooth.showings]
    toys = {name: coil.lessons[name] for name in list(coil.lessons)[::6]}
    strangers = [item for item in coil.showings if item[0] not in coil.lessons]
    shown = [item for item in coil.showings if item[0] in toys] + strangers[::6]
    cut_outs = [(name, picture, cut_from_black(picture)) for name, picture in shown]
    prints = {name: views[0] for name, views in list(ukbench.lessons.items())[::6]}
    posters = [(name, picture, np.ones(picture.shape[:2])) for name, picture in prints.items()]
    framed = {
        name: [np.pad(picture, ((40, 40), (40, 40), (0, 0)), constant_values=255)]
        for name, picture in list(prints.items())[:8]
    }
    return [
        coil,
        ukbench,
        dreambooth,
        clutter(data / "clutter" / "buses", grounds[::8]),
        clutter(data / "clutter" / "linemod", grounds[4::8]),
        pursuit(data / "pursuit"),
        Source("composed toys", toys, [], compose(cut_outs, grounds, 0.01, 1)),
        Source("composed posters", framed, [], compose(posters, grounds, 0.1, 2)),
    ]
