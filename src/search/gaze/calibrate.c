/* Learning a gaze: a tour of overlapping views, then trial saccades to the richest spots, on which
 * the zoom is run through its steps. */
#include "search/gaze/lessons.h"

#include "base/error.h"

enum { STATIONS = 12, TRIALS = 3, MOST_TRIALS = 6, LEAST_LINKS = 100, LEAST_TRIAL_LINKS = 10 };

/* A step of the tour as a share of the main camera's view, and the tour's highest tilt. */
static const float stride = 0.33f, highest_tilt = -0.05f;
static const float tour_share = 0.6f, least_agreeing_share = 0.2f, worst_miss = 0.05f;

static const char advice[] = "stand the robot in a lit, furnished room, one to four metres from "
                             "things with print or texture, and keep them still";

typedef struct {
    fv_gaze_rig rig;
    fv_gaze nominal, gaze;
    fv_fixation fixations[STATIONS];
    bool tried[STATIONS];
    fv_gaze_links links, trials;
    fv_zoom_rung rungs[FV_MAX_ZOOM_STEPS];
} calibration;

static void calibration_free(calibration *run) {
    for (int i = 0; i < STATIONS; i++) fv_fixation_free(&run->fixations[i]);
    fv_gaze_links_free(&run->links);
    fv_gaze_links_free(&run->trials);
}

static bool has_zoom_camera(const calibration *run) {
    return run->rig.robot->body.has_camera[FV_CAMERA_ZOOM];
}

/* It pans steadily and nods meanwhile, from the near floor to the far wall. */
static fv_head station(const fv_gaze *gaze, int index) {
    static const float nods[] = {0, 1, 2, 3, 2, 1};
    const float deepest_nod = 3;
    fv_head low = gaze->head_min, high = gaze->head_max;
    float pan_step = stride * 2 * atanf(0.5f * (float)gaze->main.width / gaze->main.focal);
    float tilt_step = stride * 2 * atanf(0.5f * (float)gaze->main.height / gaze->main.focal);
    pan_step = FV_MIN(pan_step, (high.pan - low.pan) / STATIONS);
    tilt_step = FV_MIN(tilt_step, (high.tilt - low.tilt) / deepest_nod);
    float span = pan_step * (STATIONS - 1),
          first_pan = FV_CLAMP(-span / 2, low.pan, high.pan - span);
    float top = FV_CLAMP(highest_tilt, low.tilt + deepest_nod * tilt_step, high.tilt);
    return (fv_head){first_pan + (float)index * pan_step,
                     top - nods[(size_t)index % FV_COUNT(nods)] * tilt_step, gaze->steps[0].zoom};
}

static fv_status visit(calibration *run, int index, fv_error *err) {
    fv_fixation *main = &run->fixations[index];
    run->rig.done = tour_share * (float)index / STATIONS;
    FV_TRY(fv_gaze_rig_aim(&run->rig, station(&run->nominal, index), err));
    FV_TRY(fv_gaze_rig_main(&run->rig, main, err));
    if (index > 0) FV_TRY(fv_gaze_links_add(&run->links, main - 1, main, false, err));
    if (!has_zoom_camera(run)) return FV_OK;
    FV_SCOPED(fv_fixation_free) fv_fixation fovea = {0};
    FV_TRY(fv_gaze_rig_fovea(&run->rig, &fovea, err));
    return fv_gaze_links_add(&run->links, main, &fovea, true, err);
}

static fv_status require_links(const calibration *run, fv_error *err) {
    size_t in_fovea = 0;
    for (size_t i = 0; i < run->links.count; i++) in_fovea += run->links.items[i].in_fovea;
    if (run->links.count - in_fovea < LEAST_LINKS)
        return fv_fail(
            err, FV_ERR_NOT_FOUND,
            "the main camera sees too little to follow: %zu features, where %d are needed; %s",
            run->links.count - in_fovea, LEAST_LINKS, advice);
    if (has_zoom_camera(run) && in_fovea < LEAST_LINKS)
        return fv_fail(err, FV_ERR_NOT_FOUND,
                       "the zoom camera shares %zu features with the main one, where %d are "
                       "needed; check that it is uncovered, in focus and on the head",
                       in_fovea, LEAST_LINKS);
    return FV_OK;
}

typedef struct {
    int station;
    size_t feature;
    float richness;
} target;

/* The feature with most contrast about it, as far as the longest zoom sees, in a new station. */
static target richest_target(const calibration *run) {
    const fv_gaze *gaze = &run->gaze;
    float reach = 0.5f * (float)gaze->fovea.height / gaze->steps[gaze->step_count - 1].scale;
    reach = FV_MIN(reach, 0.1f * (float)gaze->main.height);
    target best = {0};
    for (int s = 0; s < STATIONS; s++) {
        const fv_features *features = &run->fixations[s].features;
        for (size_t i = 0; i < features->count && !run->tried[s]; i++) {
            const fv_keypoint *own = &features->points[i];
            float richness = 0;
            for (const fv_keypoint *other = features->points;
                 other < features->points + features->count; other++)
                if (fv_square(other->x - own->x) + fv_square(other->y - own->y) < fv_square(reach))
                    richness += other->strength;
            if (richness > best.richness && run->fixations[s].depths[i] > 0)
                best = (target){s, i, richness};
        }
    }
    return best;
}

