/* What a run on a ROS 2 robot tells the network. Each topic is advertised when it is first used. */
#pragma once

#include "robot/ros2/publish_found.h"
#include "robot/ros2/publish_map.h"

#include <fovea/ros2.h>

/** Start from all zeros. */
typedef struct {
    fv_map_topics map;
    fv_found_topics found;
    double map_told;                                    /**< By fv_steady_time. */
    double look_told, photos_told[FV_SEARCH_MAX_NAMES]; /**< The times of the pictures. */
    fv_pose2 pose, odometry;                            /**< The last that were told. */
    fv_ros_object *objects; /**< Those last told, and after them their names, in one block. */
    size_t object_count;
} fv_broadcast;

/** Call after each cycle: map -> odom, and each second the map and the path. Only the
 *  path if the map is another node's. */
fv_status fv_broadcast_pilot(fv_ros2 *ros, fv_pilot *pilot, fv_error *err);

/** The objects that are found, and the pictures that are new. */
fv_status fv_broadcast_search(fv_ros2 *ros, const fv_search_view *view, fv_error *err);

/** Between runs: tells map -> odom and the found objects again, so that tf keeps them. */
fv_status fv_broadcast_again(fv_ros2 *ros, fv_error *err);
