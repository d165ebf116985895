/* A scan as it is kept: counter-clockwise in the robot's frame, however the laser was mounted. */
#pragma once

#include <fovea/mapping.h>

typedef struct {
    float *ranges; /**< A distance, INFINITY where nothing returned, or 0 for no knowledge. */
    size_t count;
    float x, y;          /**< Of the laser. */
    float first, step;   /**< Bearings; the step is above 0. */
    float clear_if_none; /**< How far a beam with no return suggests free space. */
} fv_sweep;

/** Returns from beyond `max_range` become no return. `turn_rate` is the robot's during the sweep.
 */
fv_status fv_sweep_create(const fv_scan *scan, double max_range, double turn_rate, fv_sweep *sweep,
                          fv_error *err);
void fv_sweep_free(fv_sweep *sweep);

/** Whether the beams on both sides of a point in the robot's frame went well past it. */
bool fv_sweep_sees_through(const fv_sweep *sweep, float x, float y);

/** Whether the beam toward a point ended well before it. If so, moves the point to that end. */
bool fv_sweep_is_blocked(const fv_sweep *sweep, float *x, float *y);

/** The direction of each beam in turn, without a sine and a cosine for each. */
typedef struct {
    double x, y, turn_cos, turn_sin;
} fv_bearing;

/** Of the first beam, when the robot has this yaw. */
fv_bearing fv_sweep_first_bearing(const fv_sweep *sweep, double yaw);

static inline void fv_bearing_advance(fv_bearing *bearing) {
    double x = bearing->x * bearing->turn_cos - bearing->y * bearing->turn_sin;
    bearing->y = bearing->x * bearing->turn_sin + bearing->y * bearing->turn_cos;
    bearing->x = x;
}
