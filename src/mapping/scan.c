#include "mapping/scan.h"

#include "base/error.h"
#include "mapping/pose.h"

#define FARTHEST_MOUNT 100.0

fv_status fv_scan_check(const fv_scan *scan, fv_error *err) {
    if (!scan || (scan->count > 0 && !scan->ranges))
        return fv_fail(err, FV_ERR_ARGUMENT, "the scan has no ranges");
    if (scan->count > FV_MAX_BEAMS)
        return fv_fail(err, FV_ERR_ARGUMENT, "the scan has %zu beams; the limit is %d", scan->count,
                       FV_MAX_BEAMS);
    if (!isfinite(scan->time) || !isfinite(scan->angle_min) || !isfinite(scan->angle_step) ||
        !isfinite(scan->time_step) || !fv_pose2_is_finite(scan->mount))
        return fv_fail(err, FV_ERR_ARGUMENT, "the scan's time, angles and mount must be finite");
    if (fv_pose2_distance(scan->mount, (fv_pose2){0}) > FARTHEST_MOUNT)
        return fv_fail(err, FV_ERR_ARGUMENT, "the laser is mounted over %g m from the robot",
                       FARTHEST_MOUNT);
    if (scan->count > 1 && scan->angle_step == 0)
        return fv_fail(err, FV_ERR_ARGUMENT, "the scan's angle_step is 0");
    if (!(scan->range_max > scan->range_min))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "the scan's range_max (%g) must be above its range_min (%g)",
                       (double)scan->range_max, (double)scan->range_min);
    return FV_OK;
}
