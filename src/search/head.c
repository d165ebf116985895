/* Gets the head to where a picture needs it, or as near as it will go. */
#include "search/state.h"

#include "mapping/pose.h"

/* A head that has kept within this angle for so many seconds will come no nearer to its aim. */
static const float JITTER = 0.01f;
static const double STALLED_AFTER = 1.5;

fv_head fv_search_aim_along(const fv_search *search, float bearing, float elevation) {
    const fv_optics *optics = &search->optics;
    fv_head low = search->robot->body.head_min, high = search->robot->body.head_max;
    float pan = fv_wrap_angle(bearing) - (optics->pan_min - low.pan);
    float tilt = elevation - (optics->tilt_min - low.tilt);
    return (fv_head){FV_CLAMP(pan, low.pan, high.pan), FV_CLAMP(tilt, low.tilt, high.tilt),
                     fv_pilot_state(search->pilot)->head.zoom};
}

static float angle_between(fv_head first, fv_head second) {
    return fmaxf(fabsf(first.pan - second.pan), fabsf(first.tilt - second.tilt));
}

static bool differ(fv_head first, fv_head second, float angle) {
    return angle_between(first, second) > angle || fabsf(first.zoom - second.zoom) > angle;
}

/* A real head starts its move afresh with each command, so it rests only if it is left alone. */
static fv_status send(fv_search *search, fv_head aim, float tolerance, fv_error *err) {
    fv_head_log *head = &search->head;
    float slack = search->robot->lockstep ? 0 : tolerance / 2;
    if (head->has_target && !differ(aim, head->target, slack)) return FV_OK;
    head->has_target = true;
    head->target = aim;
    head->sent = fv_search_time(search);
    return search->robot->aim(search->robot->self, aim, err);
}

static bool has_stalled(fv_search *search, double began) {
    fv_head_log *head = &search->head;
    fv_head now = fv_pilot_state(search->pilot)->head;
    if (differ(now, head->rest, JITTER)) {
        head->rest = now;
        head->moved = fv_search_time(search);
    }
    return fv_search_time(search) - fmax(head->moved, began) > STALLED_AFTER;
}

/* The zoom camera follows its thing as the base moves; a wide picture waits for a still head. */
fv_status fv_search_point_head(fv_search *search, bool *ready, fv_error *err) {
    const double lead = 0.1;
    const float zoom_tolerance = 0.1f, share_of_the_view = 0.3f;
    const fv_robot_state *state = fv_pilot_state(search->pilot);
    fv_head *aim = &search->eye.aim;
    float tolerance = FV_AIM_TOLERANCE;
    *ready = !state->head_moving;
    if (search->eye.intent == FV_INTENT_ZOOM) {
        fv_pose2 step = {lead * state->velocity.forward, 0, lead * state->velocity.turn};
        fv_pose2 soon = fv_pose2_compose(fv_pilot_pose(search->pilot), step);
        fv_head toward =
            fv_gaze_toward(&search->optics.gaze,
                           fv_potential_from_base(soon, &search->things.items[search->eye.thing]));
        *aim = (fv_head){toward.pan, toward.tilt, aim->zoom};
        tolerance = share_of_the_view * search->optics.half_height / aim->zoom;
        *ready = (*ready || !fv_search_is_standing(search)) &&
                 fabsf(logf(state->head.zoom / aim->zoom)) < zoom_tolerance;
    }
    *ready = has_stalled(search, search->eye.began) ||
             (*ready && angle_between(state->head, *aim) < tolerance);
    return send(search, *aim, tolerance, err);
}

fv_status fv_search_guard_the_way(fv_search *search, bool *guarded, fv_error *err) {
    const float floor_ahead = 1;
    const double patience = 10;
    *guarded = !search->optics.head_guards;
    if (*guarded) return FV_OK;
    const fv_robot_state *state = fv_pilot_state(search->pilot);
    fv_head aim = fv_search_aim_along(search, 0, atan2f(-search->optics.height, floor_ahead));
    if (search->head.has_target) aim.zoom = search->head.target.zoom;
    FV_TRY(send(search, aim, FV_AIM_TOLERANCE, err));
    *guarded = angle_between(state->head, aim) < FV_AIM_TOLERANCE ||
               has_stalled(search, search->head.sent) ||
               fv_search_time(search) - search->head.sent > patience;
    return FV_OK;
}
