/* What a pilot needs of SLAM beyond mapping.h. */
#pragma once

#include "mapping/prior.h"

fv_status fv_slam_check_options(const fv_slam_options *options, fv_error *err);

/** A call to make before work that takes tens of milliseconds or more. It may be NULL. */
typedef struct {
    void (*call)(void *context);
    void *context;
} fv_forewarning;

static inline void fv_forewarn(fv_forewarning forewarning) {
    if (forewarning.call) forewarning.call(forewarning.context);
}

/** For a robot that is driving. Of scans that come fast, only some are then kept for the map. */
void fv_slam_go_live(fv_slam *slam, fv_forewarning forewarning);

/** Before the first scan. Once fv_slam_seek has found the robot in `map`, all poses are in its
 *  frame, and scans are drawn over it. Borrows `map` and `start`, which may be NULL, for this call.
 */
fv_status fv_slam_use_map(fv_slam *slam, const fv_grid *map, const fv_pose2 *start, fv_error *err);

/** After the first scan. */
fv_status fv_slam_seek(fv_slam *slam, fv_seek effort, fv_fit *fit, fv_error *err);

/** See fv_prior_is_doubted. */
bool fv_slam_doubts_map(const fv_slam *slam);
