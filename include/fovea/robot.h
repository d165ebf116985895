/* A mobile robot: a round base that turns on the spot, a planar laser, cameras and a clock.
 * Navigation and search know a robot by this table alone. The simulator fills one in, and so can
 * a driver of your own.
 *
 *     fv_robot_state state;
 *     while (robot->sense(robot->self, &state, &err) == FV_OK && !state.bumper)
 *         robot->drive(robot->self, (fv_velocity){.forward = 0.2f}, &err);
 *     robot->drive(robot->self, (fv_velocity){0}, &err);
 *
 * Units are metres, radians and seconds. The base frame has its origin on the floor under the
 * robot's centre, with x forward, y left and z up. A robot is for one thread at a time. */
#pragma once

#include <fovea/image.h>
#include <fovea/mapping.h>

typedef struct {
    float x, y, z;
} fv_point3;

/** A frame inside another: its origin, and the unit vectors along its own axes. */
typedef struct {
    fv_point3 origin, x, y, z;
} fv_pose3;

typedef struct {
    float forward; /**< Metres a second. */
    float turn;    /**< Radians a second, counter-clockwise. */
} fv_velocity;

typedef struct {
    float pan;  /**< From straight ahead, to the left. */
    float tilt; /**< From level, upward. */
    float zoom; /**< The zoom camera's magnification, from 1. */
} fv_head;

typedef enum {
    FV_CAMERA_MAIN,  /**< Colour: the left of a stereo pair, or a plain robot's only camera. */
    FV_CAMERA_RIGHT, /**< Colour: the right of the pair, rectified with the main camera. */
    FV_CAMERA_ZOOM,  /**< Colour: the foveal camera, beside the pair on the head. */
    FV_CAMERA_DEPTH, /**< Depth, pixel for pixel with the main camera. */
    FV_CAMERA_FLOOR, /**< Depth, fixed to the base, looking down at the way ahead. */
    FV_CAMERA_COUNT
} fv_camera;

/** What does not change while a robot runs. */
typedef struct {
    float radius, height;  /**< Of the upright cylinder that holds the whole robot. */
    float step_height;     /**< The base rolls over anything lower. */
    fv_velocity max_speed; /**< Both are above 0. */
    fv_velocity max_acceleration;
    bool has_camera[FV_CAMERA_COUNT];
    bool has_head;
    fv_head head_min, head_max;
} fv_robot_body;

/** Everything that a robot reports once in each cycle. */
typedef struct {
    double time;          /**< By the robot's clock. */
    fv_scan scan;         /**< Its ranges hold until the next call to `sense`. */
    fv_pose2 odometry;    /**< At the time of the scan. It is smooth, and it drifts. */
    fv_velocity velocity; /**< As measured, which lags the command. */
    fv_head head;
    bool head_moving;
    bool bumper;           /**< Something presses on the base. */
    bool cliff;            /**< There is no floor under a part of its rim. */
    float contact_bearing; /**< Where on the rim, if either is set. */
} fv_robot_state;

/** One picture from a pinhole camera. Its pixels hold until that camera's next `capture`. */
typedef struct {
    int width, height;
    fv_image colour;    /**< All zeros from a depth camera. */
    const float *depth; /**< Along the optical axis, row by row; 0 where there is no reading. NULL
                             from a colour camera. */
    float focal;        /**< In pixels. */
    float centre_x, centre_y; /**< The optical axis, in pixels from the top left corner. */
    /** The camera in the base frame, with x right, y down and z ahead. It is what the robot
     *  believes: a head may be mounted a little off. */
    fv_pose3 mount;
    double time;
    fv_pose2 odometry; /**< At that time. */
} fv_shot;

/** Where another program, such as AMCL or slam_toolbox, has the robot. */
typedef struct {
    fv_pose2 pose;        /**< In the map frame, at the time of the latest scan. */
    const fv_grid *map;   /**< Never NULL. It holds until the next call to `locate`. */
    uint64_t map_version; /**< Differs from the last call's whenever the map does. */
} fv_fix;

typedef struct {
    void *self; /**< The first argument of each call. */
    fv_robot_body body;

    /** Waits for the next scan. This alone moves a simulator's clock. Fails, rather than waits
     *  for ever, if the laser has gone silent. */
    fv_status (*sense)(void *self, fv_robot_state *state, fv_error *err);

    /** The base holds this command, within its limits, until it gets another. */
    fv_status (*drive)(void *self, fv_velocity velocity, fv_error *err);

    /** Starts the head toward `target`, within its limits. FV_ERR_UNSUPPORTED without a head. */
    fv_status (*aim)(void *self, fv_head target, fv_error *err);

    /** The newest picture. `shrink` is 1 for the full size; with n, a picture with an nth of the
     *  width and height will do. FV_ERR_UNSUPPORTED if the robot has no such camera. */
    fv_status (*capture)(void *self, fv_camera camera, int shrink, fv_shot *shot, fv_error *err);

    /* The rest is optional: leave it zero. */

    /** The clock waits for the caller, so the robot goes nowhere between two calls to `sense`. */
    bool lockstep;

    /** With this, a pilot runs no SLAM of its own. It is called after each `sense`. Fails, rather
     *  than waits for ever, if there is no map or no pose. */
    fv_status (*locate)(void *self, fv_fix *fix, fv_error *err);

    /** Hands a goal in the map frame to another navigator, such as Nav2, in place of any earlier
     *  one, and returns at once. NULL cancels. A pilot does not call `drive` in between: it watches
     *  the pose, and cancels on arrival or when it has waited too long. */
    fv_status (*navigate)(void *self, const fv_pose2 *goal, fv_error *err);
} fv_robot;
