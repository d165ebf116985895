/* The cameras' own loop. It runs beside the base's, so the default looks while it drives. */
#include "search/state.h"

#include "base/box.h"
#include "mapping/pose.h"

enum { DEPTH_SHRINK = 2, BEARINGS_TRIED = 36 };

/* A picture that cannot be had in this time is given up; one from a faster turn would be blurred.
 */
static const double PATIENCE = 4;
static const float FASTEST_TURN = 0.5f, AIM_TOLERANCE = 0.06f, MOST_SWEPT = 2 * FV_PI;
/* A zoom follows the wide picture within so many metres, or the thing may be hidden by then. */
static const double STALE_AFTER = 1.2;

static bool is_standing(const fv_search *search) {
    return search->errand == FV_ERRAND_LOOK_ROUND;
}

static fv_point2 here(const fv_search *search) {
    return fv_pose2_position(fv_pilot_pose(search->pilot));
}

static fv_point3 in_base_frame(fv_pose2 base, const fv_potential *thing) {
    fv_pose3 frame = fv_pose3_lifted(base, 0);
    return fv_pose3_to_local(&frame, thing->place.position);
}

/* How far the base would have to turn for the camera's axis to reach a bearing. */
static float turn_needed(const fv_optics *optics, float bearing) {
    float middle = (optics->pan_min + optics->pan_max) / 2, reach = optics->pan_max - middle;
    float off = fv_wrap_angle(bearing - middle);
    return off - FV_CLAMP(off, -reach, reach);
}

static bool can_face(const fv_search *search, float bearing, float slack) {
    return is_standing(search) || fabsf(turn_needed(&search->optics, bearing)) <= slack;
}

/* `bearing` is in the base frame. If the head cannot reach it, the base turns too. */
static void intend(fv_search *search, fv_intent intent, size_t thing, float bearing, float tilt) {
    const fv_optics *optics = &search->optics;
    const fv_robot_body *body = &search->robot->body;
    const float spare = optics->has_head ? 0.2f : 0, close_enough = 0.04f;
    float turn = is_standing(search) ? turn_needed(optics, bearing) : 0;
    turn = fabsf(turn) > close_enough ? turn + copysignf(spare, turn) : 0;
    if (turn != 0) fv_pilot_turn(search->pilot, turn);
    float pan = fv_wrap_angle(bearing - turn) - (optics->pan_min - body->head_min.pan);
    tilt -= optics->tilt_min - body->head_min.tilt;
    search->eye = (fv_eye){.intent = intent,
                           .thing = thing,
                           .aim = {FV_CLAMP(pan, body->head_min.pan, body->head_max.pan),
                                   FV_CLAMP(tilt, body->head_min.tilt, body->head_max.tilt),
                                   fv_pilot_state(search->pilot)->head.zoom},
                           .began = fv_search_time(search),
                           .settled = NAN};
}

/* The paper takes the largest zoom at which the region fits. But a region is often only a part of
 * its thing, so the default leaves room. In metres. */
static float field_for(const fv_search *search, float size) {
    const float aiming_error = 0.08f, margin = 2, least = 0.36f;
    if (fv_search_is_published(search)) return size + aiming_error;
    return FV_MAX(margin * size + aiming_error, least);
}

static void intend_at(fv_search *search, fv_intent intent, size_t index) {
    const fv_optics *optics = &search->optics;
    const fv_place *place = &search->things.items[index].place;
    fv_point3 offset = in_base_frame(fv_pilot_pose(search->pilot), &search->things.items[index]);
    offset.z -= optics->height;
    intend(search, intent, index, fv_bearing_of(offset), fv_elevation_of(offset));
    if (intent != FV_INTENT_ZOOM) return;
    float scale = optics->gaze.main.focal / fv_length3(offset);
    search->eye.aim.zoom = fv_gaze_zoom(&optics->gaze, scale * field_for(search, place->width),
                                        scale * field_for(search, place->height))
                               .zoom;
}

