#!/usr/bin/env python3
"""Write the photos in this folder: one drawn picture, saved in the many ways that people do.

Needs Pillow, and the `vips` command for HEIC. Pillow shares no code for orientation, alpha or
CMYK with Fovea's reader, so the two check each other.
"""

import random
import struct
import subprocess
import zlib
from pathlib import Path

from PIL import Image, ImageCms, ImageDraw

FOLDER = Path(__file__).parent
CARD = (30, 20, 149, 109)
ORIENTATION_TAG = 0x0112

# What a camera does to the upright picture before it tags it with each orientation.
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def draw_card(seed: int, colour: str, inks: list[str]) -> Image.Image:
    picture = Image.new("RGB", (240, 180), "#d8d4cc")
    pen = ImageDraw.Draw(picture)
    pen.rectangle(CARD, colour)
    dice = random.Random(seed)
    for index in range(45):
        x, y = dice.randrange(34, 128), dice.randrange(24, 88)
        box = (x, y, x + dice.randrange(5, 18), y + dice.randrange(5, 18))
        (pen.ellipse if index % 2 else pen.rectangle)(box, inks[index % len(inks)])
    return picture


def save_turned(picture: Image.Image, orientation: int, name: str) -> None:
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = orientation
    stored = picture.transpose(STORED_AS[orientation]) if orientation > 1 else picture
    stored.save(FOLDER / name, exif=exif, quality=90)


def save_raw_png(name: str, size: tuple[int, int], depth: int, kind: int, rows: bytes) -> None:
    header = struct.pack(">IIBBBBB", *size, depth, kind, 0, 0, 0)
    data = b"\x89PNG\r\n\x1a\n"
    for chunk in (b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"):
        data += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    (FOLDER / name).write_bytes(data)


def save_16_bit(picture: Image.Image, name: str) -> None:
    samples = bytes(value for value in picture.tobytes() for _ in range(2))
    step = len(samples) // picture.height
    rows = b"".join(b"\0" + samples[at : at + step] for at in range(0, len(samples), step))
    save_raw_png(name, picture.size, 16, {"L": 0, "RGB": 2, "RGBA": 6}[picture.mode], rows)


def cut_out(picture: Image.Image, hidden: str) -> Image.Image:
    mask = Image.new("L", picture.size)
    ImageDraw.Draw(mask).ellipse(CARD, 255)
    result = Image.composite(picture, Image.new("RGB", picture.size, hidden), mask)
    result.putalpha(mask)
    return result


def save_with_swapped_primaries(picture: Image.Image, name: str) -> None:
    """Red is stored in the blue channel, and only the profile says so."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = srgb.replace(b"rXYZ", b"swap").replace(b"bXYZ", b"rXYZ").replace(b"swap", b"bXYZ")
    Image.merge("RGB", picture.split()[::-1]).save(FOLDER / name, icc_profile=profile, quality=90)


def main() -> None:
    card = draw_card(1, "#c82828", ["#ffffff", "#f0c020", "#301010"])
    draw_card(2, "#2060c0", ["#101840", "#80e0d0", "#e0e0ff"]).save(FOLDER / "other.png")
    for name in ("upright.png", "plain.jpg", "card.webp", "card.gif"):
        card.save(FOLDER / name, quality=90)
    card.save(FOLDER / "progressive.jpg", quality=90, progressive=True)
    card.save(FOLDER / "card.tif", compression="tiff_adobe_deflate")
    card.convert("CMYK").save(FOLDER / "cmyk.jpg", quality=80)
    card.convert("L").save(FOLDER / "grey.png")
    card.convert("L").save(FOLDER / "grey.jpg", quality=90)
    card.convert("RGBA").save(FOLDER / "opaque.png")
    card.quantize().save(FOLDER / "palette.png")
    for orientation in range(1, 9):
        save_turned(card, orientation, f"exif{orientation}.jpg")
    save_turned(card, 6, "exif6.png")
    save_16_bit(card, "deep.png")
    save_16_bit(card.convert("L"), "deep-grey.png")
    save_16_bit(cut_out(card, "blue"), "cutout-deep.png")
    cut_out(card, "lime").save(FOLDER / "cutout-green.png")
    cut_out(card, "black").save(FOLDER / "cutout-black.png")
    cut_out(card, "white").convert("LA").save(FOLDER / "cutout-grey.png")
    save_with_swapped_primaries(card, "profile.jpg")
    save_with_swapped_primaries(card, "profile.png")
    save_raw_png("huge.png", (50000, 50000), 8, 2, bytes(100))
    heic = [FOLDER / "upright.png", FOLDER / "card.heic"]
    subprocess.run(["vips", "heifsave", *heic, "--bitdepth=8", "--strip"], check=True)


if __name__ == "__main__":
    main()
