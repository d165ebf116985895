/* A robot's cameras behind fv_robot.capture: pinhole shots, with depth that fits the main one. */
#pragma once

#include "robot/ros2/base/eye.h"

typedef struct {
    fv_eye eyes[FV_CAMERA_COUNT];
    fv_image colours[FV_CAMERA_COUNT];
    fv_plane depths[FV_CAMERA_COUNT];
    fv_exposure main;         /**< The last main shot's geometry at full size; it has no pixels. */
    bool main_is_new;         /**< It was taken since the last scan. */
    fv_pose3 main_from_depth; /**< The main camera in the depth camera's frame, once `paired`. */
    bool paired;
    double now;         /**< The time of the last scan. */
    double still_since; /**< When the base and the head came to rest; INFINITY while they move. */
} fv_cameras;

/** Borrows all three. Nothing is subscribed to until it is captured. */
void fv_cameras_open(fv_cameras *cameras, const fv_robot_setup *setup, const fv_waiter *waiter,
                     fv_whereabouts *where);
void fv_cameras_free(fv_cameras *cameras);

/** Call after each scan. */
void fv_cameras_follow(fv_cameras *cameras, const fv_robot_state *state,
                       const fv_whereabouts *where);

/** A robot at rest waits for a picture that was taken at rest. */
fv_status fv_cameras_capture(fv_cameras *cameras, fv_camera camera, int shrink, fv_shot *shot,
                             fv_error *err);
