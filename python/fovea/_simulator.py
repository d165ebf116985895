"""The simulated robot, and its worlds."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ._calls import AnyPath, CData, call, choose, from_c, path_to_c, warn
from ._errors import UnsupportedError
from ._geometry import Point, Pose, point_from_c, pose_from_c
from ._handles import Handle, create
from ._jobs import Job, Options
from ._mapping import scan_from_c
from ._native import ffi, lib
from ._pictures import copy_out, to_array
from ._robot import Body, Camera, Head, Mount, Robot, Shot, State, Velocity


def _require_simulator() -> None:
    if not hasattr(lib, "fv_sim_open"):
        raise UnsupportedError("this Fovea was built with FOVEA_SIMULATOR off")


@dataclass(frozen=True)
class Placed:
    """An object in a new world."""

    object: str
    position: Point
    sought: bool
    """It has teaching views."""


def make_world(
    folder: AnyPath,
    *,
    seed: int = 0,
    sought: int | None = None,
    walkers: int = 0,
    rig: Literal["foveal", "fixed"] = "foveal",
    plan: AnyPath | None = None,
    meshes: AnyPath | None = None,
) -> list[Placed]:
    """Runs `fovea sim new`: writes world.yaml, and a tree teach/ of the sought objects' views."""
    _require_simulator()
    job = Job(Options(seed=seed))
    request = ffi.new("fv_sim_new_request *", {"walkers": walkers})
    request.output, request.plan, request.meshes = map(job.path, (folder, plan, meshes))
    request.sought = lib.FV_SIM_USUAL_SOUGHT if sought is None else sought
    request.rig = choose("rig", rig, {"foveal": lib.FV_RIG_FOVEAL, "fixed": lib.FV_RIG_FIXED})
    lines = job.run(lib.fv_job_sim_new, request)
    return [Placed(line["object"], Point(*line["position"]), line["sought"]) for line in lines]


@dataclass(frozen=True)
class Truth:
    """What really happened, which the robot itself cannot know."""

    time: float
    pose: Pose
    distance: float
    collisions: int


def _velocity(velocity: CData) -> Velocity:
    return Velocity(velocity.forward, velocity.turn)


def _head(head: CData) -> Head:
    return Head(head.pan, head.tilt, head.zoom)


def _body(body: CData) -> Body:
    return Body(
        radius=body.radius,
        height=body.height,
        max_speed=_velocity(body.max_speed),
        max_acceleration=_velocity(body.max_acceleration),
        cameras=tuple(camera for camera in Camera if body.has_camera[camera]),
        step_height=body.step_height,
        head=(_head(body.head_min), _head(body.head_max)) if body.has_head else None,
    )


class Simulator(Handle, Robot):
    """The robot in a world file. Drive it yourself, search with it, or derive from it."""

    lockstep = True

    def __init__(self, world: AnyPath, *, seed: int = 0) -> None:
        _require_simulator()
        sim = create("fv_sim", lib.fv_sim_open, lib.fv_sim_close, path_to_c(world), seed)
        super().__init__(sim)
        self.body = _body(lib.fv_sim_robot(sim).body)
        if warning := from_c(lib.fv_sim_warning(sim)):
            warn(warning)

    def _ask(self, function: str, *arguments: object) -> None:
        with self._alone() as sim:
            robot = lib.fv_sim_robot(sim)
            call(getattr(robot, function), robot.self, *arguments)

    def sense(self) -> State:
        """Moves the clock on by one cycle."""
        state = ffi.new("fv_robot_state *")
        with self._alone():
            self._ask("sense", state)
            scan = scan_from_c(state.scan)
        motion = (pose_from_c(state.odometry), _velocity(state.velocity), _head(state.head))
        touch = (state.bumper, state.cliff, state.contact_bearing)
        return State(scan, *motion, state.head_moving, *touch)

    def drive(self, velocity: Velocity) -> None:
        self._ask("drive", velocity)

    def aim(self, target: Head) -> None:
        self._ask("aim", target)

    def capture(self, camera: Camera = Camera.MAIN, shrink: int = 1) -> Shot:
        shot = ffi.new("fv_shot *")
        with self._alone():
            self._ask("capture", camera, shrink, shot)
            size = (shot.height, shot.width)
            picture = (
                copy_out(shot.depth, np.float32, *size) if shot.depth else to_array(shot.colour)
            )
        mount = Mount(*(point_from_c(getattr(shot.mount, axis)) for axis in ("origin", *"xyz")))
        centre = (shot.centre_x, shot.centre_y)
        return Shot(picture, shot.focal, mount, shot.time, pose_from_c(shot.odometry), centre)

    @property
    def truth(self) -> Truth:
        """For judging a run."""
        with self._alone() as sim:
            truth = lib.fv_sim_truth(sim)
        return Truth(truth.time, pose_from_c(truth.pose), truth.distance, truth.collisions)
