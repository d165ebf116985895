"""Bags that rosbags and mcap write: a robot's drive through a room, and what its camera sees."""

import dataclasses
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mcap.writer import Writer as McapWriter
from numpy.typing import NDArray
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_JAZZY)
Pose = tuple[float, float, float]


class Record(NamedTuple):
    """A message, and when it was recorded."""

    time: float
    topic: str
    kind: str
    data: bytes


def make(kind: str, *fields: Any) -> Any:
    return STORE.types[kind.replace("/", "/msg/")](*fields)


def record(time: float, topic: str, message: Any, little_endian: bool = True) -> Record:
    kind = message.__msgtype__
    data = STORE.serialize_cdr(message, kind, little_endian=little_endian)
    return Record(time, topic, kind, bytes(data))


def header(time: float, frame: str) -> Any:
    stamp = make("builtin_interfaces/Time", *divmod(round(time * 1e9), 10**9))
    return make("std_msgs/Header", stamp, frame)


def yaw_turn(yaw: float) -> tuple[float, ...]:
    return (0, 0, math.sin(yaw / 2), math.cos(yaw / 2))


def tf(time: float, parent: str, child: str, at: Pose, turn: tuple[float, ...]) -> Any:
    shift, rotation = make("geometry_msgs/Vector3", *at), make("geometry_msgs/Quaternion", *turn)
    pose = make("geometry_msgs/Transform", shift, rotation)
    link = make("geometry_msgs/TransformStamped", header(time, parent), child, pose)
    return make("tf2_msgs/TFMessage", [link])


def odometry(time: float, pose: Pose) -> Any:
    still, unknown = make("geometry_msgs/Vector3", 0, 0, 0), np.zeros(36)
    at = make("geometry_msgs/Point", pose[0], pose[1], 0)
    place = make("geometry_msgs/Pose", at, make("geometry_msgs/Quaternion", *yaw_turn(pose[2])))
    twist = make("geometry_msgs/Twist", still, still)
    return make(
        "nav_msgs/Odometry",
        header(time, "odom"),
        "base_link",
        make("geometry_msgs/PoseWithCovariance", place, unknown),
        make("geometry_msgs/TwistWithCovariance", twist, unknown),
    )


def true_pose(time: float) -> Pose:
    """Along an arc, in a room from (-2, -2) to (4, 3) that has a pillar at (2, -1)."""
    angle = 0.25 * (time - 100)
    return (1.2 * math.sin(angle), 1.2 * (1 - math.cos(angle)), angle)


def cast(x: float, y: float, bearings: NDArray[np.float64]) -> NDArray[np.float32]:
    dx, dy = np.cos(bearings) + 1e-12, np.sin(bearings) + 1e-12
    wall = np.minimum((np.where(dx > 0, 4, -2) - x) / dx, (np.where(dy > 0, 3, -2) - y) / dy)
    along = (2 - x) * dx + (-1 - y) * dy
    half_chord = 0.3**2 - ((2 - x) ** 2 + (-1 - y) ** 2 - along**2)
    pillar = along - np.sqrt(np.abs(half_chord))
    return np.asarray(np.where((half_chord > 0) & (along > 0), pillar, wall), np.float32)


@dataclasses.dataclass
class Rig:
    """How the laser is mounted, 10 cm ahead of the base, and how its robot reports."""

    backwards: bool = False
    upside_down: bool = False
    clockwise: bool = False
    beams: tuple[int, ...] = (360,)
    seam_twice: bool = False
    sends_tf: bool = True
    little_endian: bool = True


SCANS = 40


def laser_scan(rig: Rig, time: float, beams: int) -> Any:
    x, y, yaw = true_pose(time)
    step = (-2 if rig.clockwise else 2) * math.pi / beams
    angles = step * np.arange(beams + rig.seam_twice, dtype=np.float64)
    bearings = yaw + math.pi * rig.backwards + (-angles if rig.upside_down else angles)
    ranges = cast(x + 0.1 * math.cos(yaw), y + 0.1 * math.sin(yaw), bearings)
    limits = (0, step * beams, step, 0, 0.2, 0.1, 8)
    return make("sensor_msgs/LaserScan", header(time, "laser"), *limits, ranges, ranges[:0])


def drive(rig: Rig) -> list[Record]:
    """Each scan is recorded before the odometry that follows it, as it is on a robot."""
    turn = yaw_turn(math.pi * rig.backwards)
    if rig.upside_down:
        turn = (turn[3], turn[2], 0, 0)
    messages = [(100.3, "/tf_static", tf(0, "base_link", "laser", (0.1, 0, 0.2), turn))]
    for i in range(4 * SCANS + 1):
        time = 100 + i / 20
        x, y, yaw = true_pose(time)
        messages.append((time, "/odom", odometry(time, (x, y, yaw))))
        if rig.sends_tf:
            messages.append((time, "/tf", tf(time, "odom", "base_link", (x, y, 0), yaw_turn(yaw))))
        if i % 4 == 1:
            scan = laser_scan(rig, time + 0.02, rig.beams[i // 4 % len(rig.beams)])
            messages.append((time + 0.03, "/scan", scan))
    return sorted(record(*message, rig.little_endian) for message in messages)


def write_bag(
    path: Path,
    records: Iterable[Record],
    storage: StoragePlugin = StoragePlugin.SQLITE3,
    compression: CompressionMode = CompressionMode.NONE,
) -> Path:
    writer = Writer(path, version=9, storage_plugin=storage)
    writer.set_compression(compression, CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for time, topic, kind, data in records:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=STORE)
            writer.write(connections[topic], round(time * 1e9), data)
    return path


def write_mcap(path: Path, records: Iterable[Record], **options: Any) -> Path:
    with path.open("wb") as file:
        writer = McapWriter(file, **options)
        writer.start("ros2")
        channels = {}
        for time, topic, kind, data in records:
            if topic not in channels:
                schema = writer.register_schema(kind, "ros2msg", b"")
                channels[topic] = writer.register_channel(topic, "cdr", schema)
            writer.add_message(channels[topic], round(time * 1e9), data, 0)
        writer.finish()  # type: ignore[no-untyped-call]
    return path


def image(time: float, frame: str, pixels: NDArray[Any], encoding: str) -> Any:
    data = np.frombuffer(pixels.tobytes(), np.uint8)
    shape = (*pixels.shape[:2], encoding, 0, data.size // len(pixels))
    return make("sensor_msgs/Image", header(time, frame), *shape, data)


def camera_info(frame: str, width: int, height: int, focal: float) -> Any:
    k = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
    matrices = (np.zeros(5), k.ravel(), np.eye(3).ravel(), np.c_[k, np.zeros(3)].ravel())
    whole = make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    fields = (height, width, "plumb_bob", *matrices, 0, 0, whole)
    return make("sensor_msgs/CameraInfo", header(0, frame), *fields)
