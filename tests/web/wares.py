"""Drawn packets, and photos and videos of them."""

import io
import math
import random
import subprocess
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw

SIZE = (320, 240)
PACKET = (80, 100)
FPS = 15
TABLE = (214, 216, 220)


def scribble(size: tuple[int, int], seed: int, shapes: int, levels: range) -> Image.Image:
    chance = random.Random(seed)

    def colour() -> tuple[int, ...]:
        # Reds are weak, so that nothing passes for a hand.
        return (chance.choice(levels) // 2, chance.choice(levels), chance.choice(levels))

    picture = Image.new("RGB", size, colour())
    pen = ImageDraw.Draw(picture)
    for _ in range(shapes):
        x, y = chance.randrange(size[0]), chance.randrange(size[1])
        corners = (x, y, x + chance.randrange(5, 22), y + chance.randrange(5, 22))
        chance.choice([pen.ellipse, pen.rectangle])(corners, fill=colour())
    return picture


def packet(seed: int) -> Image.Image:
    return scribble(PACKET, seed, 70, range(200))


def encode(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=92)
    return file.getvalue()


def photo(*placed: tuple[int, int, int]) -> bytes:
    """Each (seed, x, y) is a packet on the table."""
    picture = Image.new("RGB", SIZE, TABLE)
    for seed, x, y in placed:
        picture.paste(packet(seed), (x, y))
    return encode(picture)


def portrait(seed: int) -> bytes:
    return photo((seed, 120, 70))


def showing(seed: int) -> list[bytes]:
    """An empty room, and then a packet that is waved about in it."""
    room = scribble(SIZE, 0, 200, range(215, 255))
    frames = [encode(room)] * 8
    for step in range(6 * FPS):
        turned = packet(seed).convert("RGBA").rotate(20 * math.sin(step / 5), expand=True)
        x, y = 160 + 60 * math.sin(step / 7), 120 + 30 * math.cos(step / 4)
        frame = room.copy()
        frame.paste(turned, (int(x - turned.width / 2), int(y - turned.height / 2)), turned)
        frames.append(encode(frame))
    return frames


def film(frames: Sequence[bytes], path: Path) -> Path:
    """The ending of `path` chooses the format."""
    source = ["-f", "mjpeg", "-r", str(FPS), "-i", "-"]
    words = ["ffmpeg", "-v", "error", *source, "-q:v", "3", "-pix_fmt", "yuv420p", str(path)]
    subprocess.run(words, input=b"".join(frames), check=True)
    return path


def is_near(box: Sequence[float], x: int, y: int) -> bool:
    """Whether it is the box of a packet that was put there."""
    return all(abs(got - want) < 12 for got, want in zip(box, (x, y, *PACKET), strict=True))
