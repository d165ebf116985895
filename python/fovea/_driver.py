"""A Robot as the table of functions that the library drives."""

import numpy as np

from ._calls import CData, Listener, callback
from ._errors import ArgumentError
from ._geometry import pose_from_c, pose_to_c
from ._handles import own
from ._mapping import Grid, grid_to_c, scan_to_c
from ._native import ffi, lib
from ._pictures import to_colour_photo
from ._robot import Body, Camera, Head, LocatedRobot, NavigatingRobot, Robot, Velocity

DEPTH_CAMERAS = (Camera.DEPTH, Camera.FLOOR)


class Driver(Listener):
    """Holds what the robot last gave, for as long as robot.h says that it must last."""

    def __init__(self, robot: Robot, job: Listener) -> None:
        super().__init__()
        self.robot, self.job = robot, job
        self.scan: CData = None
        self.pixels: dict[Camera, object] = {}
        self.map: Grid | None = None
        self.grid: CData = None
        self.map_version = 0

    def fail(self, exception: BaseException, summary: str) -> None:
        self.job.fail(exception, summary)


def _body_to_c(body: Body) -> dict[str, object]:
    same = ("radius", "height", "step_height", "max_speed", "max_acceleration")
    fields = {name: getattr(body, name) for name in same}
    fields["has_camera"] = [camera in body.cameras for camera in sorted(Camera)]
    if body.head:
        fields |= {"has_head": True, "head_min": body.head[0], "head_max": body.head[1]}
    return fields


def robot_to_c(robot: Robot, job: Listener) -> CData:
    """An fv_robot, whose exceptions go to the job."""
    if not isinstance(robot, Robot):
        raise TypeError(f"a robot is an address or a fovea.Robot, not {type(robot).__name__}")
    user = ffi.new_handle(Driver(robot, job))
    table = ffi.new("fv_robot *", {"self": user, "body": _body_to_c(robot.body)})
    table.sense, table.drive, table.aim, table.capture = lib.sense, lib.drive, lib.aim, lib.capture
    table.lockstep = robot.lockstep
    if isinstance(robot, LocatedRobot):
        table.locate = lib.locate
    if isinstance(robot, NavigatingRobot):
        table.navigate = lib.navigate
    return own(table, keep=user)


@callback(on_exception=lib.FV_ERR_IO)
def sense(user: CData, sensed: CData, err: CData) -> object:
    driver: Driver = ffi.from_handle(user)
    state = driver.robot.sense()
    driver.scan = scan_to_c(state.scan)
    sensed[0] = {
        "time": state.scan.time,
        "scan": driver.scan[0],
        "odometry": pose_to_c(state.odometry),
        "contact_bearing": state.contact_bearing,
        "velocity": tuple(state.velocity),
        "head": tuple(state.head),
        **{flag: bool(getattr(state, flag)) for flag in ("head_moving", "bumper", "cliff")},
    }
    return lib.FV_OK


@callback(on_exception=lib.FV_ERR_IO)
def drive(user: CData, velocity: CData, err: CData) -> object:
    ffi.from_handle(user).robot.drive(Velocity(velocity.forward, velocity.turn))
    return lib.FV_OK


@callback(on_exception=lib.FV_ERR_IO)
def aim(user: CData, target: CData, err: CData) -> object:
    ffi.from_handle(user).robot.aim(Head(target.pan, target.tilt, target.zoom))
    return lib.FV_OK


@callback(on_exception=lib.FV_ERR_IO)
def capture(user: CData, number: int, shrink: int, taken: CData, err: CData) -> object:
    driver: Driver = ffi.from_handle(user)
    camera = Camera(number)
    shot = driver.robot.capture(camera, shrink)
    made = ffi.new("fv_shot *", {"focal": shot.focal, "time": shot.time, "mount": shot.mount})
    # The pixels are copied, since a camera may write its next frame over them.
    if camera in DEPTH_CAMERAS:
        depth = np.asarray(shot.picture)
        if depth.ndim != 2 or depth.dtype.kind != "f":
            raise ArgumentError(
                f"depth is rows of floats in metres, not {depth.shape} {depth.dtype}"
            )
        metres = np.nan_to_num(depth.astype(np.float32, order="C"), copy=False, posinf=0, neginf=0)
        driver.pixels[camera] = made.depth = ffi.from_buffer("float[]", metres)
        made.height, made.width = depth.shape
    else:
        driver.pixels[camera] = photo = to_colour_photo(shot.picture)
        made.colour, made.width, made.height = photo.picture, photo.full_width, photo.full_height
    middle = (made.width / 2, made.height / 2)
    made.centre_x, made.centre_y = middle if shot.centre is None else shot.centre
    made.odometry = pose_to_c(shot.odometry)
    taken[0] = made[0]
    return lib.FV_OK


@callback(on_exception=lib.FV_ERR_IO)
def locate(user: CData, fix: CData, err: CData) -> object:
    driver = ffi.from_handle(user)
    pose, grid = driver.robot.locate()
    if grid is not driver.map:
        driver.map, driver.grid = grid, grid_to_c(grid)
        driver.map_version += 1
    fix.pose, fix.map, fix.map_version = pose_to_c(pose), driver.grid, driver.map_version
    return lib.FV_OK


@callback(on_exception=lib.FV_ERR_IO)
def navigate(user: CData, goal: CData, err: CData) -> object:
    ffi.from_handle(user).robot.navigate(pose_from_c(goal) if goal else None)
    return lib.FV_OK
