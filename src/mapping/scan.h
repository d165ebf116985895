/* What the beams of a laser scan mean, in the robot's frame. */
#pragma once

#include <fovea/mapping.h>

#include <math.h>

/** Stamps step back by less than this many seconds when messages are merely out of order. */
#define FV_CLOCK_JUMP 2.0
/** Odometry that moves so many metres between two scans was reset, or is garbage. */
#define FV_LONGEST_STEP 10.0

typedef enum { FV_BEAM_INVALID, FV_BEAM_HIT, FV_BEAM_NO_RETURN, FV_BEAM_TOO_CLOSE } fv_beam_kind;

static inline fv_beam_kind fv_scan_beam_kind(const fv_scan *scan, size_t beam) {
    float range = scan->ranges[beam];
    if (isinf(range)) return range > 0 ? FV_BEAM_NO_RETURN : FV_BEAM_TOO_CLOSE;
    bool measured = range > 0 && range >= scan->range_min && range <= scan->range_max;
    return measured ? FV_BEAM_HIT : FV_BEAM_INVALID;
}

/** The direction of a beam in the robot's frame, not wrapped. */
static inline double fv_scan_bearing(const fv_scan *scan, size_t beam) {
    double angle = scan->angle_min + (double)beam * scan->angle_step;
    return scan->mount.yaw + (scan->upside_down ? -angle : angle);
}

/** The point at `range` along a beam, in the robot's frame. */
static inline fv_point2 fv_scan_point(const fv_scan *scan, size_t beam, double range) {
    double bearing = fv_scan_bearing(scan, beam);
    return (fv_point2){scan->mount.x + range * cos(bearing), scan->mount.y + range * sin(bearing)};
}

/** Refuses a scan from a caller whose fields make no sense. One with no beams is accepted. */
fv_status fv_scan_check(const fv_scan *scan, fv_error *err);
