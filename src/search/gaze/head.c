/* The head's geometry from its own movements. The paper learns a direct map from a stereo
 * correspondence to a saccade. We fit a kinematic model to the same evidence: a dozen movements are
 * then enough, and it holds at depths and poses that were never tried. */
#include "search/gaze/lessons.h"

#include "base/alloc.h"
#include "base/quantile.h"
#include "search/gaze/regression.h"

#include <string.h>

/* The unknowns: seven for each camera, and the two gains. */
enum { TURN = 0, SHIFT = 3, FOCAL = 6, CAMERA = 7, PAN_GAIN = 2 * CAMERA, TILT_GAIN, UNKNOWNS };

static const float spreads[UNKNOWNS] = {0.1f, 0.1f, 0.1f,  0.03f, 0.03f, 0.03f, 0.05f, 0.1f,
                                        0.1f, 0.1f, 0.03f, 0.03f, 0.03f, 0.2f,  0.05f, 0.05f};
/* Radians: how well a feature is placed, and how far off the robot's belief may be. */
static const float noise = 0.0015f, first_miss = 0.2f;

fv_status fv_gaze_links_add(fv_gaze_links *links, const fv_fixation *main, const fv_fixation *other,
                            bool in_fovea, fv_error *err) {
    FV_SCOPED(fv_matches_free) fv_matches matches = {0};
    FV_TRY(
        fv_match_features(&main->features, &other->features, FV_GAZE_MATCH_RATIO, &matches, err));
    if (!FV_RESERVE(links->items, links->capacity, links->count + matches.count))
        return fv_out_of_memory(err);
    for (size_t i = 0; i < matches.count; i++) {
        fv_match match = matches.items[i];
        if (main->depths[match.first] > 0)
            links->items[links->count++] = (fv_gaze_link){main->head,
                                                          other->head,
                                                          in_fovea,
                                                          fv_fixation_spot(main, match.first),
                                                          fv_fixation_spot(other, match.second),
                                                          main->depths[match.first]};
    }
    return FV_OK;
}

void fv_gaze_links_free(fv_gaze_links *links) {
    fv_free(links->items);
    *links = (fv_gaze_links){0};
}

static bool same_pose(fv_head a, fv_head b) {
    return a.pan == b.pan && a.tilt == b.tilt;
}

/* Two numbers for each link: how far from where it was seen again `gaze` puts it, in radians as the
 * cameras of `believed` measure them. */
static void measure_misses(const fv_gaze *gaze, const fv_gaze *believed, const fv_gaze_links *links,
                           float *misses) {
    fv_pose3 from = {0}, to = {0};
    for (size_t i = 0; i < links->count; i++) {
        const fv_gaze_link *link = &links->items[i];
        const fv_gaze_camera *camera = link->in_fovea ? &gaze->fovea : &gaze->main;
        if (i == 0 || link->in_fovea != link[-1].in_fovea ||
            !same_pose(link->from, link[-1].from) || !same_pose(link->to, link[-1].to)) {
            from = fv_gaze_main_mount(gaze, link->from);
            to = fv_gaze_mount(gaze, camera, link->to);
        }
        fv_point3 point =
            fv_scale3(fv_gaze_ray(&gaze->main, link->seen.x, link->seen.y), link->depth);
        point = fv_pose3_to_local(&to, fv_pose3_to_world(&from, point));
        fv_point3 ray = fv_gaze_ray(camera, link->seen_again.x, link->seen_again.y);
        float scale =
            camera->focal / (link->in_fovea ? believed->fovea.focal : believed->main.focal);
        misses[2 * i] = point.z > 0 ? scale * (point.x / point.z - ray.x) : FV_PI;
        misses[2 * i + 1] = point.z > 0 ? scale * (point.y / point.z - ray.y) : 0;
    }
}

fv_status fv_gaze_median_miss(const fv_gaze *gaze, const fv_gaze_links *links, float *miss,
                              fv_error *err) {
    FV_OWNED float *misses = fv_alloc(links->count, 2 * sizeof *misses);
    if (!misses) return fv_out_of_memory(err);
    measure_misses(gaze, gaze, links, misses);
    for (size_t i = 0; i < links->count; i++) misses[i] = hypotf(misses[2 * i], misses[2 * i + 1]);
    *miss = fv_quantile(misses, links->count, 0.5f);
    return FV_OK;
}

static void correct_camera(fv_gaze_camera *camera, const float *values) {
    camera->pose = fv_pose3_nudged(camera->pose, values + TURN, values + SHIFT);
    camera->focal *= expf(values[FOCAL]);
}

static fv_gaze corrected(fv_gaze gaze, const float *values) {
    correct_camera(&gaze.main, values);
    correct_camera(&gaze.fovea, values + CAMERA);
    gaze.pan_gain += values[PAN_GAIN];
    gaze.tilt_gain += values[TILT_GAIN];
    return gaze;
}

typedef struct {
    const fv_gaze *gaze;
    const fv_gaze_links *links;
} evidence;

static void link_errors(const void *context, const float *values, float *errors) {
    const evidence *known = context;
    fv_gaze gaze = corrected(*known->gaze, values);
    measure_misses(&gaze, known->gaze, known->links, errors);
    for (size_t i = 0; i < 2 * known->links->count; i++) errors[i] /= noise;
}

fv_status fv_gaze_learn_head(fv_gaze *gaze, const fv_gaze_links *links, size_t *agreeing,
                             fv_error *err) {
    evidence known = {gaze, links};
    fv_regression fit = {UNKNOWNS,    spreads, links->count,      2,
                         link_errors, &known,  first_miss / noise};
    float values[UNKNOWNS];
    FV_TRY(fv_regression_solve(&fit, values, agreeing, err));
    bool has_fovea = false;
    for (size_t i = 0; i < links->count; i++) has_fovea |= links->items[i].in_fovea;
    if (!has_fovea) memcpy(values + CAMERA, values, CAMERA * sizeof *values);
    *gaze = corrected(*gaze, values);
    for (size_t i = 0; i < gaze->step_count; i++)
        gaze->steps[i].scale *= expf(values[CAMERA + FOCAL] - values[FOCAL]);
    return FV_OK;
}
