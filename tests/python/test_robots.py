"""Mapping, and robots that are written in Python."""

import math
import multiprocessing
import os
import signal
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scenery import ROOM, room_scan, wall

import fovea

START = fovea.Pose(1, 1, 0)
CYCLE = 0.1


class Rover(fovea.Robot):
    """A perfect robot in the bare room, which keeps its orders."""

    body = fovea.Body(0.2, 0.8, fovea.Velocity(0.5, 1.5), fovea.Velocity(1, 3))
    lockstep = True

    def __init__(self) -> None:
        self.pose, self.time, self.orders = START, 0.0, [fovea.Velocity()]
        self.threads: set[threading.Thread] = set()

    def sense(self) -> fovea.State:
        self.threads.add(threading.current_thread())
        (x, y, yaw), (forward, turn) = self.pose, self.orders[-1]
        step = forward * CYCLE
        self.pose = fovea.Pose(
            x + step * math.cos(yaw), y + step * math.sin(yaw), yaw + turn * CYCLE
        )
        self.time += CYCLE
        return fovea.State(room_scan(self.pose, self.time), self.pose, self.orders[-1])

    def drive(self, velocity: fovea.Velocity) -> None:
        self.orders.append(velocity)

    def capture(self, camera: fovea.Camera, shrink: int) -> fovea.Shot:
        self.threads.add(threading.current_thread())
        return fovea.Shot(fovea.BGR(wall()), 280, fovea.Mount.at(0, 0, 0.7), self.time, self.pose)

    @property
    def is_moving(self) -> bool:
        return any(self.orders[-1])


def free_area(grid: fovea.Grid) -> float:
    return float(((grid.cells >= 0) & (grid.cells < grid.free_below)).sum() * grid.resolution**2)


def walk(steps: int) -> list[tuple[fovea.Scan, fovea.Pose]]:
    poses = [fovea.Pose(1 + i / 20, 1 + i / 50, i / 15) for i in range(steps)]
    return [(room_scan(pose, i * CYCLE), pose) for i, pose in enumerate(poses)]


def test_slam_corrects_odometry_and_its_map_localises(tmp_path: Path) -> None:
    slam = fovea.Slam(settings={"resolution": 0.04})
    for scan, truth in walk(40):
        slam.add_scan(scan, (1 + (truth.x - 1) * 1.08, truth.y, truth.yaw))
    with pytest.raises(fovea.ArgumentError):
        slam.add_scan(fovea.Scan([1, 2], 0, math.nan, 10), truth)
    slam.refine()
    assert slam.path().shape == (40, 4)
    assert slam.path()[-1] == pytest.approx((3.9, *truth), abs=0.05)
    slam.map().save(tmp_path / "room.yaml")
    grid = fovea.Grid.load(tmp_path / "room.yaml")
    assert grid.resolution == pytest.approx(0.04)
    assert free_area(grid) == pytest.approx(math.prod(ROOM), rel=0.1)

    localiser = fovea.Localiser(grid, start=(1.3, 0.8, 0.2))
    poses = [localiser.add_scan(scan, (at.x + 5, at.y, at.yaw)) for scan, at in walk(20)]
    assert localiser.is_sure
    assert poses[-1] == pytest.approx(walk(20)[-1][1], abs=0.08)


def test_a_log_is_mapped(tmp_path: Path) -> None:
    with (tmp_path / "room.clf").open("w") as log:
        for scan, pose in walk(30):
            ahead = np.roll(scan.ranges, 45)[:90].repeat(2)
            numbers = [len(ahead), *ahead.round(3), *pose, *pose, scan.time]
            print("FLASER", *numbers, "rover", scan.time, file=log)
    mapped = fovea.map_log(tmp_path / "room.clf", tmp_path / "room.yaml")
    assert mapped.scans == len(mapped.trajectory.read_text().splitlines()) == 30
    assert mapped.pose == pytest.approx(pose, abs=0.15)
    assert 6 < free_area(mapped.map) < 13


def test_a_mount_has_the_axes_of_a_picture() -> None:
    mount = fovea.Mount.at(0, 0, 1, pan=math.pi / 2, tilt=-math.pi / 2)
    assert np.allclose(mount, [(0, 0, 1), (1, 0, 0), (0, -1, 0), (0, 0, -1)])


def test_a_robot_of_ones_own_explores(tmp_path: Path) -> None:
    rover = Rover()
    explored = fovea.explore(rover, tmp_path / "run", time_limit=60)
    assert explored.reason == "complete"
    assert explored.area == pytest.approx(math.prod(ROOM), rel=0.1)
    assert any(map(any, rover.orders))
    assert not rover.is_moving
    assert rover.threads == {threading.current_thread()}


