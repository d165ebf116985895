#!/usr/bin/env python3
"""Measure learning by showing, from outside, and print a Markdown table.

    bench/showing.py DATA
    bench/showing.py DATA --parts watch --options="--features histogram,sift"

halves  `learn` on the first half of a real video, with no box; `find` on the second half.
watch   `watch` on a composed video (see compose.py): its answers, and its speed.
soak    `watch` on that video over and over, for 100,000 frames: its memory use.
"""

import argparse
import csv
import json
import math
import os
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compose import compose
from table import print_heading, print_row

Line = dict[str, Any]

# The frames in which each object is hidden.
HIDDEN = {"coke": [*range(185, 191), *range(252, 269)], "lemming": [*range(328, 367)]}
SOAK_FRAMES = 100_000


@dataclass(frozen=True)
class Bench:
    fovea: Path
    options: list[str]
    data: Path
    scratch: Path

    def command(self, memory: str, *words: object) -> list[str]:
        place = ["-m", str(self.scratch / f"{memory}.fovea"), "--json", "--quiet"]
        return [str(self.fovea), *map(str, words), *place, *self.options]

    def run(self, memory: str, *words: object) -> list[Line]:
        output = subprocess.check_output(self.command(memory, *words), text=True)
        return [json.loads(line) for line in output.splitlines()]


def ffmpeg(*words: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, words)], check=True)


def overlap(a: list[float], b: list[float]) -> float:
    width = max(min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0]), 0)
    height = max(min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1]), 0)
    return width * height / (a[2] * a[3] + b[2] * b[3] - width * height)


def measure_halves(bench: Bench, name: str) -> None:
    folder = bench.data / "pursuit" / name
    with (folder / "boxes.csv").open() as file:
        truth = [[float(row[side]) for side in "xywh"] for row in csv.DictReader(file)]
    half = len(truth) // 2
    first, second = bench.scratch / "first.mp4", bench.scratch / "second.mp4"
    for part, frames in ((first, f"end_frame={half}"), (second, f"start_frame={half}")):
        trim = f"trim={frames},setpts=PTS-STARTPTS"
        ffmpeg("-i", folder / "video.mp4", "-vf", trim, "-crf", 12, "-preset", "veryfast", part)
    bench.run(name, "learn", name, first)
    hits, counted, strays, ids = 0, 0, 0, set()
    for line in bench.run(name, "find", second):
        frame = half + line["frame"]
        if frame in HIDDEN[name]:
            continue
        overlaps = [overlap(found["box"], truth[frame]) for found in line["detections"]]
        counted += 1
        hits += any(value >= 0.5 for value in overlaps)
        strays += sum(value == 0 for value in overlaps)
        ids |= {found["id"] for found in line["detections"]}
    print_row(f"{name}: frames with a trusted box at 0.5 overlap", f"{hits / counted:.3f}")
    print_row(f"{name}: boxes that miss it altogether; ids", f"{strays}; {len(ids)}")


def events_during(showing: Line, events: list[Line]) -> list[Line]:
    first, last = showing["frames"]
    return [event for event in events if first <= sum(event["frames"]) / 2 <= last]


def report_answers(truth: list[Line], events: list[Line]) -> None:
    """A showing that gets no answer, or two, counts as wrong."""
    taught_as: dict[str, str] = {}
    right = named = called_new = 0
    for showing in truth:
        answers = events_during(showing, events)
        recognized = [e["object"] for e in answers if e["event"] == "recognized"]
        learned = [e["object"] for e in answers if e["event"] == "learned"]
        if showing["part"] == 0:
            taught_as |= dict.fromkeys(learned, showing["name"])
        elif showing["known"]:
            named += len(recognized)
            right += len(answers) == 1 and [*map(taught_as.get, recognized)] == [showing["name"]]
        else:
            named += len(recognized)
            called_new += len(answers) == len(learned) == 1
    known = sum(showing["known"] for showing in truth)
    new = sum(showing["part"] == 1 for showing in truth) - known
    extra = len(events) - sum(len(events_during(showing, events)) for showing in truth)
    print_row("composed: objects learned at first", f"{len(set(taught_as.values()))} of {known}")
    print_row("composed: known named rightly; names given", f"{right} of {known}; {named}")
    print_row("composed: F of the known", f"{2 * right / (known + named):.3f}")
    print_row("composed: new called new", f"{called_new / new:.3f}")
    print_row("composed: answers while nothing is shown", extra)


def measure_watch(bench: Bench, video: Path, truth: list[Line]) -> None:
    before, start = os.times(), time.perf_counter()
    events = bench.run("watch", "watch", video)
    seconds, after = time.perf_counter() - start, os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    frames = truth[-1]["frames"][1]
    report_answers(truth, events)
    print_row("composed: VGA frames a second, with learning", f"{frames / seconds:.0f}")
    print_row("composed: CPU milliseconds a frame", f"{1000 * cpu / frames:.1f}")


def resident_megabytes(process: int) -> float:
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def measure_soak(bench: Bench, video: Path, truth: list[Line]) -> None:
    looped, rounds = bench.scratch / "looped.mp4", math.ceil(SOAK_FRAMES / truth[-1]["frames"][1])
    ffmpeg("-stream_loop", rounds - 1, "-i", video, "-c", "copy", looped)
    peaks: dict[int, float] = {}
    with subprocess.Popen(bench.command("soak", "watch", looped), stdout=subprocess.PIPE) as watch:
        assert watch.stdout
        for line in watch.stdout:
            fifth = json.loads(line)["frames"][1] * 5 // SOAK_FRAMES
            peaks[fifth] = max(peaks.get(fifth, 0), resident_megabytes(watch.pid))
    if watch.returncode:
        raise SystemExit("watch failed")
    sizes = ", ".join(f"{peaks[fifth]:.0f}" for fifth in range(5))
    print_row(f"composed: peak MB in each fifth of {SOAK_FRAMES} frames", sizes)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parts = ["halves", "watch", "soak"]
    parser.add_argument("data", type=Path)
    parser.add_argument("--fovea", type=Path, default=Path(__file__).parent.parent / "build/fovea")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--options", default="", help="for every call of Fovea")
    parser.add_argument("--seed", type=int, default=0, help="of the composed video")
    parser.add_argument("--video", type=Path, help="keep the composed video here, for reuse")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    print_heading("figure", "value")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.fovea, shlex.split(arguments.options), arguments.data, Path(folder))
        for name in HIDDEN if "halves" in arguments.parts else ():
            measure_halves(bench, name)
        video = arguments.video or bench.scratch / "composed.mp4"
        for part, measure in (("watch", measure_watch), ("soak", measure_soak)):
            if part not in arguments.parts:
                continue
            if not video.exists():
                compose(arguments.data, video, arguments.seed)
            measure(bench, video, json.loads(video.with_suffix(".json").read_text()))


if __name__ == "__main__":
    main()
