#!/usr/bin/env python3
"""Time the robot's verbs on an input and on one ten times as large, and print the ratios.

    bench/robot_scaling.py DATA
    bench/robot_scaling.py DATA --only laps campus --inputs kept

DATA holds laser/intel, plans/aws-small-house and meshes.

laps      The log ten times over in one building, as from a robot that runs all day.
campus    The log in ten buildings, with a blind drive from each to the next.
furnish   `sim new` on ten copies of the plan, joined by doors.
search    A search of those to the end, for an object that is not there.
"""

import argparse
import cmath
import gzip
import math
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from command import BUILT, Outcome, run
from table import print_heading, print_row

TIMES = 10
PARTS = ("laps", "campus", "furnish", "search")
# Metres between the buildings, and between the scans on the way.
BUILDINGS_APART, BLIND_STEP = 60, 0.1
FREE, WALL, DOOR_CELLS = 254, 0, 20

Pose = tuple[complex, float]
Plan = list[bytearray]


def compose(first: Pose, second: Pose) -> Pose:
    return first[0] + second[0] * cmath.rect(1, first[1]), first[1] + second[1]


def inverse(pose: Pose) -> Pose:
    return -pose[0] * cmath.rect(1, -pose[1]), -pose[1]


def read_scans(log: Path) -> list[tuple[str, Pose, float]]:
    """The ranges, the odometry and the stamp of each FLASER line."""
    with gzip.open(log, "rt") as lines:
        rows = [line.rsplit(maxsplit=9) for line in lines if line.startswith("FLASER")]
    return [(r[0], (complex(float(r[4]), float(r[5])), float(r[6])), float(r[7])) for r in rows]


def repeated_log(log: Path, last: Pose, blind_metres: float) -> Iterator[str]:
    """`last` is where the log truly ends, from its start. The robot drives on to the next start."""

    def line(ranges: str, pose: Pose, stamp: float) -> str:
        place = f"{pose[0].real:.6f} {pose[0].imag:.6f} {math.remainder(pose[1], math.tau):.6f}"
        return f"{ranges} {place} {place} {stamp:.6f} host 0\n"

    scans = read_scans(log)
    beams = int(scans[0][0].split()[1])
    blind, period = f"FLASER {beams}" + " 0" * beams, (scans[-1][2] - scans[0][2]) / len(scans)
    start, clock = scans[0][1], scans[0][2]
    for _ in range(TIMES):
        frame = compose(start, inverse(scans[0][1]))
        for ranges, odometry, stamp in scans:
            yield line(ranges, compose(frame, odometry), clock + stamp - scans[0][2])
        start = compose(compose(frame, scans[-1][1]), inverse(last))
        clock += period * (len(scans) + 1)
        for _ in range(round(blind_metres / BLIND_STEP)):
            yield line(blind, start, clock)
            start, clock = compose(start, (BLIND_STEP, 0)), clock + period


def turned(plan: Plan) -> Plan:
    return [bytearray(column) for column in zip(*reversed(plan), strict=True)]


def with_door(plan: Plan) -> Plan:
    """Trims the left side, and cuts a door in it where there is room behind the thinnest wall."""
    margin = min(row.index(FREE) for row in plan if FREE in row) - 1
    plan = [row[margin:] for row in plan]
    room = bytes([FREE]) * DOOR_CELLS
    depths = [row.index(room) if room in row else len(row) for row in plan]
    depth, top = min((max(depths[y : y + DOOR_CELLS]), y) for y in range(len(plan) - DOOR_CELLS))
    for row in plan[top : top + DOOR_CELLS]:
        row[:depth] = [FREE] * depth
    return plan


