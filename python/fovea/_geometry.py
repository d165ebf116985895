"""Places in a picture and in the world. Each is a tuple with the fields of its struct in C."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

from ._calls import CData
from ._errors import ArgumentError

BoxLike: TypeAlias = Sequence[float] | NDArray[Any]
PoseLike: TypeAlias = Sequence[float] | NDArray[Any]


class Box(NamedTuple):
    """A rectangle in pixels of the upright, full-size picture, from its top left corner."""

    x: float
    y: float
    w: float
    h: float

    def __repr__(self) -> str:
        """To six figures: the library's floats have no more."""
        return f"Box(x={self.x:g}, y={self.y:g}, w={self.w:g}, h={self.h:g})"

    @property
    def slices(self) -> tuple[slice, slice]:
        """The rows and columns that it touches: `array[box.slices]` is the crop."""
        top, left = (max(0, math.floor(edge)) for edge in (self.y, self.x))
        bottom, right = (max(0, math.ceil(edge)) for edge in (self.y + self.h, self.x + self.w))
        return slice(top, bottom), slice(left, right)


class Point(NamedTuple):
    """Metres. On a robot, x is forward, y is left and z is up from the floor."""

    x: float
    y: float
    z: float


class Pose(NamedTuple):
    """A place on the floor in metres, and a heading in radians, counter-clockwise from x."""

    x: float = 0
    y: float = 0
    yaw: float = 0


def box_to_c(box: BoxLike | None) -> Box:
    """None becomes all zeros, which is how the library says it."""
    if box is None:
        return Box(0, 0, 0, 0)
    numbers = [float(number) for number in box]
    is_box = len(numbers) == len(Box._fields) and all(map(math.isfinite, numbers))
    if not (is_box and numbers[2] > 0 and numbers[3] > 0):
        raise ArgumentError(f"a box is (x, y, w, h) with w and h above 0, not {box}")
    return Box(*numbers)


def box_from_c(box: CData) -> Box:
    return Box(box.x, box.y, box.w, box.h)


def point_from_c(point: CData) -> Point:
    return Point(point.x, point.y, point.z)


def pose_to_c(pose: PoseLike) -> Pose:
    if len(pose) != len(Pose._fields):
        raise ArgumentError(f"a pose is (x, y, yaw), not {pose}")
    return Pose(*map(float, pose))


def pose_from_c(pose: CData) -> Pose:
    return Pose(pose.x, pose.y, pose.yaw)
