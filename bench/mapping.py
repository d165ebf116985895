#!/usr/bin/env python3
"""Map laser logs with several seeds, and print speed, memory and accuracy as a Markdown table.

    bench/mapping.py DATA/laser/*/
    bench/mapping.py DATA/laser/intel --seeds 3 --options="--method paper --threads 1"

Each folder holds raw.clf.gz and, if it has checked relative poses, relations.txt. Times are the
best over the seeds; memory and errors are the worst. A broken loop shows as a largest error of
metres.
"""

import argparse
import cmath
import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from table import print_heading, print_row


@dataclass
class Run:
    wall_s: float
    cpu_s: float
    recorded_s: float
    megabytes: float
    metres: list[float]
    degrees: list[float]


def read_rows(path: Path) -> list[list[float]]:
    return [list(map(float, line.split())) for line in path.read_text().splitlines()]


def relation_errors(trajectory: Path, relations: Path) -> tuple[list[float], list[float]]:
    """After Kuemmerle et al., "On Measuring the Accuracy of SLAM Algorithms" (2009)."""
    poses = {
        f"{stamp:.6f}": (complex(x, y), 2 * math.atan2(qz, qw))
        for stamp, x, y, *_, qz, qw in read_rows(trajectory)
    }
    metres, degrees = [], []
    for first, second, x, y, *_, turn in read_rows(relations):
        (start, heading), (end, end_heading) = poses[f"{first:.6f}"], poses[f"{second:.6f}"]
        metres.append(abs((end - start) * cmath.rect(1, -heading) - complex(x, y)))
        degrees.append(abs(math.degrees(math.remainder(end_heading - heading - turn, math.tau))))
    return metres, degrees


def run_once(command: list[str], folder: Path) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        arguments = [str(folder / "raw.clf.gz"), "--output", f"{scratch}/map.yaml", "--json"]
        started = time.perf_counter()
        with subprocess.Popen([*command, *arguments], stdout=subprocess.PIPE) as child:
            _, status, usage = os.wait4(child.pid, 0)
            wall_s = time.perf_counter() - started
            if status:
                sys.exit(f"{folder}: mapping failed")
            result = json.loads(child.communicate()[0])
        relations = folder / "relations.txt"
        errors: tuple[list[float], list[float]] = ([], [])
        if relations.exists():
            errors = relation_errors(Path(result["trajectory"]), relations)
    cpu_s = usage.ru_utime + usage.ru_stime
    return Run(wall_s, cpu_s, result["recorded_seconds"], usage.ru_maxrss / 1024, *errors)


def print_runs(name: str, runs: list[Run]) -> None:
    wall_s = min(run.wall_s for run in runs)
    accuracy = ["", "", ""]
    if runs[0].metres:
        accuracy = [
            f"{max(fmean(run.metres) for run in runs):.4f}",
            f"{max(fmean(run.degrees) for run in runs):.3f}",
            f"{max(max(run.metres) for run in runs):.2f}",
        ]
    print_row(
        name,
        f"{wall_s:.2f}",
        f"{min(run.cpu_s for run in runs):.2f}",
        f"{runs[0].recorded_s / wall_s:.0f}",
        f"{max(run.megabytes for run in runs):.0f}",
        *accuracy,
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--fovea", type=Path, default=Path(__file__).parent.parent / "build/fovea")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--options", default="", help="more for `fovea map`")
    arguments = parser.parse_args()

    command = [str(arguments.fovea.absolute()), "map", *shlex.split(arguments.options), "--seed"]
    print_heading("log", "wall s", "CPU s", "x real time", "MB", "mean m", "mean deg", "largest m")
    for folder in arguments.folders:
        runs = [run_once([*command, str(seed)], folder) for seed in range(arguments.seeds)]
        print_runs(folder.name, runs)


if __name__ == "__main__":
    main()
