/* Carrying out the pilot's orders: following a route, planning it anew, and getting unstuck. */
#include "navigation/pilot.h"

#include "base/error.h"
#include "mapping/pose.h"
#include "navigation/steer.h"

enum { MAX_STALLS = 3 };

static const double carrot_distance = 0.45, arrival = 0.08, goal_slack = 0.3 - 0.08, facing = 0.04;
static const double replan_period = 3, hurried_period = 0.7, detour_angle = 0.4, astray = 0.4;
static const double route_patience = 2, stall_time = 3, stall_distance = 0.15;
static const double backing_distance = 0.1, backing_speed = 0.1;

void fv_pilot_go(fv_pilot *pilot, fv_point2 goal, const fv_point2 *face) {
    pilot->order = FV_ORDER_GO;
    pilot->outcome = FV_PILOT_BUSY;
    pilot->trip = (fv_trip){.goal = goal,
                            .face = face ? *face : goal,
                            .must_face = face != NULL,
                            .route = {pilot->trip.route.items, 0, pilot->trip.route.capacity},
                            .began = pilot->clock,
                            .planned = -INFINITY,
                            .routed = pilot->clock,
                            .direction = pilot->state.odometry.yaw,
                            .milestone = fv_pose2_position(pilot->state.odometry),
                            .milestone_time = pilot->clock};
}

void fv_pilot_turn(fv_pilot *pilot, double angle) {
    pilot->order = FV_ORDER_TURN;
    pilot->outcome = FV_PILOT_BUSY;
    pilot->turn_left = isfinite(angle) ? angle : 0;
    pilot->trip.began = pilot->clock;
    pilot->trip.longest_route = fabs(pilot->turn_left) * pilot->robot->body.max_speed.forward /
                                pilot->robot->body.max_speed.turn;
}

static void finish(fv_pilot *pilot, fv_pilot_outcome outcome) {
    pilot->order = FV_ORDER_NONE;
    pilot->outcome = outcome;
}

void fv_pilot_localise(fv_pilot *pilot) {
    finish(pilot, FV_PILOT_DONE);
}

fv_status fv_pilot_stop(fv_pilot *pilot, fv_error *err) {
    finish(pilot, FV_PILOT_DONE);
    return pilot->robot->drive(pilot->robot->self, (fv_velocity){0}, err);
}

static fv_status plan(fv_pilot *pilot, fv_point2 here, fv_error *err) {
    fv_trip *trip = &pilot->trip;
    fv_planner *planner;
    FV_TRY(fv_pilot_planner(pilot, &planner, err));
    fv_route route;
    fv_status status = fv_planner_route(planner, here, trip->goal, goal_slack, &route, err);
    trip->planned = pilot->clock;
    trip->route.count = trip->passed = 0;
    if (status != FV_OK) return status == FV_ERR_NOT_FOUND ? FV_OK : status;
    trip->longest_route = fmax(trip->longest_route, route.length);
    for (size_t i = 0; i < route.count; i++)
        if (!fv_point_list_add(&trip->route, route.points[i])) return fv_out_of_memory(err);
    return FV_OK;
}

/* The point of the route that the robot steers for. In a tight place it cuts no corners. */
static fv_point2 find_carrot(fv_trip *trip, fv_point2 here, bool tight) {
    const fv_point2 *points = trip->route.items;
    double lead = tight ? carrot_distance / 2 : carrot_distance;
    size_t carrot = trip->passed;
    for (; carrot + 1 < trip->route.count; carrot++) {
        double distance = fv_point2_distance(points[carrot], here);
        if (distance < fv_point2_distance(points[trip->passed], here)) trip->passed = carrot;
        if (distance >= lead && carrot > trip->passed) break;
    }
    return points[carrot];
}

static bool needs_route(const fv_pilot *pilot, fv_point2 here) {
    const fv_trip *trip = &pilot->trip;
    bool lost = trip->route.count == 0 ||
                fv_point2_distance(trip->route.items[trip->passed], here) > astray;
    return pilot->clock - trip->planned >=
           (lost || trip->hindered ? hurried_period : replan_period);
}

static bool has_stalled(fv_pilot *pilot) {
    fv_trip *trip = &pilot->trip;
    const fv_robot_body *body = &pilot->robot->body;
    fv_point2 place = fv_pose2_position(pilot->state.odometry);
    double allowed =
        stall_time + M_PI / body->max_speed.turn + stall_distance / body->max_speed.forward;
    bool stalled = pilot->clock - trip->milestone_time > allowed;
    if (stalled || fv_point2_distance(place, trip->milestone) > stall_distance) {
        trip->milestone = place;
        trip->milestone_time = pilot->clock;
    }
    return stalled;
}

