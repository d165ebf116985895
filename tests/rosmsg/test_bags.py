"""`map` and `find` on bags that other programs wrote."""

import io
import json
import math
import os
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest
from bag_writing import (
    SCANS,
    Record,
    Rig,
    camera_info,
    drive,
    header,
    image,
    make,
    record,
    tf,
    true_pose,
    write_bag,
    write_mcap,
    yaw_turn,
)
from mcap.writer import CompressionType, IndexType
from numpy.typing import NDArray
from PIL import Image
from rosbags.rosbag2 import CompressionMode, StoragePlugin

DRIVE = drive(Rig())


class Run(NamedTuple):
    lines: list[Any]
    messages: str


Fovea = Callable[..., Run]


@pytest.fixture
def fovea(command: Path, tmp_path: Path) -> Fovea:
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    variables = {"FOVEA_FEATURES": "histogram,sift", "TMPDIR": str(scratch), "FOVEA_MEMORY": "m"}

    def run(*words: object, status: int = 0) -> Run:
        call = [str(word) for word in (command, *words, "--json")]
        done = subprocess.run(
            call, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        assert not list(scratch.iterdir())
        return Run([json.loads(line) for line in done.stdout.splitlines()], done.stderr)

    return run


def assert_maps_the_drive(fovea: Fovea, folder: Path, source: object, scans: int = SCANS) -> Run:
    run = fovea("map", source, "--output", "out.yaml")
    path = np.loadtxt(folder / "out.tum")
    assert run.lines[0]["scans"] == len(path) == scans
    for time, x, y, *_, z, w in path:
        true_x, true_y, yaw = true_pose(time)
        assert math.hypot(x - true_x, y - true_y) < 0.02
        assert abs(math.remainder(2 * math.atan2(z, w) - yaw, math.tau)) < 0.01
    x, y = obstacles(folder)
    walls = np.min([abs(x + 2), abs(x - 4), abs(y + 2), abs(y - 3)], axis=0)
    pillar = abs(np.hypot(x - 2, y + 1) - 0.3)
    assert np.minimum(walls, pillar).max() < 0.1
    assert (pillar < 0.1).sum() > 10
    return run


def obstacles(folder: Path) -> tuple[NDArray[Any], NDArray[Any]]:
    fields = dict(line.split(": ") for line in (folder / "out.yaml").read_text().splitlines())
    rows, columns = np.nonzero(np.asarray(Image.open(folder / "out.pgm"))[::-1] == 0)
    left, bottom, _ = json.loads(fields["origin"])
    return left + 0.05 * (columns + 0.5), bottom + 0.05 * (rows + 0.5)


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        (storage, mode)
        for storage in StoragePlugin
        for mode in CompressionMode
        if (storage, mode) != (StoragePlugin.SQLITE3, CompressionMode.STORAGE)
    ],
)
def test_a_folder_and_its_file(
    fovea: Fovea, tmp_path: Path, storage: StoragePlugin, compression: CompressionMode
) -> None:
    bag = write_bag(tmp_path / "bag", DRIVE, storage, compression).rename(tmp_path / "a:b ?%é")
    before = sorted(bag.iterdir())
    assert assert_maps_the_drive(fovea, tmp_path, bag).messages == ""
    assert_maps_the_drive(fovea, tmp_path, before[0])
    assert sorted(bag.iterdir()) == before


NO_SUMMARY = {"use_statistics": False, "repeat_channels": False, "repeat_schemas": False}


@pytest.mark.parametrize("by_topic", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"compression": CompressionType.LZ4},
        {"use_chunking": False},
        {"index_types": IndexType.NONE, "enable_crcs": False, **NO_SUMMARY},
        {"repeat_channels": False},
    ],
)
def test_mcap_layouts(fovea: Fovea, tmp_path: Path, options: Any, by_topic: bool) -> None:
    records = sorted(DRIVE, key=lambda item: item.topic, reverse=True) if by_topic else DRIVE
    bag = write_mcap(tmp_path / "no ending", records, chunk_size=5000, **options)
    assert assert_maps_the_drive(fovea, tmp_path, bag).messages == ""


