/* Scan matching with no good start: tries every pose in a window (Olson, ICRA 2009). */
#pragma once

#include "mapping/align.h"

typedef struct {
    fv_pose2 centre;
    double half_width, half_height, half_turn;
} fv_pose_window;

/** Poses of `cloud` in the window at which it lies best on `map`, best first and well apart. Each
 *  is good enough to start fv_align. `*count` is the room in `poses`, and becomes the number found.
 */
fv_status fv_correlate(const fv_cloud *map, const fv_cloud *cloud, fv_pose_window window,
                       fv_pose2 *poses, size_t *count, fv_error *err);
