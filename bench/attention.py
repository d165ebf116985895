#!/usr/bin/env python3
"""Measure how well `fovea attend` covers the true boxes, and print a Markdown table.

    bench/attention.py DATA

A figure is the share of true boxes that one of the best K regions overlaps by half or more.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

import cv2
from table import print_heading, print_row

Box = list[float]
Truth = dict[str, list[Box]]

BEST = (1, 5, 20, 50)
FRAMES = range(0, 200, 40)
MIN_OVERLAP = 0.5


def read_boxes(path: Path, key: str) -> Truth:
    boxes: Truth = defaultdict(list)
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            boxes[row[key]].append([float(row[side]) for side in "xywh"])
    return boxes


def scenes(folder: Path) -> Truth:
    boxes = read_boxes(folder / "truth.csv", "image")
    return {str(folder / "scenes" / name): boxes[name] for name in boxes}


def frames(folder: Path, scratch: Path) -> Truth:
    truth: Truth = {}
    for path in sorted(folder.glob("*/video.mp4")):
        boxes, video = read_boxes(path.with_name("boxes.csv"), "frame"), cv2.VideoCapture(str(path))
        for index in range(FRAMES[-1] + 1):
            read, frame = video.read()
            if read and index in FRAMES and str(index) in boxes:
                name = str(scratch / f"{path.parent.name}-{index}.png")
                cv2.imwrite(name, frame)
                truth[name] = boxes[str(index)]
    return truth


def overlap(a: Box, b: Box) -> float:
    width, height = (
        max(min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]), 0) for i in (0, 1)
    )
    return width * height / (a[2] * a[3] + b[2] * b[3] - width * height)


def coverage(fovea: Path, truth: Truth, method: str) -> list[str]:
    command = [str(fovea), "attend", "--json", "--method", method, *truth]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    found = {answer["input"]: answer["regions"] for answer in map(json.loads, lines)}
    hits = [
        [overlap(box, region["box"]) >= MIN_OVERLAP for region in found[name]]
        for name, boxes in truth.items()
        for box in boxes
    ]
    return [f"{mean(any(ranks[:best]) for ranks in hits):.2f}" for best in BEST]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    arguments = parser.parse_args()
    print_heading("set", "method", *(f"K = {best}" for best in BEST))
    with tempfile.TemporaryDirectory() as scratch:
        clutter = sorted(arguments.data.glob("clutter/*/truth.csv"))
        sets = {path.parent.name: scenes(path.parent) for path in clutter}
        sets["pursuit"] = frames(arguments.data / "pursuit", Path(scratch))
        for name, truth in sets.items():
            for method in ("default", "paper"):
                print_row(name, method, *coverage(arguments.build / "fovea", truth, method))


if __name__ == "__main__":
    main()
