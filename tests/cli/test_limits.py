"""The limits of docs/limits.md, with the address space capped at 1 GB."""

import os
import struct
import subprocess
import zlib
from collections.abc import Callable
from pathlib import Path

import pytest
from PIL import Image

PHOTOS = Path(__file__).resolve().parents[1] / "io" / "photos"
MCAP = b"\x89MCAP0\r\n"
MEGAPIXELS = "the limit is 268 megapixels, so shrink or crop it"

Run = Callable[..., str]


@pytest.fixture
def capped(command: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Run:
    """Runs the command in an empty folder, and gives all that it printed."""
    monkeypatch.chdir(tmp_path)
    variables = {"FOVEA_FEATURES": "histogram,sift", "FOVEA_MEMORY": "m", "TMPDIR": str(tmp_path)}

    def run(status: int, *words: object) -> str:
        ended = subprocess.run(
            ["sh", "-c", 'ulimit -v 1048576; exec "$@" 2>&1', "sh", command, *map(str, words)],
            env={**os.environ, **variables},
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
        assert ended.returncode == status, ended.stdout
        return ended.stdout

    return run


def needs(build: Path, module: str) -> None:
    if not (build / f"libfovea-{module}.so").exists():
        pytest.skip(f"built without {module}")


def png_header(width: int, height: int, interlaced: bool = False) -> bytes:
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, interlaced)
    chunks = [header, b"IDAT" + zlib.compress(b""), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def tiff_header(side: int) -> bytes:
    tags = {256: side, 257: side, 258: 8, 259: 8, 262: 1, 273: 8, 277: 1, 278: side, 279: 4}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4)


def patched(name: str, mark: bytes, offset: int, sizes: bytes) -> bytes:
    data = (PHOTOS / name).read_bytes()
    at = data.index(mark) + offset
    return data[:at] + sizes + data[at + len(sizes) :]


def zstd_of(start: bytes, megabytes: int) -> bytes:
    """A frame that gives `start` and then zeros: RFC 8878, section 3.1.1."""
    raw = (len(start) << 3).to_bytes(3, "little") + start
    zeros = (128 << 13 | 1 << 1).to_bytes(3, "little") + b"\0"
    return b"\x28\xb5\x2f\xfd\0\x38" + raw + zeros * 8 * megabytes + b"\1\0\0"


def test_pictures_past_a_limit_are_refused_from_their_headers(capped: Run) -> None:
    files = {
        "a.png": (png_header(2**31 - 1, 2**31 - 1), MEGAPIXELS),
        "b.png": (png_header(16385, 16384), MEGAPIXELS),
        "c.png": (png_header(200_000_000, 1), "the limit is 1000000 a side"),
        "d.png": (png_header(16000, 16000, interlaced=True), "allow more memory"),
        "a.jpg": (patched("plain.jpg", b"\xff\xc0\0\x11", 5, b"\xf0\0\xf0\0"), MEGAPIXELS),
        "a.tif": (tiff_header(60000), MEGAPIXELS),
        "a.pgm": (b"P5 60000 60000 255\n" + bytes(99), MEGAPIXELS),
        "a.gif": (patched("card.gif", b"\x2c\0\0\0\0", 5, b"\x20\x4e" * 2), MEGAPIXELS),
        "a.heic": (patched("card.heic", b"ispe", 8, b"\0\0\x50\0" * 2), "268 megapixels"),
        "b.heic": (patched("card.heic", b"ispe", 8, b"\0\0\x3f\0" * 2), "allow more memory"),
        "a.webp": (patched("card.webp", b"\x9d\x01\x2a", 3, b"\xff\x3f" * 2), "allow more memory"),
        "long.jpg": (b"\xff\xd8", "the limit is 1073741824"),
    }
    for name, (data, _) in files.items():
        Path(name).write_bytes(data)
    os.truncate("long.jpg", 2**30 + 1)
    lines = capped(1, "attend", *files).splitlines()
    for line, (name, (_, words)) in zip(lines[:-1], files.items(), strict=True):
        assert f" {name}: " in line and words in line


def test_the_largest_photo_and_the_longest_name_are_learned(capped: Run) -> None:
    photo = Image.new("L", (16384, 16384), 200)
    photo.paste(Image.open(PHOTOS / "grey.png").resize((2400, 1800)), (9000, 9000))
    photo.save("large.jpg")
    name = "語" * 66 + "é"
    assert "at most 200 bytes" in capped(2, "learn", name + "x", "large.jpg")
    capped(0, "learn", name, "large.jpg", "--box", "9300,9200,1200,900")
    assert f"{name} (" in capped(0, "find", "large.jpg", "--threads", 32)
    capped(0, "export", "out")
    assert os.listdir("out") == [name]


def test_8k_video_is_read_and_more_is_refused(capped: Run, build: Path) -> None:
    needs(build, "video")
    Path("more.y4m").write_bytes(b"YUV4MPEG2 W8192 H4322 F30:1 C420\nFRAME\n")
    assert "more.y4m: frames of 8192x4322 are over 35389440" in capped(1, "attend", "more.y4m")
    frame = bytes(8192 * 4320 * 3 // 2)
    Path("8k.y4m").write_bytes(b"YUV4MPEG2 W8192 H4320 F30:1 C420\nFRAME\n" + frame)
    assert "8k.y4m, frame 0" in capped(0, "attend", "8k.y4m", "--threads", 32)


def write_diagonal_drive(scans: int, step: float) -> None:
    ranges = "180" + " 81.9" * 175 + " 3" * 5
    poses = (f"{i * step} {i * step} 0 " * 2 + f"{i} host {i}" for i in range(scans))
    Path("drive").write_text("".join(f"FLASER {ranges} {pose}\n" for pose in poses))


def test_a_warehouse_is_mapped_and_a_town_is_refused(capped: Run) -> None:
    write_diagonal_drive(50, 4)
    capped(0, "map", "drive", "--output", "m.yaml")
    assert 3900 < Image.open("m.pgm").width < 4100
    write_diagonal_drive(500, 4)
    assert "drive: a map of 40" in capped(1, "map", "drive", "--output", "m.yaml")
    write_diagonal_drive(9, 3000)
    assert "leaps 4243 m at scan 2" in capped(0, "map", "drive", "--output", "m.yaml")
    for picture in (png_header(8193, 8192), b"P5 8193 8192 255\n\0"):
        Path("m.pgm").write_bytes(picture)
        assert "m.pgm: a map of 8193 x 8192 cells" in capped(1, "map", "drive", "--map", "m.yaml")


def test_a_small_bag_cannot_fill_the_memory_or_the_disk(capped: Run) -> None:
    packed = zstd_of(b"", 1025)
    chunk = struct.pack("<QQQII4sQ", 0, 1, 1025 << 20, 0, 4, b"zstd", len(packed)) + packed
    Path("a.mcap").write_bytes(MCAP + struct.pack("<BQ", 6, len(chunk)) + chunk)
    said = capped(1, "map", "a.mcap", "--output", "m.yaml")
    assert "a.mcap: a chunk or message holds over 1024 MB" in said
    Path("b.mcap.zstd").write_bytes(zstd_of(MCAP, 200))
    assert "over 2000 times its size" in capped(1, "map", "b.mcap.zstd", "--output", "m.yaml")
    assert sorted(os.listdir()) == ["a.mcap", "b.mcap.zstd"]


def test_a_mesh_is_judged_by_its_header(capped: Run, build: Path) -> None:
    needs(build, "assimp")
    ply = "ply\nformat ascii 1.0\nelement vertex 3\nelement face {}\nend_header\n"
    for name, text, words in (
        ("a.ply", ply.format(20_000_000), "8388608 triangles"),
        ("b.ply", ply.format(8_000_000), "cut short"),
        ("a.off", "OFF\n900000000 900000000 0\n", "8388608 triangles"),
    ):
        Path(name).write_text(text)
        things = f"things: [{{mesh: {name}, at: [3, 3]}}]"
        Path("w.yaml").write_text("room: [4, 4]\nrobot: {at: [1, 1]}\n" + things)
        said = capped(1, "explore", "--robot", "sim:w.yaml", "--output", "run")
        assert f"w.yaml:3: {name}: " in said and words in said
