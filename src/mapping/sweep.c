#include "mapping/sweep.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "mapping/pose.h"
#include "mapping/scan.h"

/* Glass and black surfaces return nothing too, so no return says little about far places. */
#define FARTHEST_CLEAR_IF_NONE 3.0f
/* More than noise and a small error of pose can explain. */
#define CLEAR_MARGIN 0.2f
/* Some drivers write a millimetre or so as an error code. */
#define SHORTEST_RANGE 0.01f

fv_status fv_sweep_create(const fv_scan *scan, double max_range, double turn_rate, fv_sweep *sweep,
                          fv_error *err) {
    double step = scan->upside_down ? -scan->angle_step : scan->angle_step;
    /* A steady turn stretches or squeezes the sweep evenly. */
    double skew = turn_rate * scan->time_step;
    if (fabs(skew) < fabs(step) / 2) step += skew;
    bool clockwise = step < 0 && scan->count > 0;
    double first = fv_scan_bearing(scan, 0) + (clockwise ? (double)(scan->count - 1) * step : 0);
    float limit = FV_MIN(scan->range_max, (float)max_range);
    *sweep = (fv_sweep){.ranges = fv_alloc(scan->count, sizeof *sweep->ranges),
                        .count = scan->count,
                        .x = (float)scan->mount.x,
                        .y = (float)scan->mount.y,
                        .first = (float)fv_wrap_yaw(first),
                        .step = scan->count > 1 ? (float)fabs(step) : FV_PI,
                        .clear_if_none = FV_CLAMP(limit, 0, FARTHEST_CLEAR_IF_NONE)};
    if (!sweep->ranges) return fv_out_of_memory(err);
    for (size_t i = 0; i < scan->count; i++) {
        size_t beam = clockwise ? scan->count - 1 - i : i;
        fv_beam_kind kind = fv_scan_beam_kind(scan, beam);
        float range = kind == FV_BEAM_HIT || kind == FV_BEAM_NO_RETURN ? scan->ranges[beam] : 0;
        sweep->ranges[i] = range > limit ? INFINITY : range < SHORTEST_RANGE ? 0 : range;
    }
    return FV_OK;
}

void fv_sweep_free(fv_sweep *sweep) {
    fv_free(sweep->ranges);
    *sweep = (fv_sweep){0};
}

/* The beam nearest to a direction from the laser, if it has a neighbour on each side. */
static bool beam_toward(const fv_sweep *sweep, float x, float y, size_t *beam) {
    float turn = fv_wrap_angle(atan2f(y, x) - sweep->first - FV_PI) + FV_PI;
    float nearest = rintf(turn / sweep->step);
    if (!(nearest >= 1 && nearest + 1 < (float)sweep->count)) return false;
    *beam = (size_t)nearest;
    return true;
}

bool fv_sweep_sees_through(const fv_sweep *sweep, float x, float y) {
    x -= sweep->x;
    y -= sweep->y;
    size_t beam;
    if (!beam_toward(sweep, x, y, &beam)) return false;
    float beyond = sqrtf(x * x + y * y) + CLEAR_MARGIN;
    for (size_t i = beam - 1; i <= beam + 1; i++)
        if ((isinf(sweep->ranges[i]) ? sweep->clear_if_none : sweep->ranges[i]) < beyond)
            return false;
    return true;
}

bool fv_sweep_is_blocked(const fv_sweep *sweep, float *x, float *y) {
    float dx = *x - sweep->x, dy = *y - sweep->y, distance = sqrtf(dx * dx + dy * dy);
    size_t beam;
    if (!beam_toward(sweep, dx, dy, &beam)) return false;
    float range = sweep->ranges[beam];
    if (range == 0 || range > distance - CLEAR_MARGIN) return false;
    *x = sweep->x + dx * range / distance;
    *y = sweep->y + dy * range / distance;
    return true;
}

fv_bearing fv_sweep_first_bearing(const fv_sweep *sweep, double yaw) {
    double first = yaw + sweep->first, step = sweep->step;
    return (fv_bearing){cos(first), sin(first), cos(step), sin(step)};
}