def write_tiled_plan(source: Path, folder: Path) -> Path:
    """Neighbours are mirrored, so that their doors meet."""
    picture = (source / "map.pgm").read_bytes()
    width, height = map(int, re.findall(rb"^(\d+) (\d+)$", picture, re.MULTILINE)[0])
    cells = picture[-width * height :]
    plan = [bytearray(cells[at : at + width]) for at in range(0, len(cells), width)]
    for _ in range(4):
        plan = turned(with_door(plan))
    pair = [bytes([WALL]) + row + row[::-1] + bytes([WALL]) for row in plan]
    rows = [row for floor in range(TIMES // 2) for row in pair[:: -1 if floor % 2 else 1]]
    rows = [bytes([WALL]) * len(pair[0]), *rows, bytes([WALL]) * len(pair[0])]
    (folder / "map.pgm").write_bytes(b"P5 %d %d 255\n" % (len(pair[0]), len(rows)) + b"".join(rows))
    return Path(shutil.copyfile(source / "map.yaml", folder / "map.yaml"))


def compare(name: str, unit: str, work: list[float], runs: list[Outcome]) -> None:
    """The ratio is that of the CPU times, scaled to exactly ten times the work."""
    ratio = TIMES * runs[1].cpu_s / work[1] / (runs[0].cpu_s / work[0])
    print_row(
        name,
        " / ".join(f"{amount:,.0f}" for amount in work) + f" {unit}",
        " / ".join(f"{one.cpu_s:.1f}" for one in runs),
        f"{ratio:.1f}",
        " / ".join(f"{one.megabytes:.0f}" for one in runs),
    )


def time_mapping(fovea: Path, data: Path, folder: Path, name: str) -> None:
    log, long_log = data / "laser/intel/raw.clf.gz", folder / f"{name}.clf"
    small = run(fovea, "map", log, "--output", folder / "once.yaml")
    x, y, yaw = small.lines[-1]["pose"]
    last = compose(inverse(read_scans(log)[0][1]), (complex(x, y), yaw))
    with long_log.open("w") as file:
        file.writelines(repeated_log(log, last, BUILDINGS_APART if name == "campus" else 0))
    runs = [small, run(fovea, "map", long_log, "--output", folder / f"{name}.yaml")]
    compare(f"`map`, {name}", "scans", [o.lines[-1]["scans"] for o in runs], runs)


def furnish(fovea: Path, data: Path, folder: Path) -> list[Outcome]:
    house = data / "plans/aws-small-house"
    runs = []
    for name, plan in (("small", house / "map.yaml"), ("large", write_tiled_plan(house, folder))):
        shutil.rmtree(folder / name, ignore_errors=True)
        options = ("--plan", plan, "--meshes", data / "meshes", "--sought", 8, "--seed", 1001)
        runs.append(run(fovea, "sim", "new", "--output", folder / name, *options))
    return runs


def search(fovea: Path, world: Path) -> Outcome:
    memory, elsewhere = ("-m", world / "memory.fovea"), world / "elsewhere"
    run(fovea, "sim", "new", "--output", elsewhere, "--sought", 1)
    run(fovea, "learn", "--tree", elsewhere / "teach", *memory)
    options = (
        "--robot",
        f"sim:{world}/world.yaml",
        "--time-limit",
        36000,
        "--output",
        world / "run",
    )
    return run(fovea, "search", "--list", elsewhere / "sought.txt", *options, *memory)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--fovea", type=Path, default=BUILT)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--inputs", type=Path, help="keep the inputs and results in this folder")
    arguments = parser.parse_args()
    fovea, data, parts = arguments.fovea, arguments.data, arguments.only

    print_heading("job", "work", "CPU s", "ratio", "MB")
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.inputs or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in ("laps", "campus"):
            if name in parts:
                time_mapping(fovea, data, folder, name)
        if "furnish" in parts or "search" in parts:
            compare("`sim new`", "houses", [1, TIMES], furnish(fovea, data, folder))
        if "search" in parts:
            runs = [search(fovea, folder / name) for name in ("small", "large")]
            for field, unit in (("area", "m²"), ("time", "robot seconds")):
                compare("`search`", unit, [one.lines[-1][field] for one in runs], runs)


if __name__ == "__main__":
    main()
