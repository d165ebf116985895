/* Taking the pilot's orders. */
#include "navigation/pilot.h"

#include "mapping/pose.h"

static void begin(fv_pilot *pilot, fv_order order) {
    if (pilot->trip.homeward) pilot->planner_scans = 0;
    pilot->order = order;
    pilot->outcome = FV_PILOT_BUSY;
    pilot->trip = (fv_trip){.route = {pilot->trip.route.items, 0, pilot->trip.route.capacity},
                            .began = pilot->clock,
                            .planned = -INFINITY,
                            .routed = pilot->clock,
                            .direction = pilot->state.odometry.yaw,
                            .milestone = fv_pose2_position(pilot->state.odometry),
                            .milestone_time = pilot->clock,
                            .moving_time = pilot->clock};
}

void fv_pilot_begin_trip(fv_pilot *pilot, fv_destination destination) {
    begin(pilot, FV_ORDER_GO);
    pilot->trip.destination = destination;
    pilot->trip.homeward = fv_pilot_leads_home(pilot, destination.goal);
}

void fv_pilot_begin_turn(fv_pilot *pilot, double angle) {
    const fv_velocity most = pilot->robot->body.max_speed;
    begin(pilot, FV_ORDER_TURN);
    pilot->turn_left = isfinite(angle) ? angle : 0;
    pilot->trip.longest_route = fabs(pilot->turn_left) * most.forward / most.turn;
}

void fv_pilot_finish(fv_pilot *pilot, fv_pilot_outcome outcome) {
    if (pilot->trip.homeward) pilot->planner_scans = 0;
    pilot->order = FV_ORDER_NONE;
    pilot->outcome = outcome;
}

void fv_pilot_go(fv_pilot *pilot, fv_point2 goal, const fv_point2 *face) {
    fv_destination destination = {goal, face ? *face : goal, face != NULL};
    if (pilot->localised) {
        fv_pilot_begin_trip(pilot, destination);
        return;
    }
    fv_pilot_localise(pilot);
    pilot->seeking.destination = destination;
    pilot->seeking.has_destination = true;
}

void fv_pilot_turn(fv_pilot *pilot, double angle) {
    pilot->seeking.active = false;
    fv_pilot_begin_turn(pilot, angle);
}

fv_status fv_pilot_stop(fv_pilot *pilot, fv_error *err) {
    pilot->seeking.active = false;
    fv_pilot_finish(pilot, FV_PILOT_DONE);
    return fv_pilot_issue(pilot, (fv_command){0}, err);
}
