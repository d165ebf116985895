/* Takes the intended picture, and hands it to the examiner with what should be in it. */
#include "search/state.h"

#include "base/box.h"
#include "mapping/pose.h"

enum { DEPTH_SHRINK = 2 };

static fv_status capture(const fv_search *search, fv_camera camera, int shrink, fv_shot *kept,
                         fv_error *err) {
    fv_shot shot;
    FV_TRY(search->robot->capture(search->robot->self, camera, shrink, &shot, err));
    if ((camera == FV_CAMERA_DEPTH) != (shot.depth != NULL))
        return fv_fail(err, FV_ERR_ARGUMENT, "the robot's camera %d gave the wrong kind of picture",
                       camera);
    return fv_exam_keep_shot(&shot, kept, err);
}

static fv_status capture_depth(fv_search *search, fv_error *err) {
    fv_camera ranger = search->optics.ranger;
    if (ranger == FV_CAMERA_RIGHT) return capture(search, ranger, 1, &search->exam.right, err);
    if (ranger != FV_CAMERA_DEPTH) return FV_OK;
    return capture(search, ranger, DEPTH_SHRINK, &search->exam.depth, err);
}

/* The right camera moves with the left one, or the baseline between them would be wrong. */
static void correct_mounts(fv_exam *exam, const fv_gaze *gaze, fv_head head) {
    fv_point3 baseline = fv_pose3_to_local(&exam->shot.mount, exam->right.mount.origin);
    exam->shot.mount = (exam->zoomed ? fv_gaze_fovea_mount : fv_gaze_main_mount)(gaze, head);
    exam->right.mount = exam->shot.mount;
    exam->right.mount.origin = fv_pose3_to_world(&exam->shot.mount, baseline);
}

static void expect(fv_search *search, size_t index, const fv_pose3 *camera) {
    fv_exam *exam = &search->exam;
    const fv_potential *thing = &search->things.items[index];
    const fv_place *place = &thing->place;
    fv_box box = fv_optics_project(&exam->shot, camera, place->position, fv_place_size(place));
    float scale = box.w / fv_place_size(place), width = scale * place->width,
          height = scale * place->height;
    box = (fv_box){box.x + (box.w - width) / 2, box.y + (box.h - height) / 2, width, height};
    if (exam->expected_count == FV_MOST_EXPECTED || FV_MIN(width, height) < 2 ||
        (!exam->zoomed && fv_box_touches_edge(box, &exam->shot.colour)))
        return;
    exam->expected[exam->expected_count++] =
        (fv_expectation){.thing = index,
                         .box = box,
                         .depth = fv_pose3_to_local(camera, place->position).z -
                                  FV_CENTRE_DEPTH * FV_MIN(place->width, place->height),
                         .freedom = thing->freedom,
                         .came_for = index == search->eye.thing && fv_search_is_standing(search) &&
                                     thing->visits > 0 && !thing->circled,
                         .must_examine = thing->circled};
}

static fv_status prepare_wide(fv_search *search, fv_pose2 base, fv_error *err) {
    fv_exam *exam = &search->exam;
    fv_pose3 camera = fv_pose3_compose(fv_pose3_lifted(base, 0), exam->shot.mount);
    const fv_grid *map;
    FV_TRY(fv_pilot_map(search->pilot, &map, err));
    for (size_t i = 0; i < search->things.count && fv_search_looks_back(search); i++) {
        const fv_potential *thing = &search->things.items[i];
        if (fv_place_is_certain(&thing->place) &&
            fv_view_vote(&search->viewpoints, map, thing, fv_pose2_position(base)) > 0)
            expect(search, i, &camera);
    }
    fv_pose2 lens = {base.x, base.y, fv_bearing_of(camera.z)};
    fv_sweep_shot shot = {fv_pilot_anchor(search->pilot, lens), .tilt = fv_elevation_of(camera.z)};
    for (size_t t = 0; t < search->optics.tilt_count; t++)
        if (fabsf(shot.tilt - search->optics.tilts[t]) < FV_AIM_TOLERANCE)
            shot.tilt = search->optics.tilts[t];
    return fv_coverage_add(&search->coverage, search->pilot, shot, err);
}

/* The seconds that a lockstep robot is charged for examining a picture. */
static double exam_time(const fv_exam *exam) {
    const double usual = 0.35, with_second_opinion = 1;
    for (size_t i = 0; i < exam->expected_count; i++)
        if (exam->expected[i].came_for && exam->method != FV_METHOD_PAPER &&
            exam->zoomed == exam->can_zoom)
            return with_second_opinion;
    return usual;
}

fv_status fv_search_shoot(fv_search *search, bool overdue, fv_error *err) {
    const double clock_jitter = 0.03;
    const fv_robot_state *state = fv_pilot_state(search->pilot);
    fv_eye *eye = &search->eye;
    fv_exam *exam = &search->exam;
    fv_exam_clear(exam);
    exam->zoomed = eye->intent == FV_INTENT_ZOOM;
    FV_TRY(capture(search, exam->zoomed ? FV_CAMERA_ZOOM : FV_CAMERA_MAIN, 1, &exam->shot, err));
    /* A real camera's newest picture may be from before the head came to rest. */
    if (exam->shot.time < eye->settled - clock_jitter && !overdue) return FV_OK;

    fv_pose2 base = fv_pose2_compose(fv_pilot_pose(search->pilot),
                                     fv_pose2_between(state->odometry, exam->shot.odometry));
    if (!exam->zoomed) FV_TRY(capture_depth(search, err));
    if (search->optics.gaze.learned) correct_mounts(exam, &search->optics.gaze, state->head);
    if (exam->zoomed) {
        fv_pose3 camera = fv_pose3_compose(fv_pose3_lifted(base, 0), exam->shot.mount);
        expect(search, eye->thing, &camera);
    } else {
        FV_TRY(prepare_wide(search, base, err));
    }
    for (size_t i = 0; i < search->panel.count; i++) {
        exam->wanted[i] = search->wanted[i];
        exam->suspicion[i] = fv_potentials_suspicion(&search->things, i);
    }
    exam->seed++;
    search->pending = (fv_pending){.base = fv_pilot_anchor(search->pilot, base),
                                   .aimed_at = eye->thing,
                                   .standing = fv_search_is_standing(search),
                                   .time = fv_search_time(search),
                                   .due = fv_search_time(search) + exam_time(exam)};
    eye->intent = FV_INTENT_NONE;
    return fv_examiner_start(&search->examiner, exam, err);
}
