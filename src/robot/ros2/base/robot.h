/* The inside of a ROS 2 robot. */
#pragma once

#include "robot/ros2/base/broadcast.h"
#include "robot/ros2/base/cameras.h"
#include "robot/ros2/base/contacts.h"
#include "robot/ros2/base/laser.h"
#include "robot/ros2/base/neck.h"
#include "robot/ros2/base/outside.h"
#include "robot/ros2/base/wheels.h"

struct fv_ros2 {
    fv_robot robot;
    fv_waiter waiter;
    fv_robot_setup setup;
    fv_whereabouts where;
    fv_laser laser;
    fv_contacts contacts;
    fv_neck neck;
    fv_cameras cameras;
    fv_outside outside;
    fv_broadcast broadcast;
    fv_wheels *wheels;
    fv_robot_state state; /**< From the last scan. */
};

/** Call a few times a second between runs. It leaves the base to others once that is seen to
 *  stand, spares the link the cameras' pictures, and keeps the last run's frames alive. */
void fv_ros2_rest(fv_ros2 *ros);
