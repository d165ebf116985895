#!/usr/bin/env python3
"""Measure false alarms, mislabelled teaching pictures and kinds, through the fovea command.

bench/robustness.py DATA [--parts alarms swapped kinds]
"""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

from table import print_heading, print_row

# Which of coil100's objects are cars and cups is model-labelled.
KINDS = {"car": [6, 8, 15, 19, 23, 27, 69, 76, 91, 100], "cup": [10, 11, 16, 43, 45, 59, 81, 89]}
Lessons = dict[str, list[Path]]


class Fovea:
    """The command, with a fresh memory for each tree that it learns."""

    def __init__(self, program: Path, scratch: Path) -> None:
        self.program, self.scratch, self.folder = program, scratch, scratch

    def __call__(self, *words: object) -> list[dict[str, Any]]:
        memory = self.folder / "memory.fovea"
        command = [str(word) for word in (self.program, *words, "--json", "-m", memory)]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def learn(self, lessons: Lessons) -> set[tuple[str, Path]]:
        """Returns the pictures that were set aside, each with its lesson's name."""
        self.folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for name, pictures in lessons.items():
            (self.folder / "tree" / name).mkdir(parents=True)
            for number, picture in enumerate(pictures):
                (self.folder / "tree" / name / f"{number}{picture.suffix}").symlink_to(picture)
        answers = self("learn", "--tree", self.folder / "tree")
        return {
            (a["object"], Path(item["file"]).resolve())
            for a in answers
            for item in a.get("set_aside", [])
        }


def tree(folder: Path) -> Lessons:
    return {each.name: sorted(each.iterdir()) for each in sorted(folder.iterdir())}


def alarms(fovea: Fovea, data: Path, every: int) -> None:
    photos = sorted(data.glob("objects/ukbench/*/*/*.jpg"))[::every]
    for folder in sorted(data.glob("clutter/*/")):
        fovea.learn(tree(folder / "teach"))
        count = sum(bool(answer["detections"]) for answer in fovea("find", *photos))
        print_row(
            f"ukbench photos with a trusted detection, {folder.name} taught", count, len(photos)
        )


def spoil(lessons: Lessons, strangers: Lessons, chance: random.Random) -> Lessons:
    spoilt = {}
    for name, pictures in lessons.items():
        count = round(len(pictures) / 3)
        others = [picture for other, own in strangers.items() if other != name for picture in own]
        spoilt[name] = chance.sample(pictures, len(pictures) - count) + chance.sample(others, count)
    return spoilt


def swapped(fovea: Fovea, data: Path, every: int) -> None:
    """A third is rounded to whole pictures, so of two, one is swapped."""
    chance = random.Random(0)
    for folder in sorted(data.glob("objects/*/")):
        clean, tests = tree(folder / "teach"), tree(folder / "test")
        untaught = {name: own for name, own in tests.items() if name not in clean}
        asked = [picture for name in clean for picture in tests[name]][::every]
        trials = {
            "clean": clean,
            "swapped for untaught things": spoil(clean, untaught, chance),
            "swapped for other taught objects": spoil(clean, clean, chance),
        }
        for title, lessons in trials.items():
            aside = fovea.learn(lessons)
            answers = fovea("recognize", *asked)
            top1 = mean(a["best"] == p.parent.name for a, p in zip(answers, asked, strict=True))
            print_row(f"{folder.name}, {title}: top1", f"{top1:.3f}", len(asked))
            for kind, true in (("strangers", False), ("true views", True)):
                own = [(n, p) for n in lessons for p in lessons[n] if (p.parent.name == n) == true]
                if own:
                    print_row(f"  {kind} set aside", len(aside.intersection(own)), len(own))


def kinds(fovea: Fovea, data: Path, every: int) -> None:
    """Half of each kind's specimens are taught under one name, then the other half."""
    tests = {int(name[3:]): own for name, own in tree(data / "objects/coil100/test").items()}
    members = {number for numbers in KINDS.values() for number in numbers}
    others = [own[0] for number, own in tests.items() if number not in members][::every]
    results: dict[str, list[bool]] = {}
    for half in (0, 1):
        fovea.learn({k: [p for n in own[half::2] for p in tests[n]] for k, own in KINDS.items()})
        for kind, numbers in KINDS.items():
            unseen = [picture for number in numbers[1 - half :: 2] for picture in tests[number]]
            for answer in fovea("recognize", *unseen):
                results.setdefault(f"unseen {kind}s: best", []).append(answer["best"] == kind)
                results.setdefault(f"unseen {kind}s: named", []).append(answer["object"] == kind)
        for answer in fovea("recognize", *others):
            results.setdefault("other things: unknown", []).append(answer["object"] is None)
    for title, rights in results.items():
        print_row(title, f"{mean(rights):.3f}", len(rights))


def main() -> None:
    parts = {"alarms": alarms, "swapped": swapped, "kinds": kinds}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fovea", type=Path, default=Path(__file__).parent.parent / "build/fovea")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--every", type=int, default=1, help="ask about only every Nth picture")
    arguments = parser.parse_args()
    print_heading("figure", "result", "of")
    with tempfile.TemporaryDirectory() as scratch:
        fovea = Fovea(arguments.fovea.absolute(), Path(scratch))
        for part in arguments.parts:
            parts[part](fovea, arguments.data.resolve(), arguments.every)


if __name__ == "__main__":
    main()
