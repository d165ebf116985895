"""Mapping with a laser, and finding a robot in a map. Units are metres, radians and seconds."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calls import AnyPath, CData, Method, call, from_c, path_to_c, warn
from ._errors import ArgumentError
from ._geometry import Pose, PoseLike, pose_from_c, pose_to_c
from ._handles import Handle, create, own, scoped
from ._jobs import Job, Options, Settings
from ._native import ffi, lib
from ._pictures import copy_out
from ._signals import interruptibly


@dataclass(frozen=True, eq=False)
class Scan:
    """One sweep of a planar laser. Ranges mean what they do in a ROS LaserScan (REP 117)."""

    ranges: ArrayLike
    angle_min: float
    """Of the first beam, in the laser's own frame."""
    angle_step: float
    """From one beam to the next; negative for a clockwise sweep."""
    range_max: float
    range_min: float = 0
    time: float = 0
    mount: Pose = field(default_factory=Pose)
    """The laser on the robot."""
    upside_down: bool = False
    time_step: float = 0
    """From one beam to the next. With it, the robot's turn during a slow sweep is taken out."""


@dataclass(frozen=True, eq=False)
class Grid:
    """An occupancy grid, laid out as in ROS: `cells[row, column]`, with row 0 at the lowest y."""

    cells: NDArray[np.int8]
    """-1 for unknown, or the chance of an obstacle from 0 to 100."""
    resolution: float
    """The side of a cell."""
    origin: Pose = field(default_factory=Pose)
    """The outer corner of cell (0, 0)."""
    occupied_above: int = 65
    free_below: int = 25

    @staticmethod
    def load(path: AnyPath) -> "Grid":
        """Reads a ROS map, by its YAML file."""
        warning = ffi.new("fv_error *")
        with scoped("fv_grid", lib.fv_grid_free) as grid:
            call(lib.fv_map_load, path_to_c(path), grid, warning)
            if text := from_c(warning.message):
                warn(text)
            return grid_from_c(grid)

    def save(self, path: AnyPath) -> None:
        """Writes a ROS map: this YAML file, and a picture beside it."""
        call(lib.fv_map_save, path_to_c(path), grid_to_c(self))


OCCUPIED = 100
SCAN_NUMBERS = ("angle_min", "angle_step", "range_max", "range_min", "time", "time_step")
GRID_NUMBERS = ("resolution", "occupied_above", "free_below")


def scan_to_c(scan: Scan) -> CData:
    """An fv_scan, which holds its ranges."""
    ranges = np.ascontiguousarray(scan.ranges, np.float32)
    if ranges.ndim != 1:
        raise ArgumentError(f"a scan's ranges are one row of numbers, not of shape {ranges.shape}")
    made = ffi.new("fv_scan *", {name: getattr(scan, name) for name in SCAN_NUMBERS})
    made.mount, made.upside_down = pose_to_c(scan.mount), bool(scan.upside_down)
    made.ranges, made.count = ffi.from_buffer("float[]", ranges), ranges.size
    return own(made, keep=ranges)


def scan_from_c(scan: CData) -> Scan:
    return Scan(
        copy_out(scan.ranges, np.float32, scan.count),
        mount=pose_from_c(scan.mount),
        upside_down=scan.upside_down,
        **{name: getattr(scan, name) for name in SCAN_NUMBERS},
    )


def grid_to_c(grid: Grid) -> CData:
    """An fv_grid, which holds its cells."""
    given = np.asarray(grid.cells)
    if given.dtype.kind not in "iu" or np.any(given < -1) or np.any(given > OCCUPIED):
        # Chances from 0 to 1, or True for a wall, would be read as free floor, and 255 as unknown.
        raise ArgumentError("a grid's cells are whole numbers: -1 for unknown, or 0 to 100")
    cells = np.ascontiguousarray(grid.cells, np.int8)
    if cells.ndim != 2:
        raise ArgumentError(f"a grid's cells have the shape (rows, columns), not {cells.shape}")
    made = ffi.new("fv_grid *", {name: getattr(grid, name) for name in GRID_NUMBERS})
    made.cells, made.origin = ffi.from_buffer("int8_t[]", cells), pose_to_c(grid.origin)
    made.height, made.width = cells.shape
    return own(made, keep=cells)


