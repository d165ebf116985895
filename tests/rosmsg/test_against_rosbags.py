"""Every message type, read and written, against the rosbags package."""

import json
import random
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

HEADER = "std_msgs/Header header"
DETECTION = f"{HEADER}; ObjectHypothesisWithPose[] results"

# rosbags does not carry these packages. The fields are those of their .msg files.
EXTRA_TYPES = {
    "vision_msgs/msg/Point2D": "float64 x; float64 y",
    "vision_msgs/msg/Pose2D": "Point2D position; float64 theta",
    "vision_msgs/msg/BoundingBox2D": "Pose2D center; float64 size_x; float64 size_y",
    "vision_msgs/msg/BoundingBox3D": "geometry_msgs/Pose center; geometry_msgs/Vector3 size",
    "vision_msgs/msg/ObjectHypothesis": "string class_id; float64 score",
    "vision_msgs/msg/ObjectHypothesisWithPose": (
        "ObjectHypothesis hypothesis; geometry_msgs/PoseWithCovariance pose"
    ),
    "vision_msgs/msg/Detection2D": f"{DETECTION}; BoundingBox2D bbox; string id",
    "vision_msgs/msg/Detection3D": f"{DETECTION}; BoundingBox3D bbox; string id",
    "vision_msgs/msg/Detection2DArray": f"{HEADER}; Detection2D[] detections",
    "vision_msgs/msg/Detection3DArray": f"{HEADER}; Detection3D[] detections",
    "turtlebot3_msgs/msg/SensorState": (
        f"{HEADER}; uint8 bumper; float32 cliff; float32 sonar; float32 illumination; uint8 led;"
        " uint8 button; bool torque; int32 left_encoder; int32 right_encoder; float32 battery"
    ),
    "irobot_create_msgs/msg/HazardDetection": f"{HEADER}; uint8 type",
    "irobot_create_msgs/msg/HazardDetectionVector": f"{HEADER}; HazardDetection[] detections",
    "irobot_create_msgs/msg/DockStatus": f"{HEADER}; bool dock_visible; bool is_docked",
}
SAMPLES = 12


def typestore(release: Stores) -> Typestore:
    store = get_typestore(release)
    for name, fields in EXTRA_TYPES.items():
        store.register(get_types_from_msg(fields.replace("; ", "\n"), name))
    return store


def primitive(name: str, rng: random.Random) -> Any:
    if name == "string":
        return "".join(rng.choices("ab/_é杯", k=rng.randrange(9)))
    if name == "bool":
        return rng.random() < 0.5
    if name.startswith("float"):
        return float(np.dtype(name).type(rng.uniform(-1e3, 1e3)))
    limits = np.iinfo(name)
    return rng.randint(limits.min, limits.max)


def sample(store: Typestore, field: Any, rng: random.Random) -> tuple[Any, Any]:
    """A random value of a field, as rosbags takes it and as plain data."""
    kind, detail = field
    if kind == Nodetype.BASE:
        value = primitive(detail[0].replace("char", "uint8"), rng)
        return value, value
    if kind == Nodetype.NAME:
        pairs = {name: sample(store, inner, rng) for name, inner in store.fielddefs[detail][1]}
        message = store.types[detail](**{name: pair[0] for name, pair in pairs.items()})
        return message, {name: pair[1] for name, pair in pairs.items()}
    inner, length = detail
    count = length if kind == Nodetype.ARRAY else rng.randrange(4)
    items = [sample(store, inner, rng) for _ in range(count)]
    values = [pair[0] for pair in items]
    numeric = inner[0] == Nodetype.BASE and inner[1][0] != "string"
    typed = np.array(values, inner[1][0].replace("char", "uint8")) if numeric else values
    return typed, [pair[1] for pair in items]


def run(build: Path, *arguments: str, text: str = "") -> list[str]:
    program = build / "test_transcode"
    done = subprocess.run([program, *arguments], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize("little_endian", [True, False])
@pytest.mark.parametrize("release", [Stores.ROS2_HUMBLE, Stores.ROS2_JAZZY, Stores.ROS2_KILTED])
def test_every_type_has_the_same_bytes(build: Path, release: Stores, little_endian: bool) -> None:
    store, rng = typestore(release), random.Random(1)
    listed = [(name, index) for index, name in enumerate(run(build)) if "/" in name]
    # The graph's types are listed twice: with the short ids, and then with Humble's long ones.
    kinds = dict(listed if release == Stores.ROS2_HUMBLE else reversed(listed))
    assert len(kinds) > 50
    assert set(EXTRA_TYPES) <= set(kinds)
    cases = [
        (name, *sample(store, (Nodetype.NAME, name), rng)) for name in kinds for _ in range(SAMPLES)
    ]
    questions = "".join(
        f"{kinds[name]} {store.serialize_cdr(message, name, little_endian=little_endian).hex()}\n"
        for name, message, _ in cases
    )
    for (name, message, plain), line in zip(cases, run(build, "-", text=questions), strict=True):
        written, fields = line.split(" ", 1)
        if name == "std_msgs/msg/Empty":
            plain = {"structure_needs_at_least_one_member": 0} | plain
        assert json.loads(fields) == plain, name
        assert written == store.serialize_cdr(message, name).hex(), name
        again = store.deserialize_cdr(bytes.fromhex(written), name)
        assert store.serialize_cdr(again, name).hex() == written, name
