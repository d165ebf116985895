"""What Fovea needs of a robot: include/fovea/robot.h, as a class to derive from.

Units are metres, radians and seconds. The base frame has its origin on the floor under the robot's
centre, with x forward, y left and z up.
"""

import enum
import math
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from ._errors import UnsupportedError
from ._geometry import Point, Pose
from ._mapping import Grid, Scan
from ._native import lib
from ._pictures import Picture


class Velocity(NamedTuple):
    """Metres a second forward, and radians a second counter-clockwise."""

    forward: float = 0
    turn: float = 0


class Head(NamedTuple):
    """Pan to the left, tilt upward, and the zoom camera's magnification."""

    pan: float = 0
    tilt: float = 0
    zoom: float = 1


class Camera(enum.IntEnum):
    """The cameras that a robot may have."""

    MAIN = lib.FV_CAMERA_MAIN
    """Colour: the only camera, or the left of a stereo pair."""
    RIGHT = lib.FV_CAMERA_RIGHT
    """Colour: the right of the pair, rectified with the main camera."""
    ZOOM = lib.FV_CAMERA_ZOOM
    """Colour: the foveal camera, on the head."""
    DEPTH = lib.FV_CAMERA_DEPTH
    """Depth, pixel for pixel with the main camera."""
    FLOOR = lib.FV_CAMERA_FLOOR
    """Depth, fixed to the base, looking down at the way ahead."""


class Mount(NamedTuple):
    """A camera in the base frame: its place, and the unit vectors of its picture's axes."""

    origin: Point
    right: Point
    down: Point
    ahead: Point

    @staticmethod
    def at(x: float, y: float, z: float, *, pan: float = 0, tilt: float = 0) -> "Mount":
        """An upright camera, turned `pan` to the left and `tilt` upward from straight ahead."""
        east, north, level, up = math.cos(pan), math.sin(pan), math.cos(tilt), math.sin(tilt)
        return Mount(
            Point(x, y, z),
            Point(north, -east, 0),
            Point(east * up, north * up, -level),
            Point(east * level, north * level, up),
        )


@dataclass(frozen=True)
class Body:
    """What does not change while a robot runs. The base is round, and turns on the spot."""

    radius: float
    height: float
    """With `radius`, the upright cylinder that holds the whole robot."""
    max_speed: Velocity
    max_acceleration: Velocity
    cameras: Collection[Camera] = (Camera.MAIN,)
    step_height: float = 0.02
    """The base rolls over anything lower."""
    head: tuple[Head, Head] | None = None
    """The least and the most that the head can do, if there is one."""


@dataclass(frozen=True)
class State:
    """Everything that a robot reports once in each cycle."""

    scan: Scan
    """Its `time` is the robot's clock."""
    odometry: Pose
    """At the time of the scan. It is smooth, and it may drift."""
    velocity: Velocity
    """As measured."""
    head: Head = field(default_factory=Head)
    head_moving: bool = False
    bumper: bool = False
    cliff: bool = False
    contact_bearing: float = 0
    """Where on the rim, if `bumper` or `cliff` is set."""


@dataclass(frozen=True, eq=False)
class Shot:
    """One picture from a pinhole camera."""

    picture: Picture
    """From a depth camera, an array of metres along the optical axis, with 0 for no reading."""
    focal: float
    """In pixels."""
    mount: Mount
    time: float
    odometry: Pose
    """At that time."""
    centre: tuple[float, float] | None = None
    """The optical axis in pixels from the top left corner; by default the middle."""


class Robot(ABC):
    """Derive from this to explore and search with a robot of your own.

    Every method is called on the thread that called `search` or `explore`. If one raises, the base
    is told to stop, and the exception is raised there.
    """

    body: Body
    lockstep: bool = False
    """True for a simulator whose clock moves only in `sense`."""

    @abstractmethod
    def sense(self) -> State:
        """Waits for the next scan. It should raise, not wait for ever, if the laser is silent."""

    @abstractmethod
    def drive(self, velocity: Velocity) -> None:
        """The base holds this command until it gets another."""

    def capture(self, camera: Camera, shrink: int) -> Shot:
        """The newest picture from one of `body.cameras`. It may be `shrink` times smaller."""
        raise UnsupportedError(f"{type(self).__name__} has cameras in its body, but no capture()")

    def aim(self, target: Head) -> None:
        """Starts the head toward the target, if `body.head` is set."""
        raise UnsupportedError(f"{type(self).__name__} has a head in its body, but no aim()")


class LocatedRobot(Robot):
    """A robot that knows its own map and place, so that Fovea runs no SLAM."""

    @abstractmethod
    def locate(self) -> tuple[Pose, Grid]:
        """The pose at the latest scan, and the map: the same object for as long as it holds."""


class NavigatingRobot(LocatedRobot):
    """A robot that also finds its own way."""

    @abstractmethod
    def navigate(self, goal: Pose | None) -> None:
        """Sets off for a goal in the map, in place of any other, and returns. None cancels."""
