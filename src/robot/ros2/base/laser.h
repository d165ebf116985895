/* The newest scan that can be placed, and how fresh it is. */
#pragma once

#include "robot/ros2/base/whereabouts.h"

typedef struct {
    fv_dds_reader *reader;
    fv_msg_laser_scan *waiting, *lent;
    double arrival; /**< Of the waiting scan, as if the network had been as quick as it can be. */
    double lead, lead_time;
} fv_laser;

/** Free it even if this fails. */
fv_status fv_laser_open(fv_dds_node *node, const fv_robot_setup *setup, fv_laser *laser,
                        fv_error *err);
void fv_laser_free(fv_laser *laser);

/** Sets the state's time, scan and odometry, and the fv_steady_time at which the scan goes stale.
 *  False, with the reason if `why` is not NULL, if there is no new scan that is fresh. */
bool fv_laser_next(fv_laser *laser, const fv_whereabouts *where, fv_robot_state *state,
                   double *stale, fv_error *why);
