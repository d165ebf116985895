/* LaserScans in the order that they came, each held until tf says where the robot was. */
#pragma once

#include "rosmsg/tf.h"

enum { FV_MOST_WAITING_SCANS = 128 };

typedef struct {
    fv_scan scan;
    fv_pose2 odometry;
    const char *odometry_frame; /**< It belongs to the tf tree. */
    bool mount_guessed;         /**< tf does not place the laser, so it is taken to be the base. */
} fv_placed_scan;

typedef struct {
    fv_msg_laser_scan *message;
    fv_placed_scan placed; /* The best so far, if it has a frame. */
    bool after_jump;
    size_t tf_jumps; /* When the scan before it came. */
} fv_waiting_scan;

/** Start from all zeros. */
typedef struct {
    size_t unplaced; /**< Scans that were dropped for want of odometry near their time. */
    bool lacks_base; /**< For the last of those, there was no odometry at all. */

    fv_waiting_scan waiting[FV_MOST_WAITING_SCANS];
    size_t count, tf_jumps;
    fv_msg_laser_scan *lent;
    double last_time;
    bool guessing;
} fv_scans;

/** Takes over the decoded `message`, even if it fails. FV_ERR_FORMAT if it makes no sense. Call
 *  fv_scans_next until it is false before adding another. */
fv_status fv_scans_add(fv_scans *scans, const fv_tf *tf, fv_msg_laser_scan *message, fv_error *err);

/** The oldest scan, once tf has caught up with it or it has waited too long. With `last_call`,
 *  nothing more is waited for. Its ranges hold until the next call. */
bool fv_scans_next(fv_scans *scans, const fv_tf *tf, bool last_call, fv_placed_scan *placed);

void fv_scans_free(fv_scans *scans);
