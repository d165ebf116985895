/* Finding a robot on the network, and what the robot file leaves unsaid. */
#pragma once

#include "robot/ros2/base/robot_file.h"
#include "robot/ros2/base/waiting.h"

/** Joins the network as `name`, which sets waiter->node, and waits for the robot's base to show.
 *  Close the node even if this fails. With `whole`, it waits for the laser and the cameras too, and
 *  fails if they do not come. Otherwise it waits until it is told to stop, and unless the file has
 *  a namespace, takes only the robot that this computer is part of.
 *
 *  Each of these overrides the one before: the defaults, what is known of the model, the robot's
 *  own description, and the caller's file. `model` gets a name for the user. */
fv_status fv_survey(fv_waiter *waiter, const char *name, bool whole, fv_robot_setup *setup,
                    const char **model, fv_error *err);
