/* Where the base and its parts are, and when: odometry, tf and the robot's clock. */
#pragma once

#include "robot/ros2/base/robot_clock.h"
#include "robot/ros2/base/robot_file.h"
#include "rosmsg/tf.h"

typedef struct {
    fv_dds_reader *odometry, *moving, *fixed;
    fv_sim_clock sim;
    fv_tf *tf;

    /* These come from the last sound odometry. The frames are empty until then. */
    char odometry_frame[FV_DDS_NAME], base_frame[FV_DDS_NAME];
    fv_velocity velocity;
    fv_robot_clock clock;
    bool simulated; /**< The robot goes by /clock. */
} fv_whereabouts;

/** Free it even if this fails. */
fv_status fv_whereabouts_open(fv_dds_node *node, const fv_robot_setup *setup, fv_whereabouts *where,
                              fv_error *err);
void fv_whereabouts_free(fv_whereabouts *where);

/** Takes in what has come. */
void fv_whereabouts_listen(fv_whereabouts *where);

/** The base's odometry at `time`. False, with the reason if `why` is not NULL, unless it is known
 *  from before and after that time, or from within `slack` seconds of it. */
bool fv_whereabouts_at(const fv_whereabouts *where, double time, double slack, fv_pose2 *odometry,
                       fv_error *why);

/** Says how far a sensor's stamp is from the odometry's, and what to do. */
void fv_whereabouts_blame_clocks(const fv_whereabouts *where, double time, fv_error *why);

/** Whether the latest odometry has the base at rest. */
bool fv_whereabouts_is_still(const fv_whereabouts *where);
