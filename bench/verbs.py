#!/usr/bin/env python3
"""Score the fovea command and a peer in turn on each data set, and print a Markdown table.

    bench/verbs.py SCORER PEER DATA
    bench/verbs.py SCORER PEER DATA --sets objects/coil100 --options="--features histogram,sift"

The scorer is run as `SCORER VERB SET --fovea PROGRAM` and prints its figures as one JSON object.
Those whose names end in `_s` are seconds; their ratio is the peer's time over Fovea's.
"""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path

from table import print_heading, print_row

# The verb that scores each kind of data, and where its sets lie.
SETS = {"recognize": "objects/*/", "find": "clutter/*/", "match": "affine/", "track": "pursuit/"}
VERBS_WITH_OPTIONS = {"recognize", "find"}


def score(scorer: Path, verb: str, data: Path, program: Path, extra: list[str]) -> dict[str, float]:
    command = [str(scorer), verb, str(data), "--fovea", shlex.quote(str(program)), "--", *extra]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{program} on {data}: {done.stderr.strip()}")
    figures = json.loads(done.stdout)
    return {name: value for name, value in figures.items() if isinstance(value, int | float)}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scorer", type=Path)
    parser.add_argument("peer", type=Path, help="a program with the same verbs")
    parser.add_argument("data", type=Path)
    parser.add_argument("--fovea", type=Path, default=Path(__file__).parent.parent / "build/fovea")
    parser.add_argument("--sets", nargs="+", help="only these, such as affine or clutter/buses")
    parser.add_argument("--options", default="", help="for Fovea, when it recognises and finds")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    sets = {
        str(folder.relative_to(arguments.data)): verb
        for verb, pattern in SETS.items()
        for folder in sorted(arguments.data.glob(pattern))
    }
    wanted = arguments.sets or list(sets)
    if not wanted or not set(wanted) <= set(sets):
        sys.exit(f"{arguments.data} holds these sets: {', '.join(sets) or 'none'}")

    scorer = arguments.scorer.absolute()
    print_heading("set", "figure", "Fovea", "peer", "ratio")
    for name in wanted:
        verb, folder = sets[name], arguments.data / name
        options = shlex.split(arguments.options) if verb in VERBS_WITH_OPTIONS else []
        ours = score(scorer, verb, folder, arguments.fovea.absolute(), options)
        theirs = score(scorer, verb, folder, arguments.peer.absolute(), [])
        for figure, value in ours.items():
            ratio = f"{theirs[figure] / value:.1f}" if figure.endswith("_s") else ""
            print_row(name, figure, f"{value:g}", f"{theirs[figure]:g}", ratio)


if __name__ == "__main__":
    main()
