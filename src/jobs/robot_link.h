/* Reaching the robot that a job names with --robot. */
#pragma once

#include <fovea/ros2.h>

/** Start from all zeros. */
typedef struct {
    const fv_robot *robot;
    fv_sim *sim;   /**< NULL unless the robot is simulated in this process. */
    fv_ros2 *ros;  /**< NULL unless it is on a ROS 2 network. */
    bool borrowed; /**< Closing it leaves the robot open. */
} fv_robot_link;

/** Opens `address`, which is "sim:WORLD.yaml" or "ros2[:ROBOT.yaml]"; or if that is NULL, takes the
 *  caller's `driver`. The job hears its warnings, and must outlive the link. */
fv_status fv_job_reach_robot(const fv_job *job, const char *address, const fv_robot *driver,
                             fv_robot_link *link, fv_error *err);
void fv_robot_link_close(fv_robot_link *link);

/** False unless the address is a ROS 2 robot's. Then `file` is its robot file, or NULL. */
bool fv_robot_address_is_ros2(const char *address, const char **file);
/** Options with which the job hears the robot's messages, and can end its waits. */
fv_ros2_options fv_job_ros2_options(const fv_job *job, const char *file);

/** Call after each cycle. A ROS 2 network is told the pose, and now and then the map and the path.
 *  What cannot be told is no reason to stop the robot. */
void fv_robot_link_show_pilot(fv_robot_link *link, fv_pilot *pilot);
/** Likewise, what a search has found. */
void fv_robot_link_show_search(fv_robot_link *link, const fv_search_view *view);

/** What only a simulator knows: its count of collisions, and how much of the floor `map` shows. */
fv_status fv_robot_link_judge(const fv_robot_link *link, const fv_grid *map, size_t *collisions,
                              double *mapped, fv_error *err);

#define FV_NO_SIMULATOR "this Fovea was built without the simulator; set FOVEA_SIMULATOR=ON"
