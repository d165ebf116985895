#include "rosmsg/scans.h"

#include "mapping/scan.h"
#include "rosmsg/scan.h"

#include <string.h>

/* A scan waits until the newest is this much later. Odometry as near as the slack will then do. */
static const double PATIENCE_SECONDS = 2, SLACK_SECONDS = 1;

fv_status fv_scans_add(fv_scans *scans, const fv_tf *tf, fv_msg_laser_scan *message,
                       fv_error *err) {
    fv_scan scan;
    fv_status status = fv_scan_from_msg(message, FV_TRANSFORM_IDENTITY, &scan, err);
    if (status != FV_OK) {
        fv_free(message);
        return status;
    }
    scans->waiting[scans->count++] =
        (fv_waiting_scan){message, .after_jump = scan.time < scans->last_time - FV_CLOCK_JUMP,
                          .tf_jumps = scans->tf_jumps};
    scans->last_time = scan.time;
    scans->tf_jumps = fv_tf_jumps(tf);
    return FV_OK;
}

/* Improves on the scan's place if it can. True once waiting would bring nothing better. */
static bool place(const fv_scans *scans, const fv_tf *tf, fv_waiting_scan *scan) {
    const char *laser = scan->message->header.frame_id, *base = fv_tf_base(tf, laser);
    double time = fv_msg_seconds(scan->message->header.stamp);
    fv_msg_transform mount = FV_TRANSFORM_IDENTITY, odometry;
    bool guessed = !base;
    if (base)
        fv_tf_find(tf, base, laser, time, &mount);
    else
        base = fv_tf_base(tf, NULL);
    const char *frame = base ? fv_tf_parent(tf, base) : NULL;
    if (!frame || !fv_tf_find_near(tf, frame, base, time, SLACK_SECONDS, &odometry)) return false;
    fv_placed_scan placed = {.odometry = fv_transform_to_pose2(odometry), frame, guessed};
    if (fv_scan_from_msg(scan->message, mount, &placed.scan, NULL) != FV_OK) return false;
    scan->placed = placed;
    /* Until tf's clock has jumped too, it holds the poses of the time before. */
    if (scan->after_jump && fv_tf_jumps(tf) == scan->tf_jumps) return false;
    return (!guessed || scans->guessing) &&
           fv_tf_find(tf, frame, base, time, &odometry) != FV_TF_NOT_YET;
}

bool fv_scans_next(fv_scans *scans, const fv_tf *tf, bool last_call, fv_placed_scan *placed) {
    while (scans->count) {
        fv_waiting_scan *oldest = scans->waiting;
        double waited = fabs(scans->last_time - fv_msg_seconds(oldest->message->header.stamp));
        if (!place(scans, tf, oldest) && !last_call && waited < PATIENCE_SECONDS &&
            scans->count < FV_MOST_WAITING_SCANS)
            return false;
        *placed = oldest->placed;
        fv_free(scans->lent);
        scans->lent = oldest->message;
        memmove(oldest, oldest + 1, --scans->count * sizeof *oldest);
        scans->guessing = placed->mount_guessed;
        if (placed->odometry_frame) return true;
        scans->unplaced++;
        scans->lacks_base = !fv_tf_base(tf, NULL);
    }
    return false;
}

void fv_scans_free(fv_scans *scans) {
    while (scans->count) fv_free(scans->waiting[--scans->count].message);
    fv_free(scans->lent);
    scans->lent = NULL;
}
