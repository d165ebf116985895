/* A pan-tilt head, read by JointState and moved by JointTrajectory. */
#pragma once

#include "robot/ros2/base/robot_file.h"

typedef struct {
    const fv_robot_setup *setup;
    fv_dds_reader *states;
    fv_dds_writer *commands;
    double position[FV_HEAD_JOINTS], target[FV_HEAD_JOINTS];
    double heard[FV_HEAD_JOINTS]; /**< When each joint was last reported, by fv_steady_time. */
    bool turning[FV_HEAD_JOINTS]; /**< Its last two reports differ. */
    bool under_way;
    double due; /**< By the robot's clock. */
} fv_neck;

/** Borrows `setup`. */
fv_status fv_neck_open(fv_dds_node *node, const fv_robot_setup *setup, fv_neck *neck,
                       fv_error *err);

/** Takes in what has come, and says whether the head reports and listens. `why` may be NULL. */
bool fv_neck_listen(fv_neck *neck, double pace, fv_error *why);

/** `now` is by the robot's clock. */
fv_status fv_neck_aim(fv_neck *neck, fv_head target, double now, fv_error *err);
void fv_neck_report(fv_neck *neck, double now, fv_robot_state *state);
