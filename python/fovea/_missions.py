"""Sending a robot to explore a building, or to look for objects in it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from ._calls import AnyPath, CData, Method
from ._driver import robot_to_c
from ._errors import ArgumentError
from ._geometry import Point, Pose, PoseLike, pose_to_c
from ._jobs import Job, Line, Options, Settings
from ._mapping import Grid
from ._native import ffi, lib
from ._robot import NavigatingRobot, Robot, Velocity
from ._signals import stopping_before_the_end


@dataclass(frozen=True)
class Site:
    """Where a robot may drive, and on what map."""

    map: AnyPath | None = None
    """A ROS map's YAML file, or an earlier run's folder, whose sightings a search tries first."""
    start: PoseLike | None = None
    """A guess of where the robot stands in that map."""
    area: Iterable[Sequence[float]] = ()
    """The corners (x, y) of a polygon that the robot stays in."""
    keep_out: AnyPath | None = None
    """A ROS map whose occupied cells the robot stays off."""

    def __post_init__(self) -> None:
        # An iterator would be empty for a second run, and that means no limit.
        object.__setattr__(self, "area", tuple(tuple(corner) for corner in self.area))


@dataclass(frozen=True)
class Event:
    """Something that happened on the way. A field that does not apply is None."""

    event: Literal["phase", "look", "found", "progress", "collected"]
    time: float | None
    """Seconds since the start, by the robot's clock."""
    phase: str | None
    object: str | None
    position: tuple[float, ...] | None
    """Of the thing (x, y, z); for "progress", of the robot (x, y)."""
    score: float | None
    text: str
    """As the command says it. It may be empty."""


Listen: TypeAlias = Callable[[Event], object]


@dataclass(frozen=True)
class Sighting:
    """Where an object is, in metres in the map frame."""

    position: Point
    score: float
    photo: Path | None


@dataclass(frozen=True)
class Searched:
    """How a search ended."""

    reason: Literal["all_found", "exhausted", "time_limit", "stopped"]
    found: Mapping[str, Sighting]
    missing: tuple[str, ...]
    guesses: Mapping[str, Sighting]
    """For missing objects: the likeliest place, which is not verified."""
    time: float
    distance: float
    covered: float
    """The share of the floor that the camera has seen."""
    collisions: int
    home: bool
    """It was asked to return, and did."""
    approached: bool
    """Likewise."""
    page: Path | None
    """The report, if there was an output folder."""


@dataclass(frozen=True)
class Explored:
    """How an exploration ended."""

    reason: str
    map: Grid
    time: float
    distance: float
    area: float
    """Square metres of free floor."""
    home: bool
    """It was asked to return, and did."""


class Stop(Exception):
    """Raise this in `on_event` to stop the robot, and get the result so far."""


def _site_to_c(job: Job, site: Site) -> dict[str, object]:
    corners, count = job.array("fv_point2", list(site.area))
    return {
        "map": job.path(site.map),
        "has_start": site.start is not None,
        "start": Pose() if site.start is None else pose_to_c(site.start),
        "area": corners if count else ffi.NULL,
        "area_corners": count,
        "keep_out": job.path(site.keep_out),
    }


def _event(line: Line, text: str) -> Event:
    position = tuple(line["position"]) if line.get("position") else None
    about = (line.get("time"), line.get("phase"), line.get("object"))
    return Event(line["event"], *about, position, line.get("score"), text)


def _halt(robot: Robot | str) -> None:
    """A signal's exception may have cut short the library's own orders to stop."""
    if isinstance(robot, NavigatingRobot):
        with suppress(Exception):
            robot.navigate(None)
    if isinstance(robot, Robot):
        with suppress(Exception):
            robot.drive(Velocity())


def _send(
    job: Job,
    verb: CData,
    request: CData,
    robot: Robot | str,
    site: Site | None,
    listen: Listen | None,
) -> Line:
    """Runs a verb whose request has a robot and a site, and gives its last word."""

    def on_line(line: Line) -> None:
        if listen and line.get("event", "done") != "done":
            try:
                listen(_event(line, job.texts[-1]))
            except Stop:
                job.stop()

    job.on_line = on_line
    request.site = _site_to_c(job, site or Site())
    if isinstance(robot, str):
        request.robot = job.text(robot)
    else:
        request.driver = job.keep(robot_to_c(robot, job))
    with stopping_before_the_end(job.stop):
        try:
            return job.run(verb, request, here=True)[-1]
        except (KeyboardInterrupt, SystemExit):
            _halt(robot)
            raise


def _path(text: str | None) -> Path | None:
    return Path(text) if text else None


def _sightings(lines: list[Line]) -> dict[str, Sighting]:
    return {
        line["object"]: Sighting(Point(*line["position"]), line["score"], _path(line.get("photo")))
        for line in lines
    }


def search(
    job: Job, request: CData, robot: Robot | str, site: Site | None, listen: Listen | None
) -> Searched:
    # The model may have to be downloaded, and Ctrl-C should be heard meanwhile.
    job.run(lib.fv_job_recognition_options, ffi.new("fv_recognition_options *"))
    done = _send(job, lib.fv_job_search, request, robot, site, listen)
    return Searched(
        found=_sightings(done["found"]),
        missing=tuple(done["missing"]),
        guesses=_sightings(done["guesses"]),
        home=done.get("home", False),
        approached=done.get("approached", False),
        page=_path(done.get("page")),
        **{name: done[name] for name in ("reason", "time", "distance", "covered", "collisions")},
    )


def explore(
    robot: Robot | str,
    output: AnyPath,
    *,
    time_limit: float | None = None,
    return_home: bool = False,
    site: Site | None = None,
    on_event: Listen | None = None,
    method: Method = "default",
    seed: int = 0,
    settings: Settings | None = None,
) -> Explored:
    """Drives a robot through a building, and writes its map and path into the folder `output`.

    The arguments are as for `Memory.search`.
    """
    job = Job(Options(method=method, seed=seed, settings=settings))
    request = ffi.new("fv_explore_request *", {"output": job.path(output)})
    request.time_limit, request.return_home = limit_to_c(time_limit), return_home
    done = _send(job, lib.fv_job_explore, request, robot, site, on_event)
    return Explored(
        map=Grid.load(Path(output, "map.yaml")),
        home=done.get("home", False),
        **{name: done[name] for name in ("reason", "time", "distance", "area")},
    )


def limit_to_c(seconds: float | None) -> float:
    """The library takes 0 for its default, and a robot that was given no time must not set off."""
    if seconds is not None and not seconds > 0:
        raise ArgumentError(f"time_limit must be above 0, not {seconds}")
    return seconds or 0
