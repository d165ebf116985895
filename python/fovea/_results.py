"""What a memory answers. Scores run from 0 to 1, and compare across pictures."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ._geometry import Box


@dataclass(frozen=True)
class Lesson:
    """What came of teaching one object."""

    object: str
    views: int
    """How many it has now."""
    boxes: tuple[Box, ...]
    """Where it was found in each picture."""
    features: tuple[str, ...]
    """Those that were really used: "dinov2" is missing if the model could not be had."""


@dataclass(frozen=True)
class Answer:
    """The name of the one object that was shown. It is false if the object is unknown."""

    object: str | None
    best: str
    """The nearest name, even if the object is unknown."""
    score: float
    """How sure it is that this is `best`."""
    rival: str | None = None
    """In a close call, the name that fits almost as well."""

    def __bool__(self) -> bool:
        return self.object is not None


@dataclass(frozen=True)
class Detection:
    """A known object in a picture."""

    object: str
    box: Box
    score: float
    trusted: bool
    rival: str | None = None
    """In a close call, the name that fits almost as well."""
    id: int | None = None
    """From `Memory.follow`: the same in every frame, while the object is trusted."""


@dataclass(frozen=True)
class Showing:
    """One thing that was held up to the camera."""

    event: Literal["recognized", "learned", "unknown"]
    object: str | None
    """A new one is called object-N until it is renamed."""
    frames: tuple[int, int]
    """The first and the last."""
    best: str | None
    """The nearest object that was known."""
    score: float
    rival: str | None
    views: int
    """How many `object` has now."""
    added: int
    """How many of those are new."""


@dataclass(frozen=True, eq=False)
class View:
    """One stored picture of an object."""

    id: int
    picture: NDArray[np.uint8]
    """RGB."""
    mask: NDArray[np.bool_]
    """True on the object."""


@dataclass(frozen=True)
class Region:
    """Something that stands out in a picture."""

    box: Box
    score: float
