#!/usr/bin/env python3
"""Time the command from cold, on ten times the work, and on one thread and two.

    bench/scaling.py DATA FOLDER

materials.py makes the inputs in FOLDER. The features are the default ones, but for the rows marked
*, which would take many minutes with DINOv2.
"""

import argparse
import shutil
from collections.abc import Callable
from pathlib import Path

from command import BUILT, Outcome, run
from table import print_heading, print_row
from workshop import among_materials

Call = list[object]
Timer = Callable[[Call], Outcome]

CHEAP = "--features=histogram,sift"
NEW = ("-m", "made/memory.fovea")
BUSES = ("-m", "buses.fovea")
BOX = "--box=297,159,48,80"
PARTS = ("cold", "tenfold", "threads")
QUICK_SECONDS, QUICK_ROUNDS = 2, 5


def best_of(fovea: Path, call: Call) -> Outcome:
    outcomes: list[Outcome] = []
    while len(outcomes) < QUICK_ROUNDS and sum(one.wall_s for one in outcomes) < QUICK_SECONDS:
        outcomes.append(run(fovea, *call))
        shutil.rmtree("made", ignore_errors=True)
    return min(outcomes, key=lambda outcome: outcome.wall_s)


def name_of(call: Call) -> str:
    return f"`{call[0]}`" + ("*" if CHEAP in call else "")


def print_cold(time: Timer) -> None:
    print_heading("verb", "input", "objects", "ms")
    for memory, objects in (("buses", 6), ("5000", 5000)):
        for verb, *photo in (
            ["list"],
            *(["recognize", f"{s}.jpg"] for s in ("vga", "12mp", "48mp")),
        ):
            outcome = time([verb, *photo, "-m", f"{memory}.fovea"])
            print_row(f"`{verb}`", "".join(photo), objects, f"{1000 * outcome.wall_s:.0f}")


def print_tenfold(time: Timer, photos: list[Path]) -> None:
    rows: list[tuple[str, tuple[object, object], Callable[..., Call]]] = [
        ("20 photos", (20, 200), lambda n: ["recognize", *photos[:n], *BUSES]),
        ("3 photos", (3, 30), lambda n: ["find", *photos[:n], *BUSES]),
        ("40 photos", (40, 400), lambda n: ["attend", *photos[:n]]),
        ("20 photos", (20, 200), lambda n: ["match", photos[0], *photos[:n]]),
        ("40 photos", (40, 400), lambda n: ["learn", "one", *photos[:n], CHEAP, *NEW]),
        ("5 megapixels", ("5mp.jpg", "48mp.jpg"), lambda photo: ["find", photo, *BUSES]),
        ("500 objects", (500, 5000), lambda n: ["learn", f"--tree=tree-{n}", CHEAP, *NEW]),
        ("500 objects", (500, 5000), lambda n: ["recognize", *photos[:20], f"-m{n}.fovea"]),
        ("500 objects", (500, 5000), lambda n: ["find", *photos[:3], f"-m{n}.fovea"]),
        ("500 objects", (500, 5000), lambda n: ["export", "made", f"-m{n}.fovea"]),
    ]
    for call in video_calls(CHEAP):
        rows.append(("291 frames", ("short.mp4", "long.mp4"), lambda v, call=call: [*call, v]))
    print_heading("verb", "work", "s", "s for ten times", "ratio", "MB", "MB for ten times")
    for work, sizes, call_for in rows:
        small, large = (time(call_for(size)) for size in sizes)
        print_row(
            name_of(call_for(sizes[0])),
            work,
            *(f"{outcome.wall_s:.2f}" for outcome in (small, large)),
            f"{large.wall_s / small.wall_s:.1f}",
            *(f"{outcome.megabytes:.0f}" for outcome in (small, large)),
        )


def video_calls(*features: str) -> list[Call]:
    return [["track", BOX], ["attend"], ["watch", *NEW], ["find", *features, *BUSES]]


def print_threads(time: Timer, data: Path, photos: list[Path]) -> None:
    rows: list[tuple[str, Call]] = [
        ("6 objects", ["learn", f"--tree={data / 'clutter/buses/teach'}", *NEW]),
        ("60 photos", ["recognize", *photos[:60], *BUSES]),
        ("8 photos", ["find", *photos[:8], *BUSES]),
        ("400 photos", ["attend", *photos[:400]]),
        ("100 photos", ["match", photos[0], *photos[:100]]),
        *(("VGA video", [*call, "long.mp4", "--seconds=40"]) for call in video_calls()[:-1]),
        ("VGA video", ["find", "long.mp4", "--seconds=4", *BUSES]),
        *(("4K video", [*call, "4k.mp4"]) for call in video_calls()),
    ]
    print_heading("verb", "input", "s on one thread", "s on two", "ratio")
    for title, call in rows:
        one, two = (time([*call, f"--threads={threads}"]).wall_s for threads in (1, 2))
        print_row(name_of(call), title, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fovea", type=Path, default=BUILT)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    data, fovea = arguments.data.absolute(), arguments.fovea.absolute()
    photos = sorted((data / "objects/ukbench").rglob("*.jpg"))

    def time(call: Call) -> Outcome:
        return best_of(fovea, call)

    tables: dict[str, Callable[[], None]] = {
        "cold": lambda: print_cold(time),
        "tenfold": lambda: print_tenfold(time, photos),
        "threads": lambda: print_threads(time, data, photos),
    }
    with among_materials(arguments.data, arguments.folder, fovea):
        for part in arguments.only:
            tables[part]()
            print()


if __name__ == "__main__":
    main()