static bool choose_zoom(fv_search *search) {
    size_t best = FV_SEARCH_NONE;
    fv_potential *things = search->things.items;
    for (size_t i = 0; i < search->things.count; i++) {
        if (fv_pilot_distance(search->pilot) - things[i].seen_after > STALE_AFTER)
            things[i].awaits_zoom = false;
        if (!things[i].awaits_zoom ||
            !can_face(search,
                      fv_bearing_of(in_base_frame(fv_pilot_pose(search->pilot), &things[i])), 0))
            continue;
        if (best == FV_SEARCH_NONE || things[i].worth > things[best].worth) best = i;
    }
    if (best != FV_SEARCH_NONE) intend_at(search, FV_INTENT_ZOOM, best);
    return best != FV_SEARCH_NONE;
}

static bool looks_back_now(const fv_search *search) {
    if (search->phase == FV_SEARCH_COLLECTING || search->phase == FV_SEARCH_RECALLING) return true;
    if (search->options.no_looking_back) return false;
    return !fv_search_is_published(search) || search->phase == FV_SEARCH_LOOKING_BACK;
}

static bool choose_thing(fv_search *search, const fv_grid *map) {
    const float well_inside = 0.7f * search->optics.half_width;
    size_t best = FV_SEARCH_NONE;
    float most = 0;
    for (size_t i = 0; i < search->things.count && looks_back_now(search); i++) {
        const fv_potential *thing = &search->things.items[i];
        float vote = fv_view_vote(&search->viewpoints, map, thing, here(search));
        if (vote <= most || thing->awaits_zoom ||
            !can_face(search, fv_bearing_of(in_base_frame(fv_pilot_pose(search->pilot), thing)),
                      well_inside))
            continue;
        most = vote;
        best = i;
    }
    if (best != FV_SEARCH_NONE) intend_at(search, FV_INTENT_WIDE, best);
    return best != FV_SEARCH_NONE;
}

/* The most gain for the time that it takes to get the camera there. */
static bool choose_sweep(fv_search *search) {
    const float radians_for_a_picture = 0.7f;
    const fv_optics *optics = &search->optics;
    if (search->covered || (fv_search_is_published(search) && search->phase != FV_SEARCH_COVERING))
        return false;
    /* A head that falls short of its aim must not try for the same sliver for ever. */
    if (is_standing(search) && (float)search->sweeps * optics->half_width > MOST_SWEPT)
        return false;
    fv_prospect prospect;
    fv_coverage_prospect(&search->coverage, here(search), &prospect);
    float yaw = (float)fv_pilot_pose(search->pilot).yaw;
    float pan = optics->has_head ? fv_pilot_state(search->pilot)->head.pan : optics->pan_min;
    float least = is_standing(search) ? fv_search_least_gain(search) : FV_LEAST_GAIN_IN_PASSING,
          most = 0;
    float best_bearing = 0, best_tilt = 0;
    for (int i = 0; i < BEARINGS_TRIED; i++) {
        float bearing = fv_wrap_angle(pan + 2 * FV_PI * (float)i / BEARINGS_TRIED);
        if (!can_face(search, bearing, AIM_TOLERANCE)) continue;
        float travel = optics->has_head ? bearing - pan : fv_wrap_angle(bearing - pan);
        for (size_t t = 0; t < optics->tilt_count; t++) {
            float gain = fv_prospect_gain(&prospect, optics, t, yaw + bearing);
            float rate = gain / (fabsf(travel) + radians_for_a_picture);
            if (gain < least || rate <= most) continue;
            most = rate;
            best_bearing = bearing;
            best_tilt = optics->tilts[t];
        }
    }
    if (most > 0) intend(search, FV_INTENT_WIDE, FV_SEARCH_NONE, best_bearing, best_tilt);
    search->sweeps += most > 0;
    return most > 0;
}

