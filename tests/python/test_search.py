"""Searches in a small simulated room."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray
from scenery import FEATURES, Pixels, run_example

import fovea
from fovea._native import lib

PLACE = (2.2, 1.6)


@dataclass
class Room:
    folder: Path
    name: str

    @property
    def world(self) -> Path:
        return self.folder / "room.yaml"

    def memory(self, *features: str) -> fovea.Memory:
        return fovea.Memory(self.folder / "memory", features=features or FEATURES)


@pytest.fixture(scope="module")
def room(tmp_path_factory: pytest.TempPathFactory) -> Room:
    """A generated object, moved onto a box in a bare room."""
    if not hasattr(lib, "fv_sim_open"):
        pytest.skip("this build has no simulator")
    folder = tmp_path_factory.mktemp("room")
    (name,) = (one.object for one in fovea.make_world(folder, sought=1) if one.sought)
    looks = re.search(rf'(name: "{name}".*), at:', (folder / "world.yaml").read_text())
    assert looks
    room = Room(folder, name)
    room.world.write_text(
        "room: [3, 2.6]\nrobot: {at: [1, 1.2], rig: fixed}\nthings:\n"
        f"  - {{shape: box, size: [0.4, 0.4, 0.6], colour: [90, 80, 70], at: {list(PLACE)}}}\n"
        f"  - {{{looks[1]}, at: {list(PLACE)}, above: 0.6}}\n"
    )
    room.memory().learn_tree(folder / "teach")
    return room


def test_the_robot_example_finds_the_object(room: Room, tmp_path: Path) -> None:
    ((name, x, y, _),) = run_example("robot.py", tmp_path, room.world, room.folder / "teach")
    assert name == room.name
    assert (float(x), float(y)) == pytest.approx(PLACE, abs=0.3)


def test_a_descriptor_of_ones_own_guides_a_search(room: Room, tmp_path: Path) -> None:
    calls = []

    def tones(picture: Pixels, mask: NDArray[np.bool_]) -> NDArray[np.float64]:
        calls.append(picture.shape)
        shares = picture[mask] / (picture[mask].sum(1, keepdims=True) + 1)
        return np.bincount((shares[:, :2] * 5).astype(int) @ [5, 1], minlength=25) / len(shares)

    fovea.register_descriptor("tones", tones, length=25)
    memory = room.memory(*FEATURES, "tones")
    memory.recognize(fovea.Simulator(room.world).capture().picture)
    calls.clear()
    events: list[fovea.Event] = []
    result = memory.search(room.name, f"sim:{room.world}", output=tmp_path, on_event=events.append)
    fovea.unregister_descriptor("tones")
    assert calls
    assert (result.reason, result.missing, result.collisions) == ("all_found", (), 0)
    found = result.found[room.name]
    assert found.position[:2] == pytest.approx(PLACE, abs=0.3)
    assert found.photo and found.photo.exists() and result.page and result.page.exists()
    assert [event.object for event in events if event.event == "found"] == [room.name]


def test_a_listener_may_stop_the_search(room: Room) -> None:
    def stop(event: fovea.Event) -> None:
        raise fovea.Stop

    result = room.memory().search(room.name, fovea.Simulator(room.world), on_event=stop)
    assert (result.reason, result.missing, result.page) == ("stopped", (room.name,), None)


def test_a_failing_camera_stops_the_base(room: Room) -> None:
    class Blind(fovea.Simulator):
        order = fovea.Velocity()

        def drive(self, velocity: fovea.Velocity) -> None:
            self.order = velocity
            super().drive(velocity)

        def capture(self, camera: fovea.Camera = fovea.Camera.MAIN, shrink: int = 1) -> fovea.Shot:
            if any(self.order):
                raise TimeoutError("no frame")
            return super().capture(camera, shrink)

    robot = Blind(room.world)
    with pytest.raises(TimeoutError, match="no frame"):
        room.memory().search(room.name, robot)
    assert not any(robot.order)
    with pytest.raises(fovea.NotFoundError, match=room.name):
        room.memory().search(room.name + "s", robot)
    robot.close()
    with pytest.raises(fovea.ClosedError):
        room.memory().search(room.name, robot)