@pytest.mark.parametrize(
    "rig",
    [
        Rig(backwards=True),
        Rig(upside_down=True),
        Rig(backwards=True, upside_down=True, clockwise=True),
        Rig(beams=(455, 460, 453)),
        Rig(seam_twice=True),
        Rig(sends_tf=False, little_endian=False),
    ],
)
def test_lasers(fovea: Fovea, tmp_path: Path, rig: Rig) -> None:
    assert_maps_the_drive(fovea, tmp_path, write_bag(tmp_path / "bag", drive(rig)))


def test_a_split_bag_and_a_lost_part(fovea: Fovea, tmp_path: Path) -> None:
    bag, parts = tmp_path / "bag", 12
    bag.mkdir()
    names = [f"bag_{i}.mcap" for i in range(parts)]
    for i, name in enumerate(names):
        write_mcap(bag / name, DRIVE[i * len(DRIVE) // parts : (i + 1) * len(DRIVE) // parts])
    assert_maps_the_drive(fovea, tmp_path, bag)
    listing = {"rosbag2_bagfile_information": {"relative_file_paths": names}}
    (bag / "metadata.yaml").write_text(json.dumps(listing))
    (bag / names[10]).unlink()
    run = fovea("map", bag, "--output", "out.yaml", status=1)
    assert 30 < run.lines[0]["scans"] < SCANS
    assert "bag_10.mcap: this part is missing" in run.lines[1]["error"]


@pytest.mark.parametrize("compression", [CompressionMode.NONE, CompressionMode.FILE])
@pytest.mark.parametrize("storage", StoragePlugin)
def test_a_cut_off_bag_gives_what_it_has(
    fovea: Fovea, tmp_path: Path, storage: StoragePlugin, compression: CompressionMode
) -> None:
    file = min(write_bag(tmp_path / "bag", DRIVE, storage, compression).iterdir())
    os.truncate(file, file.stat().st_size * 3 // 4)
    run = fovea("map", file.parent, "--output", "out.yaml", status=1)
    assert 5 < run.lines[0]["scans"] < SCANS
    assert f"{file.name}: the recording is cut off or damaged" in run.lines[1]["error"]
    assert len(obstacles(tmp_path)[0]) > 100


def test_pictures_are_salvaged_from_a_cut_off_database(fovea: Fovea, tmp_path: Path) -> None:
    records = [record(i, "/image", image(i, "", view(20 * i), "rgb8")) for i in range(10)]
    file = write_bag(tmp_path / "bag", records) / "bag.db3"
    whole = fovea("attend", "bag").lines
    os.truncate(file, file.stat().st_size - 100_000)
    *saved, _ = fovea("attend", "bag", status=1).lines
    assert len(saved) >= 6
    assert saved == whole[: len(saved)]


def test_a_chunk_that_fails_its_checksum_is_passed_over(fovea: Fovea, tmp_path: Path) -> None:
    bag = write_mcap(tmp_path / "a.mcap", DRIVE, chunk_size=20000, compression=CompressionType.NONE)
    scan = [item.data for item in DRIVE if item.topic == "/scan"][20]
    bag.write_bytes(bag.read_bytes().replace(scan, scan[:100] + bytes(len(scan) - 100)))
    assert 30 < fovea("map", bag, "--output", "out.yaml", status=1).lines[0]["scans"] < SCANS


def test_what_a_killed_recorder_left_in_its_log(fovea: Fovea, tmp_path: Path) -> None:
    bag = write_bag(tmp_path / "bag", DRIVE)
    database = sqlite3.connect(bag / "bag.db3")
    late = database.execute("SELECT * FROM messages WHERE id > 100").fetchall()
    database.executescript("DELETE FROM messages WHERE id > 100; PRAGMA journal_mode = WAL")
    database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", late)
    database.commit()
    shutil.copytree(bag, tmp_path / "killed", ignore=shutil.ignore_patterns("*.yaml"))
    database.close()
    assert_maps_the_drive(fovea, tmp_path, "killed")


def test_malformed_messages_are_counted(fovea: Fovea, tmp_path: Path) -> None:
    broken = [item._replace(data=item.data[:30]) for item in DRIVE[50:70]]
    run = assert_maps_the_drive(fovea, tmp_path, write_bag(tmp_path / "bag", DRIVE + broken))
    assert run.lines[0]["malformed"] == len(broken)
    assert "/scan: a message is dropped" in run.messages


def test_a_looped_recording(fovea: Fovea, tmp_path: Path) -> None:
    again = [item._replace(time=item.time + 9) for item in DRIVE]
    bag = write_bag(tmp_path / "bag", DRIVE + again)
    assert "the clock jumps back" in assert_maps_the_drive(fovea, tmp_path, bag, 2 * SCANS).messages


def test_topics_are_named_or_explained(fovea: Fovea, tmp_path: Path) -> None:
    scans = [item for item in DRIVE if item.topic == "/scan"]
    write_bag(tmp_path / "two", DRIVE + [item._replace(topic="/rear") for item in scans[:30]])
    assert_maps_the_drive(fovea, tmp_path, "two:/rear,/odom", 30)
    assert fovea("map", "two", "--output", "out.yaml", "--seconds", 1.9).lines[0]["scans"] == 10
    error = fovea("map", "two:/front", "--output", "out.yaml", status=1).lines[0]["error"]
    assert "no messages on /front" in error
    assert "/rear (LaserScan)" in error
    assert "no topic holds a camera's Image" in fovea("attend", "two", status=1).messages
    write_bag(tmp_path / "bare", scans)
    assert "there is no odometry" in fovea("map", "bare", "--output", "o.yaml", status=1).messages
    write_bag(tmp_path / "loose", [item for item in DRIVE if item.topic != "/tf_static"])
    run = fovea("map", "loose", "--output", "out.yaml")
    assert run.lines[0]["scans"] == SCANS
    assert "tf does not say where the laser is" in run.messages


def test_the_turtlebot_world(fovea: Fovea, tmp_path: Path, data_set: Callable[[str], Path]) -> None:
    run = fovea("map", data_set("bags/turtlebot3-walking"), "--output", "out.yaml")
    assert (run.lines[0]["scans"], run.messages) == (99, "")
    # Nine pillars of radius 0.15 m stand 1.1 m apart round the origin, and nothing else is near.
    x, y = obstacles(tmp_path)
    inner = np.maximum(abs(x), abs(y)) < 1.55
    column, row = np.round(x[inner] / 1.1), np.round(y[inner] / 1.1)
    assert len(set(zip(column, row, strict=True))) == 9
    assert abs(np.hypot(x[inner] - 1.1 * column, y[inner] - 1.1 * row) - 0.15).max() < 0.1


def test_other_recorders_topics_are_read(fovea: Fovea, data_set: Callable[[str], Path]) -> None:
    for name, topics in {
        "talker": ["/topic (String)", "/rosout (Log)", "/parameter_events (ParameterEvent, empty)"],
        "cdr-test": ["/array_topic (Arrays)", "/test_topic (BasicTypes)"],
    }.items():
        run = fovea("map", data_set(f"bags/{name}"), "--output", "out.yaml", status=1)
        assert all(topic in run.lines[0]["error"] for topic in topics)


def peak_megabytes(command: Path, *words: object) -> float:
    """Measured through a small parent, whose own peak a child inherits."""
    script = "import os, sys; print(os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0)[2][2])"
    call = [sys.executable, "-Sc", script, str(command), *map(str, words)]
    return int(subprocess.check_output(call).split()[-1]) / 1024


@pytest.mark.parametrize("storage", StoragePlugin)
def test_memory_is_flat(command: Path, tmp_path: Path, storage: StoragePlugin) -> None:
    mount = next(item for item in DRIVE if item.topic == "/tf_static")
    padded = mount.data + bytes(1 << 20)
    heavy = [mount._replace(time=100 + i / 15, data=padded) for i in range(120)]
    peaks = [
        peak_megabytes(
            command, "map", write_bag(path, sorted(records), storage), "--output", f"{path}.yaml"
        )
        for path, records in ((tmp_path / "light", DRIVE), (tmp_path / "heavy", DRIVE + heavy))
    ]
    shutil.rmtree(tmp_path / "heavy")
    assert (tmp_path / "heavy.pgm").exists()
    assert peaks[1] < peaks[0] + 20


CARD = np.random.default_rng(1).integers(0, 256, (10, 8, 3), np.uint8).repeat(10, 0).repeat(10, 1)


def view(left: int) -> NDArray[np.uint8]:
    picture = np.full((240, 320, 3), 200, np.uint8)
    picture[70:170, left : left + 80] = CARD
    return picture


def pass_by_the_card(frames: int, compressed: bool) -> Iterator[Record]:
    """The card hangs at (2, 1.5, 0.5). The robot looks along y from 1.5 m, and slides along x.

    The depth camera is 0.3 m to the right of the colour one. Its pictures, and tf, come late.
    """
    optical = (-0.5, 0.5, -0.5, 0.5)
    yield record(0, "/tf_static", tf(0, "base_link", "eye", (0, 0, 0.5), optical))
    yield record(0, "/tf_static", tf(0, "eye", "ranger", (0.3, 0, 0), yaw_turn(0)))
    yield record(0, "/tf_static", tf(0, "map", "odom", (2, 0, 0), yaw_turn(0)))
    yield record(0, "/cam/color/camera_info", camera_info("eye", 320, 240, 300))
    yield record(0, "/cam/depth/camera_info", camera_info("ranger", 160, 120, 150))
    for i in range(frames):
        time, left = 1 + i / 10, 120 - 10 * i
        if compressed:
            jpeg = io.BytesIO()
            Image.fromarray(view(left)).save(jpeg, "JPEG", quality=95)
            data = np.frombuffer(jpeg.getvalue(), np.uint8)
            message = make("sensor_msgs/CompressedImage", header(time, "eye"), "jpeg", data)
            yield record(time, "/cam/color/image_raw/compressed", message)
        else:
            message = image(time, "eye", view(left)[..., ::-1], "bgr8")
            yield record(time, "/cam/color/image_raw", message)
        depth = np.full((120, 160), 4000, np.uint16)
        depth[35:85, left // 2 - 30 : left // 2 + 10] = 1500
        yield record(time + 0.15, "/cam/depth/image_raw", image(time, "ranger", depth, "16UC1"))
        for step in (-0.05, 0.04):
            at = (0.05 * i + step / 2, 0, 0)
            link = tf(time + step, "odom", "base_link", at, yaw_turn(math.pi / 2))
            yield record(time + step + 0.2, "/tf", link)


@pytest.mark.parametrize("compressed", [False, True])
def test_find_places_an_object_in_the_map(fovea: Fovea, tmp_path: Path, compressed: bool) -> None:
    Image.fromarray(view(120)).save(tmp_path / "card.png")
    fovea("learn", "card", "card.png", "--box", "120,70,80,100")
    write_bag(tmp_path / "bag", pass_by_the_card(6, compressed))
    run = fovea("find", "bag/")
    assert (len(run.lines), run.messages) == (6, "")
    for i, line in enumerate(run.lines):
        [found] = line["detections"]
        assert (line["frame"], line["frame_id"], found["object"]) == (i, "map", "card")
        assert line["stamp"] == pytest.approx(1 + i / 10)
        assert found["box"] == pytest.approx([120 - 10 * i, 70, 80, 100], abs=4)
        assert found["position"] == pytest.approx([2, 1.5, 0.5], abs=0.015)
    assert fovea("recognize", "bag").lines[0]["best"] == "card"


def test_bad_pictures_are_dropped_and_sizes_may_change(fovea: Fovea, tmp_path: Path) -> None:
    pictures = [(view(9), "rgb8"), (view(9), "64FC3"), (view(9)[::2, ::2, 0], "mono8")]
    records = [record(i, "/image", image(i, "", *picture)) for i, picture in enumerate(pictures)]
    run = fovea("attend", write_bag(tmp_path / "bag", records))
    assert [line["frame"] for line in run.lines] == [0, 2]
    assert '"64FC3" is not read' in run.messages
    run = fovea("attend", write_bag(tmp_path / "unreadable", records[1:2]), status=1)
    assert '"64FC3" is not read' in run.lines[0]["error"]


def test_a_folder_of_photos_stays_one(fovea: Fovea, tmp_path: Path) -> None:
    folder = write_bag(tmp_path / "ros2", DRIVE)
    (folder / "metadata.yaml").unlink()
    Image.fromarray(view(9)).save(folder / "card.png")
    assert fovea("attend", "ros2").lines[0]["file"] == "ros2/card.png"
    assert_maps_the_drive(fovea, tmp_path, "ros2")


def test_no_output_replaces_a_part_of_the_bag(fovea: Fovea, tmp_path: Path) -> None:
    write_bag(tmp_path / "bag", DRIVE)
    for outputs in (["bag/metadata.yaml"], ["out.yaml", "--trajectory", "bag/bag.db3"]):
        assert "choose another name" in fovea("map", "bag", "--output", *outputs, status=1).messages
    assert (
        "holds no .db3 or .mcap" in fovea("map", "scratch", "--output", "o.yaml", status=1).messages
    )
