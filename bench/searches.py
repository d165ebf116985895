#!/usr/bin/env python3
"""Run simulated searches on fresh seeds through the command, and count what went wrong.

    bench/searches.py DATA
    bench/searches.py DATA --first 1037 --count 1 --keep runs

DATA holds plans/aws-small-house and meshes. The seed decides the kind of run, so any one can be
repeated alone. A find is wrong if it is over 0.5 m from the object, or if the object is absent.
The exit status is 1 after a wrong find, a collision, a hang, a crash or a failure to get home.
"""

import argparse
import math
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from command import BUILT, attempt, run
from table import print_heading, print_row

NEAR_METRES = 0.5
FAULTS = ("wrong", "collisions", "not home", "hangs", "crashes")
COLUMNS = ("runs", "sought", "found", "time limit", *FAULTS, "robot s", "CPU s")


@dataclass(frozen=True)
class Kind:
    name: str
    house: bool = False
    world: tuple[object, ...] = ()
    features: tuple[str, ...] = ()
    absent: bool = False


WALKING, NO_MODEL = ("--walkers", 3), ("--features", "histogram,sift")
FLAT, HOUSE = Kind("flat"), Kind("house", house=True)
BUSY_FLAT = Kind("flat, 3 walkers", world=WALKING)
BUSY_HOUSE = Kind("house, 3 walkers", house=True, world=WALKING)
PLAIN = Kind("flat, histogram,sift", features=NO_MODEL)
BUSY_PLAIN = Kind("flat, 3 walkers, histogram,sift", world=WALKING, features=NO_MODEL)
FIXED = Kind("flat, fixed rig", world=("--rig", "fixed"))
ABSENT = Kind("flat, one absent", absent=True)
MIX = (
    *(FLAT, HOUSE, BUSY_FLAT, FLAT, FIXED, PLAIN, FLAT, BUSY_PLAIN, PLAIN, FLAT),
    *(PLAIN, BUSY_HOUSE, FLAT, PLAIN, BUSY_PLAIN, FLAT, PLAIN, ABSENT, FLAT, PLAIN),
)


def take_away(name: str, world: Path) -> None:
    lines = world.read_text().splitlines(keepends=True)
    kept = [line for line in lines if f'name: "{name}"' not in line]
    assert len(kept) == len(lines) - 1
    world.write_text("".join(kept))


def search_once(fovea: Path, data: Path, seed: int, world: Path, patience_s: float) -> Counter[str]:
    kind = MIX[seed % len(MIX)]
    house = ("--plan", data / "plans/aws-small-house/map.yaml", "--meshes", data / "meshes")
    options = (*kind.world, *((*house, "--sought", 8) if kind.house else ()))
    placed = run(fovea, "sim", "new", "--output", world, "--seed", seed, *options).lines
    truth = {thing["object"]: thing["position"] for thing in placed if thing["sought"]}
    if kind.absent:
        take_away(truth.popitem()[0], world / "world.yaml")
    memory = ("-m", world / "memory.fovea", *kind.features)
    run(fovea, "learn", "--tree", world / "teach", *memory)
    outcome = attempt(
        fovea,
        *("search", "--list", world / "sought.txt", "--robot", f"sim:{world}/world.yaml"),
        *("--return-home", "--output", world / "run", "--seed", seed, *memory),
        patience_s=patience_s,
    )
    tally = Counter({"runs": 1, "sought": len(truth), "CPU s": round(outcome.cpu_s)})
    if outcome.status:
        tally["hangs" if outcome.hung else "crashes"] = 1
        return tally
    done = outcome.lines[-1]
    for find in done["found"]:
        place = truth.get(find["object"])
        tally[
            "found" if place and math.dist(find["position"], place) <= NEAR_METRES else "wrong"
        ] += 1
    tally["collisions"] = done["collisions"]
    tally["time limit"] = int(done["reason"] == "time_limit")
    tally["not home"] = int(not done["home"])
    tally["robot s"] = round(done["time"])
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--fovea", type=Path, default=BUILT)
    parser.add_argument("--first", type=int, default=1001, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--patience", type=float, default=1200, help="wall seconds before a hang")
    parser.add_argument("--keep", type=Path, help="keep the worlds and reports in this folder")
    arguments = parser.parse_args()

    totals: dict[str, Counter[str]] = {kind.name: Counter() for kind in MIX}
    print_heading("seed", "kind", *COLUMNS[1:])
    for seed in range(arguments.first, arguments.first + arguments.count):
        with tempfile.TemporaryDirectory() as scratch:
            world = (arguments.keep or Path(scratch)) / str(seed)
            tally = search_once(arguments.fovea, arguments.data, seed, world, arguments.patience)
        name = MIX[seed % len(MIX)].name
        totals[name].update(tally)
        print_row(seed, name, *(tally[column] for column in COLUMNS[1:]))

    totals["all"] = sum(totals.values(), Counter[str]())
    print()
    print_heading("kind", *COLUMNS)
    for name, tally in totals.items():
        print_row(name, *(tally[column] for column in COLUMNS))
    sys.exit(any(totals["all"][fault] for fault in FAULTS))


if __name__ == "__main__":
    main()
