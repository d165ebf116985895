/* The cameras' own loop, which chooses the pictures. It runs beside the base's, so the default
 * looks while it drives. */
#include "search/state.h"

#include "mapping/pose.h"

enum { BEARINGS_TRIED = 36 };

/* A picture that cannot be had in this time is given up. A faster turn would blur it. */
static const double PATIENCE = 4;
static const float FASTEST_TURN = 0.5f, MOST_SWEPT = 2 * FV_PI;
/* A zoom follows the wide picture within so many metres, or the thing may be hidden by then. */
static const double STALE_AFTER = 1.2;

static fv_point2 here(const fv_search *search) {
    return fv_pose2_position(fv_pilot_pose(search->pilot));
}

/* How far the base would have to turn for the camera's axis to reach a bearing. */
static float turn_needed(const fv_optics *optics, float bearing) {
    float middle = (optics->pan_min + optics->pan_max) / 2, reach = optics->pan_max - middle;
    float off = fv_wrap_angle(bearing - middle);
    return off - FV_CLAMP(off, -reach, reach);
}

static bool can_face(const fv_search *search, float bearing, float slack) {
    return fv_search_is_standing(search) || fabsf(turn_needed(&search->optics, bearing)) <= slack;
}

/* `bearing` is in the base frame. If the head cannot reach it, the base turns too. */
static void intend(fv_search *search, fv_intent intent, size_t thing, float bearing, float tilt) {
    const fv_optics *optics = &search->optics;
    const float spare = optics->has_head ? 0.2f : 0, close_enough = 0.04f;
    float turn = fv_search_is_standing(search) ? turn_needed(optics, bearing) : 0;
    turn = fabsf(turn) > close_enough ? turn + copysignf(spare, turn) : 0;
    if (turn != 0) fv_pilot_turn(search->pilot, turn);
    search->eye = (fv_eye){.intent = intent,
                           .thing = thing,
                           .aim = fv_search_aim_along(search, bearing - turn, tilt),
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
    fv_point3 offset =
        fv_potential_from_base(fv_pilot_pose(search->pilot), &search->things.items[index]);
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
            !can_face(
                search,
                fv_bearing_of(fv_potential_from_base(fv_pilot_pose(search->pilot), &things[i])), 0))
            continue;
        if (best == FV_SEARCH_NONE || things[i].worth > things[best].worth) best = i;
    }
    if (best != FV_SEARCH_NONE) intend_at(search, FV_INTENT_ZOOM, best);
    return best != FV_SEARCH_NONE;
}

static bool choose_thing(fv_search *search, const fv_grid *map) {
    const float well_inside = 0.7f * search->optics.half_width;
    size_t best = FV_SEARCH_NONE;
    float most = 0;
    for (size_t i = 0; i < search->things.count && fv_search_looks_back(search); i++) {
        const fv_potential *thing = &search->things.items[i];
        float vote = fv_view_vote(&search->viewpoints, map, thing, here(search));
        if (vote <= most || thing->awaits_zoom ||
            !can_face(search,
                      fv_bearing_of(fv_potential_from_base(fv_pilot_pose(search->pilot), thing)),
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
    if (fv_search_is_standing(search) && (float)search->sweeps * optics->half_width > MOST_SWEPT)
        return false;
    fv_prospect prospect;
    fv_coverage_prospect(&search->coverage, here(search), &prospect);
    float yaw = (float)fv_pilot_pose(search->pilot).yaw;
    float pan = optics->has_head ? fv_pilot_state(search->pilot)->head.pan : optics->pan_min;
    float least = fv_search_is_standing(search) ? fv_search_least_gain(search)
                                                : FV_LEAST_GAIN_IN_PASSING,
          most = 0;
    float best_bearing = 0, best_tilt = 0;
    for (int i = 0; i < BEARINGS_TRIED; i++) {
        float bearing = fv_wrap_angle(pan + 2 * FV_PI * (float)i / BEARINGS_TRIED);
        if (!can_face(search, bearing, FV_AIM_TOLERANCE)) continue;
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

static bool is_overdue(const fv_search *search) {
    double turning = fv_search_is_standing(search) ? M_PI / search->robot->body.max_speed.turn : 0;
    return fv_search_time(search) - search->eye.began > PATIENCE + turning;
}

static void give_up(fv_search *search) {
    fv_eye *eye = &search->eye;
    eye->intent = FV_INTENT_NONE;
    if (eye->thing == FV_SEARCH_NONE) return;
    search->things.items[eye->thing].awaits_zoom = false;
    if (fv_search_is_standing(search))
        fv_view_try(&search->viewpoints, &search->things.items[eye->thing], here(search));
}

static fv_status pursue(fv_search *search, fv_error *err) {
    const fv_robot_state *state = fv_pilot_state(search->pilot);
    fv_eye *eye = &search->eye;
    bool ready = true;
    if (search->optics.has_head) FV_TRY(fv_search_point_head(search, &ready, err));
    ready = ready && fabsf(state->velocity.turn) < FASTEST_TURN &&
            !(fv_search_is_standing(search) && fv_pilot_status(search->pilot) == FV_PILOT_BUSY);
    if (!ready)
        eye->settled = NAN;
    else if (isnan(eye->settled))
        eye->settled = state->time;
    if (ready)
        return search->examiner.exam ? FV_OK : fv_search_shoot(search, is_overdue(search), err);
    /* Without a head, the view has turned away with the base. */
    if (is_overdue(search) || (!search->optics.has_head && !fv_search_is_standing(search)))
        give_up(search);
    return FV_OK;
}

static bool may_look(const fv_search *search) {
    if (search->errand <= FV_ERRAND_LOCALISE || search->phase > FV_SEARCH_COLLECTING) return false;
    return fv_search_is_standing(search) ||
           !(fv_search_is_published(search) || search->optics.head_guards);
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
        if (eye->thing == FV_SEARCH_NONE && !fv_search_is_standing(search))
            eye->intent = FV_INTENT_NONE;
    }
    if (!may_look(search)) {
        *eye = (fv_eye){.content = true};
        return FV_OK;
    }
    if (eye->intent == FV_INTENT_NONE) FV_TRY(choose(search, err));
    return eye->intent == FV_INTENT_NONE ? FV_OK : pursue(search, err);
}
