/* Where the head sits on the base. No movement of the head shows that, but the room does: the floor
 * is at a height of 0, and upright things stand where the laser sees them. */
#include "search/gaze/lessons.h"

#include "base/alloc.h"
#include "search/gaze/regression.h"

enum { UNKNOWNS = 3, LEAST_AGREEING = 150 };

static const float farthest = 4, least_agreeing_share = 0.25f, lowest_wall = 0.15f;
/* Metres of noise, and of error at the start, for each metre of distance. */
static const float floor_noise = 0.004f, wall_noise = 0.008f, first_miss = 0.08f;
/* Between two bearings the range changes by more than this share at a corner, and not on a wall. */
static const float corner_step = 0.08f;

typedef struct {
    fv_pose3 neck;
    const fv_room_outline *outline;
    fv_point3 *points; /* In the neck's frame. */
    size_t count;
} evidence;

static fv_pose3 levelled(fv_pose3 neck, const float *values) {
    return fv_pose3_nudged(neck, (float[]){values[0], values[1], 0}, (float[]){0, 0, values[2]});
}

static fv_pose3 aligned(fv_pose3 neck, const float *values) {
    return fv_pose3_nudged(neck, (float[]){0, 0, values[0]}, (float[]){values[1], values[2], 0});
}

static void floor_errors(const void *context, const float *values, float *errors) {
    const evidence *known = context;
    fv_pose3 neck = levelled(known->neck, values);
    for (size_t i = 0; i < known->count; i++)
        errors[i] = fv_pose3_to_world(&neck, known->points[i]).z /
                    (floor_noise * fv_length3(known->points[i]));
}

/* NAN at a corner, or where the laser saw nothing. */
static float laser_range(const fv_room_outline *outline, float bearing) {
    float place = (bearing / (2 * FV_PI) + 1) * FV_OUTLINE_BINS, share = place - floorf(place);
    int first = (int)place % FV_OUTLINE_BINS, second = (first + 1) % FV_OUTLINE_BINS;
    if (outline->hits[first] == 0 || outline->hits[second] == 0) return NAN;
    float range = outline->ranges[first] / outline->hits[first];
    float step = outline->ranges[second] / outline->hits[second] - range;
    return fabsf(step) < corner_step * range ? range + share * step : NAN;
}

static void wall_errors(const void *context, const float *values, float *errors) {
    const evidence *known = context;
    fv_pose3 neck = aligned(known->neck, values);
    for (size_t i = 0; i < known->count; i++) {
        fv_point3 point = fv_pose3_to_world(&neck, known->points[i]);
        float gap =
            hypotf(point.x, point.y) - laser_range(known->outline, atan2f(point.y, point.x));
        errors[i] = gap / (wall_noise * fv_length3(known->points[i]));
    }
}

/* Those that may be floor, or else those that are clear of it. */
static void gather(const fv_gaze *gaze, const fv_fixation *fixations, size_t count, bool on_floor,
                   evidence *known) {
    known->neck = gaze->neck;
    known->count = 0;
    for (const fv_fixation *fixation = fixations; fixation < fixations + count; fixation++) {
        fv_pose3 mount = fv_gaze_main_mount(gaze, fixation->head);
        for (size_t i = 0; i < fixation->cloud_count; i++) {
            fv_point3 seen = fixation->cloud[i];
            fv_point3 point = fv_pose3_to_world(
                &mount, fv_scale3(fv_gaze_ray(&gaze->main, seen.x, seen.y), seen.z));
            if (seen.z < farthest &&
                (on_floor ? fabsf(point.z) < 2 * first_miss * seen.z : point.z > lowest_wall))
                known->points[known->count++] = fv_pose3_to_local(&gaze->neck, point);
        }
    }
}

static fv_status solve(const fv_regression *fit, float *values, bool *convincing, fv_error *err) {
    size_t agreeing;
    FV_TRY(fv_regression_solve(fit, values, &agreeing, err));
    *convincing =
        agreeing >= LEAST_AGREEING && (float)agreeing >= least_agreeing_share * (float)fit->count;
    for (int i = 0; i < UNKNOWNS; i++) *convincing &= fabsf(values[i]) < 2 * fit->spreads[i];
    return FV_OK;
}

fv_status fv_gaze_learn_neck(fv_gaze *gaze, const fv_fixation *fixations, size_t count,
                             const fv_room_outline *outline, fv_gaze_report *report,
                             fv_error *err) {
    static const float lean_spreads[UNKNOWNS] = {0.1f, 0.1f, 0.05f};
    static const float place_spreads[UNKNOWNS] = {0.1f, 0.05f, 0.05f};
    size_t most = 0;
    for (size_t i = 0; i < count; i++) most += fixations[i].cloud_count;
    FV_OWNED fv_point3 *points = fv_alloc(most, sizeof *points);
    if (!points) return fv_out_of_memory(err);
    evidence known = {.outline = outline, .points = points};
    float values[UNKNOWNS];

    gather(gaze, fixations, count, true, &known);
    fv_regression fit = {
        UNKNOWNS, lean_spreads, known.count, 1, floor_errors, &known, first_miss / floor_noise};
    FV_TRY(solve(&fit, values, &report->levelled, err));
    if (report->levelled) gaze->neck = levelled(gaze->neck, values);

    gather(gaze, fixations, count, false, &known);
    fit = (fv_regression){UNKNOWNS, place_spreads,          known.count, 1, wall_errors,
                          &known,   first_miss / wall_noise};
    FV_TRY(solve(&fit, values, &report->aligned, err));
    if (report->aligned) gaze->neck = aligned(gaze->neck, values);
    return FV_OK;
}