/* The first time, the planner is told of all that the sensors show close by, in case the map lacks
 * it. After that the spot ahead is closed as well, in case it is narrower than the map makes it. */
static fv_status recover(fv_pilot *pilot, fv_point2 carrot, fv_error *err) {
    fv_trip *trip = &pilot->trip;
    if (++trip->stalls > 1 && !fv_point_list_add(&pilot->near, carrot))
        return fv_out_of_memory(err);
    fv_situation now = fv_pilot_situation(pilot);
    for (size_t i = 0; i < pilot->near.count; i++) {
        fv_point3 point = {(float)pilot->near.items[i].x, (float)pilot->near.items[i].y, 0};
        if (!fv_hazards_add(&pilot->hazards, &now, point, FV_HAZARD_JAM))
            return fv_out_of_memory(err);
    }
    trip->planned = -INFINITY;
    if (trip->stalls > MAX_STALLS) finish(pilot, FV_PILOT_STUCK);
    return FV_OK;
}

static void arrive(fv_pilot *pilot, fv_pose2 pose) {
    fv_point2 face = fv_pose2_to_local(pose, pilot->trip.face);
    if (pilot->trip.must_face)
        fv_pilot_turn(pilot, atan2(face.y, face.x));
    else
        finish(pilot, FV_PILOT_DONE);
}

static fv_status travel(fv_pilot *pilot, fv_velocity *command, fv_error *err) {
    fv_trip *trip = &pilot->trip;
    fv_pose2 pose = fv_pilot_pose(pilot);
    fv_point2 here = fv_pose2_position(pose);
    if (needs_route(pilot, here)) FV_TRY(plan(pilot, here, err));
    if (trip->route.count == 0) {
        if (pilot->clock - trip->routed > route_patience)
            finish(pilot, trip->stalls ? FV_PILOT_STUCK : FV_PILOT_NO_ROUTE);
        return FV_OK;
    }
    trip->routed = pilot->clock;

    fv_point2 carrot = fv_pose2_to_local(pose, find_carrot(trip, here, pilot->tight));
    double yaw = pilot->state.odometry.yaw;
    fv_steering steering = fv_steer(&pilot->robot->body, pilot->near.items, pilot->near.count,
                                    carrot, trip->direction - yaw);
    trip->direction = steering.direction + yaw;
    trip->hindered =
        steering.blocked ||
        fabs(fv_wrap_yaw(steering.direction - atan2(carrot.y, carrot.x))) > detour_angle;
    if (hypot(carrot.x, carrot.y) < arrival ||
        (trip->hindered && hypot(carrot.x, carrot.y) < carrot_distance &&
         fv_point2_distance(here, trip->goal) < goal_slack)) {
        arrive(pilot, pose);
        return FV_OK;
    }
    if (has_stalled(pilot)) return recover(pilot, carrot, err);
    *command = steering.velocity;
    return FV_OK;
}

/* Straight back is the way that it came, so the floor there is known. */
static bool backs_away(fv_pilot *pilot, fv_velocity *command) {
    const fv_robot_body *body = &pilot->robot->body;
    if (pilot->clock >= pilot->backing_until ||
        pilot->travelled - pilot->backing_from > backing_distance ||
        fv_free_run(body, pilot->near.items, pilot->near.count, M_PI) < backing_distance / 2)
        return false;
    command->forward = -fminf((float)backing_speed, body->max_speed.forward);
    pilot->trip.planned = -INFINITY;
    return true;
}

/* However the robot wanders, an order ends. */
static bool is_overdue(const fv_pilot *pilot) {
    const double grace = 30, slowness = 4;
    double due = pilot->trip.longest_route / pilot->robot->body.max_speed.forward;
    return pilot->clock - pilot->trip.began > grace + slowness * due;
}

fv_status fv_pilot_follow(fv_pilot *pilot, fv_velocity *command, fv_error *err) {
    if (pilot->order == FV_ORDER_NONE) return FV_OK;
    if (is_overdue(pilot)) {
        finish(pilot, FV_PILOT_STUCK);
    } else if (backs_away(pilot, command)) {
        return FV_OK;
    } else if (pilot->order == FV_ORDER_GO) {
        return travel(pilot, command, err);
    } else if (fabs(pilot->turn_left) < facing) {
        finish(pilot, FV_PILOT_DONE);
    } else {
        command->turn = fv_turn_rate(&pilot->robot->body, pilot->turn_left);
    }
    return FV_OK;
}
