"""Fovea: show it an object once, and it knows it again, and can send a robot to look for it.

    memory = fovea.Memory("kitchen.fovea")
    memory.learn("mug", "mug1.jpg", "mug2.jpg")
    for found in memory.find("kitchen.jpg"):
        print(found.object, found.box, found.score)

A picture is a NumPy array in RGB, `BGR(array)`, a PIL image, or a photo file's path or bytes.
"""

import fovea_launcher as _launcher

try:
    from ._native import lib as _lib
except ImportError:
    _launcher.load_library()  # If a system library is the cause, this says what to install.
    raise

from ._calls import Method
from ._calls import from_c as _from_c
from ._descriptors import register_descriptor, unregister_descriptor
from ._errors import (
    ArgumentError,
    ClosedError,
    Error,
    ExistsError,
    FormatError,
    FoveaWarning,
    InputOutputError,
    LimitError,
    NotFoundError,
    OutOfMemoryError,
    UnsupportedError,
)
from ._evaluation import Claim, Row, Table, evaluate
from ._geometry import Box, Point, Pose
from ._mapping import Grid, Localiser, Mapped, Scan, Slam, map_log
from ._memory import Memory
from ._missions import Event, Explored, Searched, Sighting, Site, Stop, explore
from ._pictures import BGR, Picture, read_photo
from ._pursuit import Track, Tracker, attend, track
from ._results import Answer, Detection, Lesson, Region, Showing, View
from ._robot import (
    Body,
    Camera,
    Head,
    LocatedRobot,
    Mount,
    NavigatingRobot,
    Robot,
    Shot,
    State,
    Velocity,
)
from ._simulator import Placed, Simulator, Truth, make_world
from ._video import Footage, Frame, Video, VideoFrame

__all__ = [
    "BGR",
    "Answer",
    "ArgumentError",
    "Body",
    "Box",
    "Camera",
    "Claim",
    "ClosedError",
    "Detection",
    "Error",
    "Event",
    "ExistsError",
    "Explored",
    "Footage",
    "FormatError",
    "FoveaWarning",
    "Frame",
    "Grid",
    "Head",
    "InputOutputError",
    "Lesson",
    "LimitError",
    "Localiser",
    "LocatedRobot",
    "Mapped",
    "Memory",
    "Method",
    "Mount",
    "NavigatingRobot",
    "NotFoundError",
    "OutOfMemoryError",
    "Picture",
    "Placed",
    "Point",
    "Pose",
    "Region",
    "Robot",
    "Row",
    "Scan",
    "Searched",
    "Shot",
    "Showing",
    "Sighting",
    "Simulator",
    "Site",
    "Slam",
    "State",
    "Stop",
    "Table",
    "Track",
    "Tracker",
    "Truth",
    "UnsupportedError",
    "Velocity",
    "Video",
    "VideoFrame",
    "View",
    "attend",
    "evaluate",
    "explore",
    "make_world",
    "map_log",
    "read_photo",
    "register_descriptor",
    "set_threads",
    "track",
    "unregister_descriptor",
]

__version__ = _from_c(_lib.fv_version())


def set_threads(count: int) -> None:
    """Sets how many threads may work on one call. 0, the default, means one for each CPU."""
    _lib.fv_set_threads(count)
