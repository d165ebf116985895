/* Velocity commands to a base. A thread repeats the last one, and zeroes it when its leave to move
 * runs out, whatever the caller is doing. Nothing is sent before the first command. */
#pragma once

#include "robot/ros2/base/robot_clock.h"
#include "robot/ros2/base/robot_file.h"

/** How long fresh news gives leave to move. It is over the 0.2 s between a TurtleBot 3's scans, and
 *  leaves time for a stop to be sent within 0.3 s. */
#define FV_STALE_SECONDS 0.28

/** What `fovea guard` reads, as Twist; and where it says that it lives, as Empty. */
#define FV_GUARD_INPUT "fovea/cmd_vel"
#define FV_GUARD_PULSE "fovea/guard"
#define FV_REPEAT_SECONDS 0.05

typedef struct fv_wheels fv_wheels;

/** With `through_guard`, motion goes by way of a guard from the moment that one is heard, and only
 *  while it is. Stops go both ways. */
fv_status fv_wheels_open(fv_dds_node *node, const fv_robot_setup *setup, bool through_guard,
                         fv_wheels **wheels, fv_error *err);
/** Stops the base if it was driven, and waits a moment for that to arrive. Accepts NULL. */
void fv_wheels_close(fv_wheels *wheels);

/** Whether a command would reach the base. `why` may be NULL. */
bool fv_wheels_are_ready(fv_wheels *wheels, fv_error *why);
bool fv_wheels_are_guarded(fv_wheels *wheels);

/** Gives leave to move until that fv_steady_time, and the clock to stamp commands by. */
void fv_wheels_allow(fv_wheels *wheels, double until, fv_robot_clock clock);

/** Without leave, it is a stop. */
void fv_wheels_drive(fv_wheels *wheels, fv_velocity velocity);
/** Stops the base, if it is being moved. */
void fv_wheels_halt(fv_wheels *wheels);
/** Halts, and falls silent until the next command, so that another node can drive. */
void fv_wheels_release(fv_wheels *wheels);

/** How often leave has run out while the base was moving. */
size_t fv_wheels_timeouts(fv_wheels *wheels);
