/* Letting another navigator, such as Nav2, drive a trip. It knows nothing of the fence or of the
 * hazards, so the pilot watches, and takes over if it heads for one. */
#include "navigation/pilot.h"

#include "base/error.h"
#include "mapping/pose.h"

/* A navigator counts a goal within a quarter of a metre as reached, so short moves are our own. */
static const double shortest_trip = 0.6, exact = 0.05, near_enough = 0.3, resend_distance = 0.15;
static const double rolling_speed = 0.02, settling_time = 1, patience = 30, progress = 0.15;

static bool heads_for_trouble(const fv_pilot *pilot) {
    const double margin = 0.05;
    const fv_robot_body *body = &pilot->robot->body;
    const fv_robot_state *state = &pilot->state;
    double speed = fabsf(state->velocity.forward);
    if (state->bumper || state->cliff) return true;
    if (speed < rolling_speed || pilot->near.count == pilot->near_scanned) return false;
    return fv_free_run(body, pilot->near.items + pilot->near_scanned,
                       pilot->near.count - pilot->near_scanned,
                       state->velocity.forward > 0 ? 0 : M_PI) <
           fv_braking_distance(body, speed, fv_pilot_lag(pilot)) + margin;
}

bool fv_pilot_may_hand_over(fv_pilot *pilot) {
    fv_trip *trip = &pilot->trip;
    if (!pilot->robot->navigate || !pilot->localised || fv_pilot_is_trespassing(pilot))
        return false;
    trip->self_driven |= trip->homeward || heads_for_trouble(pilot) ||
                         (!trip->handed_over && trip->longest_route < shortest_trip);
    return !trip->self_driven;
}

static fv_pose2 goal_pose(const fv_trip *trip) {
    const size_t last_stretch = 6;
    size_t last = trip->route.count - 1;
    fv_point2 end = trip->route.items[last], from = end, to = trip->destination.face;
    if (!trip->destination.must_face) {
        from = trip->route.items[last > last_stretch ? last - last_stretch : 0];
        to = end;
    }
    return (fv_pose2){end.x, end.y, atan2(to.y - from.y, to.x - from.x)};
}

fv_pilot_outcome fv_pilot_hand_over(fv_pilot *pilot, fv_command *command) {
    fv_trip *trip = &pilot->trip;
    fv_pose2 goal = goal_pose(trip);
    double left = fv_pose2_distance(fv_pilot_pose(pilot), goal);
    if (fabsf(pilot->state.velocity.forward) > rolling_speed) trip->moving_time = pilot->clock;
    if (left < exact || (left < near_enough && pilot->clock - trip->moving_time > settling_time))
        return FV_PILOT_DONE;
    if (fv_pilot_has_stalled(pilot, progress, patience)) return FV_PILOT_STUCK;
    bool same = trip->handed_over && pilot->command.handed_over &&
                fv_pose2_distance(goal, pilot->command.goal) < resend_distance;
    trip->handed_over = true;
    *command = (fv_command){.handed_over = true, .goal = same ? pilot->command.goal : goal};
    return FV_PILOT_BUSY;
}

fv_status fv_pilot_issue(fv_pilot *pilot, fv_command command, fv_error *err) {
    const fv_robot *robot = pilot->robot;
    fv_command last = pilot->command;
    pilot->command = command;
    if (command.handed_over) {
        if (!last.handed_over) FV_TRY(robot->drive(robot->self, (fv_velocity){0}, err));
        bool sent = last.handed_over && fv_pose2_near(last.goal, command.goal, 1e-9, 1e-9);
        return sent ? FV_OK : robot->navigate(robot->self, &command.goal, err);
    }
    fv_status cancelled = last.handed_over ? robot->navigate(robot->self, NULL, err) : FV_OK;
    if (cancelled == FV_OK) return robot->drive(robot->self, command.velocity, err);
    pilot->command = last; /* So the next stop cancels again. */
    robot->drive(robot->self, (fv_velocity){0}, NULL);
    return cancelled;
}