def test_a_robot_may_bring_its_own_map(tmp_path: Path) -> None:
    cells = np.pad(np.zeros((30, 40), np.int8), 1, constant_values=100)
    room = fovea.Grid(cells, 0.1, fovea.Pose(-0.1, -0.1))

    class Located(Rover, fovea.LocatedRobot):
        def locate(self) -> tuple[fovea.Pose, fovea.Grid]:
            return self.pose, room

    explored = fovea.explore(Located(), tmp_path / "run", time_limit=60)
    assert explored.map.origin == pytest.approx(room.origin)
    assert explored.area == pytest.approx(math.prod(ROOM), rel=0.1)


def test_a_robot_may_find_its_own_way_inside_an_area(tmp_path: Path) -> None:
    cells = np.pad(np.zeros((30, 40), np.int8), 1, constant_values=100)
    cells[1:-1, 35:-1] = -1
    half_known = fovea.Grid(cells, 0.1, fovea.Pose(-0.1, -0.1))
    goals: list[fovea.Pose | None] = []

    class Navigating(Rover, fovea.NavigatingRobot):
        def sense(self) -> fovea.State:
            state = super().sense()
            return replace(state, scan=replace(state.scan, range_max=1.6))

        def locate(self) -> tuple[fovea.Pose, fovea.Grid]:
            return self.pose, half_known

        def navigate(self, goal: fovea.Pose | None) -> None:
            goals.append(goal)
            self.pose = goal or self.pose

    site = fovea.Site(area=np.array([(0, 0), (4, 0), (4, 1.5), (0, 1.5)]))
    fovea.explore(Navigating(), tmp_path / "run", time_limit=40, site=site)
    assert goals[0] and goals[0].x > 2 and goals[0].y < 1.5
    assert goals[-1] is None


class Flat(Exception):
    pass


class Failing(Rover):
    def sense(self) -> fovea.State:
        if self.is_moving:
            self.trouble()
        return super().sense()

    def trouble(self) -> None:
        raise Flat("the battery")


class Interrupted(Failing):
    def trouble(self) -> None:
        os.kill(os.getpid(), signal.SIGINT)


@pytest.mark.parametrize(("kind", "error"), [(Failing, Flat), (Interrupted, KeyboardInterrupt)])
def test_an_exception_stops_the_robot_and_reaches_the_caller(
    tmp_path: Path, kind: type[Rover], error: type[BaseException]
) -> None:
    rover = kind()
    with pytest.raises(error):
        fovea.explore(rover, tmp_path / "run")
    assert any(map(any, rover.orders))
    assert not rover.is_moving
    assert (tmp_path / "run" / "map.yaml").exists()


def be_ended(folder: Path, ending: int) -> None:
    class Ended(Failing):
        def trouble(self) -> None:
            if not (folder / "moved").exists():
                (folder / "moved").touch()
                os.kill(os.getpid(), ending)

        def drive(self, velocity: fovea.Velocity) -> None:
            super().drive(velocity)
            (folder / "order").write_text("move" if self.is_moving else "stop")

    fovea.explore(Ended(), folder / "run")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_the_robot_stops_before_a_signal_ends_the_process(tmp_path: Path, ending: int) -> None:
    child = multiprocessing.get_context("fork").Process(target=be_ended, args=(tmp_path, ending))
    child.start()
    child.join()
    assert child.exitcode == -ending
    assert (tmp_path / "order").read_text() == "stop"
    assert (tmp_path / "run" / "map.yaml").exists()


def test_a_map_of_fractions_is_not_taken_for_free_floor(tmp_path: Path) -> None:
    with pytest.raises(fovea.ArgumentError, match="0 to 100"):
        fovea.Grid(np.full((4, 4), 0.9), 0.1).save(tmp_path / "walls.yaml")
    with pytest.raises(fovea.ArgumentError, match="0 to 100"):
        fovea.Grid(np.full((4, 4), 255, np.uint8), 0.1).save(tmp_path / "walls.yaml")


def test_a_saved_map_replaces_no_other_file(tmp_path: Path) -> None:
    (tmp_path / "walls.yaml").write_text("image: /camera/image_raw")
    with pytest.raises(fovea.ExistsError):
        fovea.Grid(np.zeros((4, 4), np.int8), 0.1).save(tmp_path / "walls.yaml")


def test_an_area_outlasts_its_iterator() -> None:
    site = fovea.Site(area=zip([0, 1, 1], [0, 0, 1], strict=True))
    assert list(site.area) == list(site.area) == [(0, 0), (1, 0), (1, 1)]


def test_nonsense_is_refused_before_the_robot_moves(tmp_path: Path) -> None:
    rover = Rover()
    with pytest.raises(fovea.ArgumentError, match="time_limit"):
        fovea.explore(rover, tmp_path / "run", time_limit=0)
    rover.body = fovea.Body(0.2, 0.8, fovea.Velocity(), fovea.Velocity())
    with pytest.raises(fovea.ArgumentError):
        fovea.explore(rover, tmp_path / "run")
    assert not any(map(any, rover.orders))