static fv_status choose(fv_search *search, fv_error *err) {
    const fv_grid *map;
    FV_TRY(fv_pilot_map(search->pilot, &map, err));
    /* The picture that is being examined may answer what a second one would ask. */
    bool waiting = search->examiner.exam &&
                   (search->pending.aimed_at != FV_SEARCH_NONE || !search->optics.has_head);
    if (waiting) return FV_OK;
    bool chosen = choose_zoom(search) || choose_thing(search, map) || choose_sweep(search);
    search->eye.content = !chosen;
    return FV_OK;
}

static fv_status capture(const fv_search *search, fv_camera camera, int shrink, fv_shot *kept,
                         fv_error *err) {
    fv_shot shot;
    FV_TRY(search->robot->capture(search->robot->self, camera, shrink, &shot, err));
    if ((camera == FV_CAMERA_DEPTH) != (shot.depth != NULL))
        return fv_fail(err, FV_ERR_ARGUMENT, "the robot's camera %d gave the wrong kind of picture",
                       camera);
    return fv_exam_keep_shot(&shot, kept, err);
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
                                  0.3f * FV_MIN(place->width, place->height),
                         .freedom = thing->freedom,
                         .came_for = index == search->eye.thing && is_standing(search) &&
                                     thing->visits > 0 && !thing->circled,
                         .must_examine = thing->circled};
}

static fv_status prepare_wide(fv_search *search, fv_pose2 base, fv_error *err) {
    fv_exam *exam = &search->exam;
    fv_camera ranger = search->optics.ranger;
    if (ranger == FV_CAMERA_RIGHT) FV_TRY(capture(search, ranger, 1, &exam->right, err));
    if (ranger == FV_CAMERA_DEPTH) FV_TRY(capture(search, ranger, DEPTH_SHRINK, &exam->depth, err));
    fv_pose3 camera = fv_pose3_compose(fv_pose3_lifted(base, 0), exam->shot.mount);
    const fv_grid *map;
    FV_TRY(fv_pilot_map(search->pilot, &map, err));
    for (size_t i = 0; i < search->things.count && looks_back_now(search); i++) {
        const fv_potential *thing = &search->things.items[i];
        if (fv_place_is_certain(&thing->place) &&
            fv_view_vote(&search->viewpoints, map, thing, fv_pose2_position(base)) > 0)
            expect(search, i, &camera);
    }
    fv_pose2 lens = {base.x, base.y, fv_bearing_of(camera.z)};
    fv_sweep_shot shot = {fv_pilot_anchor(search->pilot, lens), fv_elevation_of(camera.z)};
    for (size_t t = 0; t < search->optics.tilt_count; t++)
        if (fabsf(shot.tilt - search->optics.tilts[t]) < AIM_TOLERANCE)
            shot.tilt = search->optics.tilts[t];
    return fv_coverage_add(&search->coverage, search->pilot, shot, err);
}

static bool is_overdue(const fv_search *search) {
    double turning = is_standing(search) ? M_PI / search->robot->body.max_speed.turn : 0;
    return fv_search_time(search) - search->eye.began > PATIENCE + turning;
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

static fv_status shoot(fv_search *search, fv_error *err) {
    const double clock_jitter = 0.03;
    const fv_robot_state *state = fv_pilot_state(search->pilot);
    fv_eye *eye = &search->eye;
    fv_exam *exam = &search->exam;
    fv_exam_clear(exam);
    exam->zoomed = eye->intent == FV_INTENT_ZOOM;
    FV_TRY(capture(search, exam->zoomed ? FV_CAMERA_ZOOM : FV_CAMERA_MAIN, 1, &exam->shot, err));
    /* A real camera's newest picture may be from before the head came to rest. */
    if (exam->shot.time < eye->settled - clock_jitter && !is_overdue(search)) return FV_OK;

    fv_pose2 base = fv_pose2_compose(fv_pilot_pose(search->pilot),
                                     fv_pose2_between(state->odometry, exam->shot.odometry));
    const fv_gaze *gaze = &search->optics.gaze;
    if (gaze->learned)
        exam->shot.mount =
            (exam->zoomed ? fv_gaze_fovea_mount : fv_gaze_main_mount)(gaze, state->head);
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
                                   .standing = is_standing(search),
                                   .time = fv_search_time(search),
                                   .due = fv_search_time(search) + exam_time(exam)};
    eye->intent = FV_INTENT_NONE;
    return fv_examiner_start(&search->examiner, exam, err);
}

