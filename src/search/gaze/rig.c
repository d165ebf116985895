#include "search/gaze/rig.h"

#include "base/alloc.h"
#include "mapping/scan.h"

#include <fovea/stereo.h>

enum { MOST_FEATURES = 1200, MOST_CYCLES = 2000, CLOUD_COLUMNS = 48, ENLARGED_PIXELS = 1 << 19 };

static const double settling_time = 0.3, patience = 20;
static const float arrival_angle = 0.05f, arrival_zoom = 0.1f, faintest_feature = 0.005f;

void fv_fixation_free(fv_fixation *fixation) {
    fv_features_free(&fixation->features);
    fv_free(fixation->depths);
    fv_free(fixation->cloud);
    *fixation = (fv_fixation){0};
}

static void add_scan(fv_room_outline *outline, const fv_scan *scan) {
    for (size_t beam = 0; beam < scan->count; beam++) {
        if (fv_scan_beam_kind(scan, beam) != FV_BEAM_HIT) continue;
        fv_point2 hit = fv_scan_point(scan, beam, scan->ranges[beam]);
        int bin = fv_round((float)atan2(hit.y, hit.x) * FV_OUTLINE_BINS / (2 * FV_PI));
        bin = (bin + FV_OUTLINE_BINS) % FV_OUTLINE_BINS;
        outline->ranges[bin] += (float)hypot(hit.x, hit.y);
        outline->hits[bin]++;
    }
}

fv_status fv_gaze_rig_wait(fv_gaze_rig *rig, fv_error *err) {
    fv_robot_state state;
    FV_TRY(rig->robot->sense(rig->robot->self, &state, err));
    FV_TRY(fv_scan_check(&state.scan, err));
    bool rolling = fabsf(state.velocity.forward) + fabsf(state.velocity.turn) > 0.02f;
    if (state.head_moving || rolling || state.time < rig->time) rig->still_since = state.time;
    if (!rolling) add_scan(&rig->outline, &state.scan);
    rig->head = state.head;
    rig->time = state.time;
    rig->stopped = rig->options.proceed && !rig->options.proceed(rig->options.context, rig->done);
    return rig->stopped ? fv_fail(err, FV_ERR_IO, "it was told to stop") : FV_OK;
}

static bool has_arrived(fv_head head, fv_head target) {
    return fabsf(head.pan - target.pan) < arrival_angle &&
           fabsf(head.tilt - target.tilt) < arrival_angle &&
           fabsf(head.zoom / target.zoom - 1) < arrival_zoom;
}

fv_status fv_gaze_rig_aim(fv_gaze_rig *rig, fv_head target, fv_error *err) {
    const float degree = FV_PI / 180;
    FV_TRY(rig->robot->aim(rig->robot->self, target, err));
    rig->saccades++;
    double began = rig->still_since = rig->time;
    for (int cycle = 0; cycle < MOST_CYCLES && rig->time < began + patience; cycle++) {
        FV_TRY(fv_gaze_rig_wait(rig, err));
        if (!has_arrived(rig->head, target)) rig->still_since = rig->time;
        if (rig->time - rig->still_since >= settling_time) return FV_OK;
    }
    return fv_fail(
        err, FV_ERR_IO,
        "the head did not come to rest at pan %.0f°, tilt %.0f° and zoom %.1f, but is at "
        "%.0f°, %.0f° and %.1f; check that it has power, that nothing holds it and that the base "
        "stands still",
        target.pan / degree, target.tilt / degree, target.zoom, rig->head.pan / degree,
        rig->head.tilt / degree, rig->head.zoom);
}

/* A slow camera's newest picture may be from before the head came to rest. */
static fv_status capture(fv_gaze_rig *rig, fv_camera camera, fv_shot *shot, fv_error *err) {
    double began = rig->time;
    for (int cycle = 0; cycle < MOST_CYCLES && rig->time < began + patience; cycle++) {
        FV_TRY(rig->robot->capture(rig->robot->self, camera, 1, shot, err));
        if (shot->time > rig->still_since) return FV_OK;
        FV_TRY(fv_gaze_rig_wait(rig, err));
    }
    return fv_fail(err, FV_ERR_IO, "a camera of the head has sent no new picture for %.0f s",
                   rig->time - began);
}

