/* Another node's map and localisation, and goals for Nav2. */
#pragma once

#include "robot/ros2/base/waiting.h"
#include "robot/ros2/base/whereabouts.h"

typedef struct {
    fv_whereabouts *where;
    fv_dds_reader *maps;
    fv_dds_writer *goals;
    fv_grid map;
    uint64_t version;
    char frame[FV_DDS_NAME];
    fv_pose2 correction; /**< The odometry's frame in the map's. */
    bool has_goal;
} fv_outside;

/** Does nothing unless the setup asks for it. Borrows `where`. Free it even if this fails. */
fv_status fv_outside_open(fv_dds_node *node, const fv_robot_setup *setup, fv_whereabouts *where,
                          fv_outside *outside, fv_error *err);
/** Cancels a goal that is under way. */
void fv_outside_free(fv_outside *outside);

/** An fv_condition: there is a map, tf places the robot in it, and Nav2 listens if it is wanted. */
bool fv_outside_is_ready(void *outside, fv_error *why);

/** As fv_robot.navigate. */
fv_status fv_outside_navigate(fv_outside *outside, const fv_pose2 *goal, fv_error *err);