/* The zoom camera follows its thing as the base moves; a wide picture waits for a still head. */
static fv_status point_head(fv_search *search, bool *ready, fv_error *err) {
    const double lead = 0.1;
    const fv_robot_state *state = fv_pilot_state(search->pilot);
    fv_head *aim = &search->eye.aim;
    float tolerance = AIM_TOLERANCE;
    *ready = !state->head_moving;
    if (search->eye.intent == FV_INTENT_ZOOM) {
        fv_pose2 step = {lead * state->velocity.forward, 0, lead * state->velocity.turn};
        fv_pose2 soon = fv_pose2_compose(fv_pilot_pose(search->pilot), step);
        fv_head toward = fv_gaze_toward(
            &search->optics.gaze, in_base_frame(soon, &search->things.items[search->eye.thing]));
        *aim = (fv_head){toward.pan, toward.tilt, aim->zoom};
        tolerance = 0.3f * search->optics.half_height / aim->zoom;
        *ready =
            (*ready || !is_standing(search)) && fabsf(logf(state->head.zoom / aim->zoom)) < 0.1f;
    }
    *ready = *ready && fabsf(state->head.pan - aim->pan) < tolerance &&
             fabsf(state->head.tilt - aim->tilt) < tolerance;
    return search->robot->aim(search->robot->self, *aim, err);
}

static void give_up(fv_search *search) {
    fv_eye *eye = &search->eye;
    eye->intent = FV_INTENT_NONE;
    if (eye->thing == FV_SEARCH_NONE) return;
    search->things.items[eye->thing].awaits_zoom = false;
    if (is_standing(search))
        fv_view_try(&search->viewpoints, &search->things.items[eye->thing], here(search));
}

static fv_status pursue(fv_search *search, fv_error *err) {
    const fv_robot_state *state = fv_pilot_state(search->pilot);
    fv_eye *eye = &search->eye;
    bool ready = true;
    if (search->optics.has_head) FV_TRY(point_head(search, &ready, err));
    ready = ready && fabsf(state->velocity.turn) < FASTEST_TURN &&
            !(is_standing(search) && fv_pilot_status(search->pilot) == FV_PILOT_BUSY);
    if (!ready)
        eye->settled = NAN;
    else if (isnan(eye->settled))
        eye->settled = state->time;
    if (ready) return search->examiner.exam ? FV_OK : shoot(search, err);
    /* Without a head, the view has turned away with the base. */
    if (is_overdue(search) || (!search->optics.has_head && !is_standing(search))) give_up(search);
    return FV_OK;
}

static bool may_look(const fv_search *search) {
    if (search->errand <= FV_ERRAND_LOCALISE || search->phase > FV_SEARCH_COLLECTING) return false;
    return is_standing(search) || !fv_search_is_published(search);
}

fv_status fv_search_look_about(fv_search *search, fv_error *err) {
    fv_examiner *examiner = &search->examiner;
    fv_eye *eye = &search->eye;
    bool due =
        search->robot->lockstep ? fv_search_time(search) >= search->pending.due : examiner->done;
    if (examiner->exam && due) {
        FV_TRY(fv_examiner_finish(examiner, err));
        FV_TRY(fv_search_absorb(search, err));
        eye->content = false;
        /* What it has just seen comes before the rest of a sweep. */
        if (eye->thing == FV_SEARCH_NONE && !is_standing(search)) eye->intent = FV_INTENT_NONE;
    }
    if (!may_look(search)) {
        *eye = (fv_eye){.content = true};
        return FV_OK;
    }
    if (eye->intent == FV_INTENT_NONE) FV_TRY(choose(search, err));
    return eye->intent == FV_INTENT_NONE ? FV_OK : pursue(search, err);
}