static fv_status describe(fv_gaze_rig *rig, fv_camera camera, fv_shot *shot, fv_fixation *fixation,
                          fv_error *err) {
    FV_TRY(capture(rig, camera, shot, err));
    fixation->head = rig->head;
    fv_sift_options options = {.enlarge = shot->width * shot->height <= ENLARGED_PIXELS,
                               .min_contrast = faintest_feature,
                               .max_features = MOST_FEATURES};
    return fv_sift(&shot->colour, &options, &fixation->features, err);
}

fv_status fv_gaze_rig_fovea(fv_gaze_rig *rig, fv_fixation *fixation, fv_error *err) {
    bool zooms = rig->robot->body.has_camera[FV_CAMERA_ZOOM];
    fv_shot shot;
    return describe(rig, zooms ? FV_CAMERA_ZOOM : FV_CAMERA_MAIN, &shot, fixation, err);
}

/* `range` may be of another size than `main`. */
static float depth_at(const fv_shot *range, const fv_shot *main, fv_spot spot) {
    int x = (int)(spot.x * (float)range->width / (float)main->width);
    int y = (int)(spot.y * (float)range->height / (float)main->height);
    x = FV_CLAMP(x, 0, range->width - 1), y = FV_CLAMP(y, 0, range->height - 1);
    float depth = range->depth[(size_t)y * (size_t)range->width + (size_t)x];
    return isfinite(depth) ? depth : 0;
}

static fv_status take_depths(const fv_shot *range, const fv_shot *main, fv_fixation *fixation,
                             fv_error *err) {
    for (size_t i = 0; i < fixation->features.count; i++)
        fixation->depths[i] = depth_at(range, main, fv_fixation_spot(fixation, i));
    int gap = main->width / CLOUD_COLUMNS + 1;
    fixation->cloud =
        fv_alloc((size_t)(main->height / gap + 1) * CLOUD_COLUMNS, sizeof *fixation->cloud);
    if (!fixation->cloud) return fv_out_of_memory(err);
    for (int y = gap / 2; y < main->height; y += gap)
        for (int x = gap / 2; x < main->width; x += gap) {
            fv_spot spot = {(float)x + 0.5f, (float)y + 0.5f};
            float depth = depth_at(range, main, spot);
            if (depth > 0)
                fixation->cloud[fixation->cloud_count++] = (fv_point3){spot.x, spot.y, depth};
        }
    return FV_OK;
}

fv_status fv_gaze_rig_main(fv_gaze_rig *rig, fv_fixation *fixation, fv_error *err) {
    const bool *has_camera = rig->robot->body.has_camera;
    fv_shot main, other;
    FV_TRY(describe(rig, FV_CAMERA_MAIN, &main, fixation, err));
    fixation->depths = fv_alloc(fixation->features.count, sizeof *fixation->depths);
    if (!fixation->depths) return fv_out_of_memory(err);
    if (has_camera[FV_CAMERA_DEPTH]) {
        FV_TRY(capture(rig, FV_CAMERA_DEPTH, &other, err));
        return take_depths(&other, &main, fixation, err);
    }
    if (!has_camera[FV_CAMERA_RIGHT]) {
        for (size_t i = 0; i < fixation->features.count; i++) fixation->depths[i] = FV_USUAL_DEPTH;
        return FV_OK;
    }
    FV_TRY(capture(rig, FV_CAMERA_RIGHT, &other, err));
    FV_OWNED float *depth = fv_alloc((size_t)main.width * (size_t)main.height, sizeof *depth);
    if (!depth) return fv_out_of_memory(err);
    fv_stereo_options options = fv_stereo_defaults();
    FV_TRY(fv_stereo_depth(&main, &other, &options, depth, err));
    main.depth = depth;
    return take_depths(&main, &main, fixation, err);
}
