"""Fits the recogniser's weights on the data sets, and writes src/recognition/weights_table.c.

    python bench/calibrate DATA WORK [--held-out]

Build bench-evidence first. Evidence is kept in the folder WORK: empty it when features change.
"""

import argparse
import functools
import pickle
import subprocess
from pathlib import Path
from typing import Any

import fit
import gather
import pictures
import report
from library import CUES, DINOV2, DOUBTS, HISTOGRAM, ROOT, SIFT, TERMS, WITHOUT_COLOUR, Array

CLASSIC, EVERYTHING = HISTOGRAM | SIFT, HISTOGRAM | SIFT | DINOV2
BITS = {
    HISTOGRAM: "FV_FEATURE_HISTOGRAM",
    SIFT: "FV_FEATURE_SIFT",
    DINOV2: "FV_FEATURE_DINOV2",
    WITHOUT_COLOUR: "FV_WITHOUT_COLOUR",
}
TABLE = """/* Written by bench/calibrate. */
#include "recognition/weights.h"

const fv_weights fv_weights_table[] = {{
{rows}
}};

const size_t fv_weights_count = sizeof fv_weights_table / sizeof *fv_weights_table;
"""

load_sources = functools.cache(pictures.sources)


def evidence(kind: str, mode: int, data: Path, work: Path) -> tuple[list[Any], int]:
    """Showings or scenes, and the features they were gathered with. A mode with fewer features
    leaves terms out of the same evidence, unless it would make other masks or proposals."""
    features = (
        EVERYTHING if mode & DINOV2 else SIFT if (kind, mode) == ("scenes", SIFT) else CLASSIC
    )
    path = work / f"w{features}" / f"{kind}.pk"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        run = getattr(gather, kind)
        sources = [source for source in load_sources(data) if getattr(source, kind)]
        path.write_bytes(pickle.dumps([x for s in sources for x in run(s, path.parent, features)]))
    grey = bool(mode & WITHOUT_COLOUR)
    return [x for x in pickle.loads(path.read_bytes()) if (x.kind == "grey") == grey], features


def initialiser(names: list[str], weights: Array) -> str:
    pairs = zip(names, weights, strict=False)
    return "{" + ", ".join(f"[{name}] = {w:.2f}f" for name, w in pairs if abs(w) >= 0.005) + "}"


def table_row(mode: int, data: Path, work: Path) -> str:
    showings, features = evidence("showings", mode, data, work)
    rank = fit.fit_rank(showings, mode)
    name = fit.fit_name(showings, rank, mode, features)
    scenes, features = evidence("scenes", mode, data, work)
    detection = fit.fit_detection(scenes, mode, features)
    terms = [f"FV_{'CUE' if term in CUES else 'TERM'}_{term}" for term in TERMS]
    return f"""{{.mode = {" | ".join(text for bit, text in BITS.items() if mode & bit)},
        .rank.terms = {initialiser(terms, rank)},
        .name.terms = {initialiser(terms, name)},
        .doubts = {initialiser([f"FV_DOUBT_{doubt}" for doubt in DOUBTS], name[len(TERMS) :])},
        .detection.terms = {initialiser(terms, detection)},
        .detection_bias = {detection[-1]:.2f}f}},"""


def print_held_out(mode: int, data: Path, work: Path) -> None:
    """Each source under weights that were fitted without it."""
    showings, features = evidence("showings", mode, data, work)
    for source in ("coil100", "ukbench", "dreambooth"):
        others = [s for s in showings if s.source != source]
        own = [
            s for s in showings if (s.source, s.kind) == (source, "plain") and len(s.objects) > 4
        ]
        rank = fit.fit_rank(others, mode)
        name = fit.fit_name(others, rank, mode, features)
        print(f"{mode} {source:18}", report.naming(own, rank, name, features))
    scenes, features = evidence("scenes", mode, data, work)
    for source in dict.fromkeys(scene.source for scene in scenes):
        weights = fit.fit_detection([s for s in scenes if s.source != source], mode, features)
        own = [s for s in scenes if (s.source, s.kind) == (source, "plain")]
        print(f"{mode} {source:18}", report.finding(own, weights, features))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--held-out", action="store_true", help="report, and write nothing")
    args = parser.parse_args()
    if args.held_out:
        for mode in (CLASSIC, EVERYTHING):
            print_held_out(mode, args.data, args.work)
        return
    modes = list(range(1, EVERYTHING + 1))
    modes += [mode | WITHOUT_COLOUR for mode in modes if mode & HISTOGRAM]
    rows = "\n".join(table_row(mode, args.data, args.work) for mode in modes)
    path = ROOT / "src/recognition/weights_table.c"
    path.write_text(TABLE.format(rows=rows))
    subprocess.run(["clang-format", "-i", path], check=True)


if __name__ == "__main__":
    main()
