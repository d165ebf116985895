"""Runs the recogniser over the sources, and keeps the evidence that it finds."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from library import Array, Recognizer, teach
from pictures import Source, in_grey, in_other_colour, in_other_light


@dataclass
class Showing:
    source: str
    memory: Path
    kind: str
    objects: Array
    rows: Array
    truth: int  # Its place among `objects`, or -1.


@dataclass
class Scene:
    source: str
    memory: Path
    kind: str
    rows: Array
    truth: Array  # Rows of an object and its box.


def small_memories(count: int, truth: int, random: np.random.Generator) -> list[Array]:
    """The whole memory, then memories of 1 and of 4 objects with and without the true one."""
    others = random.permutation([i for i in range(count) if i != truth])
    lists = [np.arange(count), others[:1], others[1:5]]
    if truth >= 0:
        lists += [np.array([truth]), np.array([truth, *others[:3]])]
    if truth >= 0 and count < 10:
        lists += [others]
    return lists


def showings(source: Source, folder: Path, features: int) -> list[Showing]:
    random, found, names = np.random.default_rng(0), [], sorted(source.lessons)
    whole, first = folder / f"{source.name}.fovea", folder / f"{source.name}, one view.fovea"
    teach(whole, source.lessons, features)
    teach(first, {name: views[:1] for name, views in source.lessons.items()}, features)
    recognizers = {memory: Recognizer(memory, features) for memory in (whole, first)}
    for index, (name, picture) in enumerate(source.showings):
        truth = names.index(name) if name in names else -1
        variants: list[tuple[str, Path, Array | None]] = [("plain", whole, picture)]
        if index % 2:
            variants += [("light", whole, in_other_light(picture, random))]
        else:
            variants += [("one view", first, picture)]
        if index % 3 == 0:
            variants += [("grey", whole if index % 2 else first, in_grey(picture))]
        if index % 3 == 1 and truth >= 0:
            variants += [("recoloured", whole, in_other_colour(picture))]
        for kind, memory, shown in variants:
            if shown is None:
                continue
            lists = small_memories(len(names), truth, random)
            for objects, rows in zip(lists, recognizers[memory].examine(shown, lists), strict=True):
                place = (
                    list(objects).index(truth) if truth in objects and kind != "recoloured" else -1
                )
                found.append(Showing(source.name, memory, kind, objects, rows, place))
    return found


def scenes(source: Source, folder: Path, features: int) -> list[Scene]:
    random, found, names = np.random.default_rng(0), [], sorted(source.lessons)
    memory = folder / f"{source.name}, scenes.fovea"
    teach(memory, source.lessons, features)
    recognizer = Recognizer(memory, features)
    for index, (boxes, picture) in enumerate(source.scenes):
        truth = np.array([[names.index(n), *box] for n, box in boxes if n in names]).reshape(-1, 5)
        variants = [("plain", picture)]
        if index % 4 == 0:
            variants += [("grey", in_grey(picture))]
        if index % 4 == 2:
            variants += [("light", in_other_light(picture, random))]
        found += [
            Scene(source.name, memory, kind, recognizer.propose(shown), truth)
            for kind, shown in variants
        ]
    return found
