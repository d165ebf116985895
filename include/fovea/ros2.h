/* A robot on a ROS 2 network, and the verbs that run as nodes. No ROS install is needed.
 * docs/ros2-reference.md lists the topics and the keys of a robot file.
 *
 *     fv_ros2 *ros;
 *     fv_ros2_open(&(fv_ros2_options){.file = "robot.yaml"}, &ros, &err);
 *     explore_with(fv_ros2_robot(ros));
 *     fv_ros2_close(ros);
 *
 * These calls obey ROS_DOMAIN_ID and ROS's other variables. In a build with FOVEA_ROS2 off they
 * give FV_ERR_UNSUPPORTED. */
#pragma once

#include <fovea/search_job.h>

typedef struct fv_ros2 fv_ros2;

/** The callbacks may be NULL. They are called from within the calls on the robot. */
typedef struct {
    const char *file; /**< A robot file; with NULL, all is found on the network. */
    /** Hears what was found, and what is being waited for. */
    void (*on_message)(void *user, fv_severity severity, const char *text);
    /** Return true to hold the base still, and to make a long wait for the network fail. */
    bool (*should_stop)(void *user);
    void *user;
} fv_ros2_options;

/** Finds the robot and waits for its laser, its odometry and its base. It sends no command.
 *  FV_ERR_FORMAT, with the line, if the file is wrong; FV_ERR_IO, with the topic and the cause, if
 *  a part does not answer. */
FV_API fv_status fv_ros2_open(const fv_ros2_options *options, fv_ros2 **ros, fv_error *err);
/** Stops the base, if it was driven. Accepts NULL. */
FV_API void fv_ros2_close(fv_ros2 *ros);

/** It lives as long as `ros`. The base moves only while fresh scans are sensed: 0.28 s after the
 *  last of them arrived, a thread of the robot's own stops it until the next `drive`. Over a cut
 *  link, `sense` and `capture` wait for up to a minute. */
FV_API const fv_robot *fv_ros2_robot(const fv_ros2 *ros);

/* ---- Jobs. Each runs until it is told to stop. See jobs.h. ---- */

/** Relays Fovea's velocity to the base, and zeroes it when it stops coming. `file` is a robot file,
 *  or NULL. */
FV_API fv_status fv_job_guard(const fv_job *job, const char *file, fv_error *err);

typedef struct {
    const char *world;
    const char *space; /**< The ROS namespace, or NULL. */
    double speed;      /**< Simulated seconds to each real one, from 0.1 to 10. Default 1. */
    double time_limit; /**< In simulated seconds. Default none. */
    bool stamped;      /**< The base takes TwistStamped, not Twist. */
} fv_sim_run_request;

/** The simulated robot as a node. Its last result tells the truth of the run. */
FV_API fv_status fv_job_sim_run(const fv_job *job, const fv_sim_run_request *request,
                                fv_error *err);

/** Waits for other nodes to ask for searches and lessons. `pattern` says how each search is run:
 *  its robot is a ROS 2 address, and it has no names. */
FV_API fv_status fv_job_search_node(const fv_job *job, const fv_search_request *pattern,
                                    fv_error *err);
