#!/usr/bin/env python3
"""Make the small and large inputs that scaling.py and interfaces.py time.

    bench/materials.py DATA FOLDER

DATA holds clutter/buses, objects/ukbench and pursuit/coke. What is already in FOLDER is kept. It
needs the `ffmpeg` program. Teaching the 5,000 objects takes a few minutes, and 700 MB.
"""

import argparse
import random
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from command import BUILT, run
from PIL import ExifTags, Image, ImageDraw

PHONE_PHOTOS = {"5mp.jpg": (2550, 1913), "12mp.jpg": (4032, 3024), "48mp.jpg": (8064, 6048)}
# Its profile swaps red and blue, which is as much work to undo as a phone's Display P3.
PROFILED_PHOTO = Path(__file__).parent.parent / "tests/io/photos/profile.jpg"
GRAIN_LEVELS = 8
TO_4K = "-frames:v 90 -vf scale=3840:2880,crop=3840:2160 -c:v libx264 -preset superfast -b:v 40M"
OBJECT_COUNTS = (1, 500, 5000)
OBJECT_SIDE = 160


def keep(path: Path, make: Callable[[Path], object]) -> None:
    """What an interrupted run leaves has another name, so it is never taken for finished."""
    if path.exists():
        return
    unfinished = path.parent / "unfinished"
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()
    make(unfinished / path.name)
    (unfinished / path.name).rename(path)


def save_as_phone(scene: Image.Image, size: tuple[int, int], path: Path) -> None:
    """With grain, on its side, and with a colour profile."""
    pixels = np.array(scene.resize(size).transpose(Image.Transpose.ROTATE_90))
    grain = np.random.default_rng(0).integers(GRAIN_LEVELS, size=pixels.shape[:2], dtype=np.uint8)
    pixels -= np.minimum(pixels, grain[..., None])
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    profile = Image.open(PROFILED_PHOTO).info["icc_profile"]
    Image.fromarray(pixels[..., ::-1]).save(path, quality=90, exif=exif, icc_profile=profile)


def convert_video(before: str, source: Path, after: str, path: Path) -> None:
    command = ["ffmpeg", "-v", "error", *before.split(), "-i", source, *after.split(), path]
    subprocess.run(list(map(str, command)), check=True)


def cut_objects(photos: list[Path], count: int, tree: Path) -> None:
    """Each object is one view of a round piece of a photo."""
    chance = random.Random(0)
    mask = Image.new("L", (OBJECT_SIDE, OBJECT_SIDE))
    ImageDraw.Draw(mask).ellipse((0, 0, *mask.size), fill=255)
    for number in range(count):
        photo = Image.open(photos[number % len(photos)])
        x, y = (chance.randrange(side - OBJECT_SIDE) for side in photo.size)
        folder = tree / f"o{number}"
        folder.mkdir(parents=True)
        photo.crop((x, y, x + OBJECT_SIDE, y + OBJECT_SIDE)).save(folder / "view.jpg", quality=92)
        mask.save(folder / "view.mask.png")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fovea", type=Path, default=BUILT)
    arguments = parser.parse_args()
    data, folder = arguments.data, arguments.folder
    folder.mkdir(parents=True, exist_ok=True)

    def teach(tree: Path, memory: Path) -> None:
        run(arguments.fovea, "learn", "--tree", tree, "-m", memory)

    scene = Image.open(min((data / "clutter/buses/scenes").iterdir()))
    keep(folder / "thumbnail.jpg", scene.resize((160, 120)).save)
    keep(folder / "vga.jpg", scene.resize((640, 480)).save)
    for name, size in PHONE_PHOTOS.items():
        keep(folder / name, partial(save_as_phone, scene, size))
    video = data / "pursuit/coke/video.mp4"
    keep(folder / "4k.mp4", partial(convert_video, "", video, TO_4K))
    keep(folder / "short.mp4", partial(convert_video, "", video, "-c copy"))
    keep(folder / "long.mp4", partial(convert_video, "-stream_loop 9", video, "-c copy"))
    keep(folder / "buses.fovea", partial(teach, data / "clutter/buses/teach"))
    photos = sorted((data / "objects/ukbench").rglob("*.jpg"))
    for count in OBJECT_COUNTS:
        keep(folder / f"tree-{count}", partial(cut_objects, photos, count))
        keep(folder / f"{count}.fovea", partial(teach, folder / f"tree-{count}"))


if __name__ == "__main__":
    main()