def grid_from_c(grid: CData) -> Grid:
    return Grid(
        copy_out(grid.cells, np.int8, grid.height, grid.width),
        origin=pose_from_c(grid.origin),
        **{name: getattr(grid, name) for name in GRID_NUMBERS},
    )


class Slam(Handle):
    """Builds a map from scans as they come. The map frame is the odometry's at the first scan.

    `settings` are those of `fovea map`: "resolution", "range" and "particles".
    """

    def __init__(
        self, *, method: Method = "default", seed: int = 0, settings: Settings | None = None
    ) -> None:
        options = ffi.new("fv_slam_options *")
        job = Job(Options(method=method, seed=seed, settings=settings))
        job.run(lib.fv_job_slam_options, options, here=True)
        super().__init__(create("fv_slam", lib.fv_slam_create, lib.fv_slam_destroy, options))

    def add_scan(self, scan: Scan, odometry: PoseLike) -> Pose:
        """Takes the next scan, with the odometry at its time. Gives the robot's pose in the map."""
        with self._alone_at_risk() as slam:
            call(lib.fv_slam_add_scan, slam, scan_to_c(scan), pose_to_c(odometry))
            return pose_from_c(lib.fv_slam_pose(slam))

    def refine(self) -> None:
        """Spends more time to bring the path and the map to their best. More scans may follow."""

        def work() -> None:
            with self._alone_at_risk() as slam:
                call(lib.fv_slam_refine, slam)

        interruptibly(work)

    def map(self) -> Grid:
        """A copy of the map as it stands."""
        grid = ffi.new("fv_grid **")
        with self._alone_at_risk() as slam:
            call(lib.fv_slam_map, slam, grid)
            return grid_from_c(grid[0])

    def path(self) -> NDArray[np.float64]:
        """The best estimate so far: a row of (time, x, y, yaw) for each scan."""
        with self._alone() as slam:
            poses = [lib.fv_slam_scan_pose(slam, i) for i in range(lib.fv_slam_scan_count(slam))]
        return np.array([(at.time, *pose_from_c(at.pose)) for at in poses]).reshape(-1, 4)


class Localiser(Handle):
    """Follows a robot in a saved map.

    `start` is a guess of the first pose, good to about a metre and 30 degrees. Without it the robot
    may be anywhere.
    """

    def __init__(self, map: Grid, start: PoseLike | None = None) -> None:
        guess = ffi.NULL if start is None else ffi.new("fv_pose2 *", pose_to_c(start))
        functions = (lib.fv_localiser_create, lib.fv_localiser_destroy)
        super().__init__(create("fv_localiser", *functions, grid_to_c(map), guess))

    def add_scan(self, scan: Scan, odometry: PoseLike) -> Pose:
        """Takes the next scan, with the odometry at its time. Gives the likeliest pose."""
        with self._alone_at_risk() as localiser:
            call(lib.fv_localiser_add_scan, localiser, scan_to_c(scan), pose_to_c(odometry))
            return pose_from_c(lib.fv_localiser_pose(localiser))

    @property
    def is_sure(self) -> bool:
        """Whether that pose fits the scans and has no rival."""
        with self._alone() as localiser:
            return bool(lib.fv_localiser_is_sure(localiser))


@dataclass(frozen=True)
class Mapped:
    """What `map_log` made."""

    map: Grid
    scans: int
    pose: Pose
    """The robot at the last scan."""
    trajectory: Path
    """A pose for each scan, in the TUM format."""
    drawing: Path


def map_log(
    log: AnyPath,
    output: AnyPath,
    *,
    method: Method = "default",
    seed: int = 0,
    settings: Settings | None = None,
) -> Mapped:
    """Runs `fovea map` on a CARMEN log or a ROS 2 bag. `output` is the map's YAML file.

    After Ctrl-C, what was mapped so far is still written.
    """
    job = Job(Options(method=method, seed=seed, settings=settings))
    request = ffi.new("fv_map_request *", {"input": job.path(log), "output": job.path(output)})
    line = job.run(lib.fv_job_map, request, here=True)[-1]
    files = (Path(line["trajectory"]), Path(line["drawing"]))
    return Mapped(Grid.load(output), line["scans"], Pose(*line["pose"]), *files)