/* `wider` is the fixation at the first step, and is used up. */
static fv_status climb_zoom(calibration *run, fv_head aim, fv_fixation *wider, fv_error *err) {
    for (size_t i = 1; i < run->gaze.step_count; i++) {
        FV_SCOPED(fv_fixation_free) fv_fixation narrower = {0};
        aim.zoom = run->gaze.steps[i].zoom;
        FV_TRY(fv_gaze_rig_aim(&run->rig, aim, err));
        FV_TRY(fv_gaze_rig_fovea(&run->rig, &narrower, err));
        FV_TRY(fv_zoom_rung_measure(&run->gaze.fovea, wider, &narrower, &run->rungs[i - 1], err));
        fv_fixation last = *wider;
        *wider = narrower, narrower = last;
    }
    return FV_OK;
}

static bool zoom_is_measured(const calibration *run) {
    return fv_zoom_steps_measured(&run->gaze, run->rungs) == run->gaze.step_count;
}

static fv_status try_saccade(calibration *run, target chosen, fv_error *err) {
    const fv_fixation *main = &run->fixations[chosen.station];
    fv_spot spot = fv_fixation_spot(main, chosen.feature);
    fv_head aim =
        fv_gaze_saccade(&run->gaze, main->head, spot.x, spot.y, main->depths[chosen.feature]);
    aim.zoom = run->gaze.steps[0].zoom;
    run->tried[chosen.station] = true;
    FV_SCOPED(fv_fixation_free) fv_fixation fovea = {0};
    FV_TRY(fv_gaze_rig_aim(&run->rig, aim, err));
    FV_TRY(fv_gaze_rig_fovea(&run->rig, &fovea, err));
    FV_TRY(fv_gaze_links_add(&run->trials, main, &fovea, true, err));
    return zoom_is_measured(run) ? FV_OK : climb_zoom(run, aim, &fovea, err);
}

static fv_status judge_trials(const calibration *run, fv_gaze_report *report, fv_error *err) {
    report->miss = report->nominal_miss = FV_PI;
    if (run->trials.count >= LEAST_TRIAL_LINKS) {
        FV_TRY(fv_gaze_median_miss(&run->gaze, &run->trials, &report->miss, err));
        FV_TRY(fv_gaze_median_miss(&run->nominal, &run->trials, &report->nominal_miss, err));
    }
    if (report->miss < worst_miss) return FV_OK;
    return fv_fail(err, FV_ERR_NOT_FOUND, "the trial saccades did not find their targets; %s",
                   advice);
}

static fv_status learn_head(calibration *run, fv_gaze_report *report, fv_error *err) {
    FV_TRY(fv_gaze_learn_head(&run->gaze, &run->links, &report->matches, err));
    if ((float)report->matches >= least_agreeing_share * (float)run->links.count) return FV_OK;
    return fv_fail(
        err, FV_ERR_NOT_FOUND,
        "only %zu of %zu features moved as a turning head would move them; check that the "
        "cameras are on the head, that pan is to the left and tilt upward, and that the scene is "
        "still",
        report->matches, run->links.count);
}

static fv_status learn(calibration *run, fv_gaze_report *report, fv_error *err) {
    fv_head start = run->rig.head;
    for (int i = 0; i < STATIONS; i++) FV_TRY(visit(run, i, err));
    FV_TRY(require_links(run, err));
    FV_TRY(learn_head(run, report, err));
    for (int i = 0; i < TRIALS || (i < MOST_TRIALS && !zoom_is_measured(run)); i++) {
        target chosen = richest_target(run);
        run->rig.done = tour_share + (1 - tour_share) * (float)i / MOST_TRIALS;
        if (chosen.richness > 0) FV_TRY(try_saccade(run, chosen, err));
    }
    report->measured_steps = fv_zoom_steps_measured(&run->gaze, run->rungs);
    fv_gaze_learn_zoom(&run->gaze, run->rungs);
    FV_TRY(learn_head(run, report, err)); /* The fovea's centre has moved. */
    FV_TRY(judge_trials(run, report, err));

    /* The pivot was a guess from the camera's place, which the robot does know roughly. */
    fv_point3 drift = fv_subtract3(fv_gaze_main_mount(&run->gaze, start).origin,
                                   fv_gaze_main_mount(&run->nominal, start).origin);
    run->gaze.neck.origin = fv_subtract3(run->gaze.neck.origin, drift);
    return fv_gaze_learn_neck(&run->gaze, run->fixations, STATIONS, &run->rig.outline, report, err);
}

fv_status fv_gaze_calibrate(const fv_robot *robot, const fv_gaze_options *options, fv_gaze *gaze,
                            fv_gaze_report *report, fv_error *err) {
    *report = (fv_gaze_report){0};
    if (!robot->body.has_head)
        return fv_fail(err, FV_ERR_UNSUPPORTED,
                       "this robot has no pan-tilt head, so it has no saccades to learn; it can "
                       "search as it is");
    FV_SCOPED(calibration_free) calibration run = {.rig = {.robot = robot, .options = *options}};
    FV_TRY(robot->drive(robot->self, (fv_velocity){0}, err));
    FV_TRY(fv_gaze_nominal(robot, &run.nominal, err));
    *gaze = run.gaze = run.nominal;
    fv_status status = fv_gaze_rig_wait(&run.rig, err);
    if (status == FV_OK) {
        fv_head start = run.rig.head;
        double began = run.rig.time;
        status = learn(&run, report, err);
        robot->aim(robot->self, start, NULL); /* What was learned holds even if this fails. */
        report->time = run.rig.time - began;
    }
    report->saccades = run.rig.saccades;
    report->stopped = run.rig.stopped;
    if (status != FV_OK) return report->stopped ? FV_OK : status;
    *gaze = run.gaze;
    gaze->learned = true;
    return FV_OK;
}
