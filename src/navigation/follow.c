/* Carrying out the pilot's orders: following a route, planning it anew, and getting unstuck. */
#include "navigation/pilot.h"

#include "base/error.h"
#include "mapping/pose.h"
#include "navigation/planner.h"

enum { MAX_STALLS = 3 };

static const double carrot_distance = 0.45, goal_slack = 0.3 - 0.08;
/* It aims for the first of each pair, and makes do with the second. */
static const double exact_place = 0.02, near_place = 0.08, exact_heading = 0.012,
                    near_heading = 0.04;
static const double replan_period = 3, hurried_period = 0.7, detour_angle = 0.4, astray = 0.4;
static const double route_patience = 2, stall_time = 3, stall_distance = 0.15;
static const double backing_distance = 0.1, backing_speed = 0.1;

/* A short move goes straight if it fits, where a route would swing wide of the furniture. */
static bool may_go_straight(const fv_pilot *pilot, fv_point2 here, fv_point2 end) {
    const double short_move = 1;
    const fv_planner *planner = pilot->planner;
    double length = fv_point2_distance(here, end);
    if (!(length < short_move) || pilot->trip.hindered || pilot->trip.stalls) return false;
    int steps = (int)(2 * length / planner->map.resolution) + 1;
    for (int i = 1; i <= steps; i++) {
        fv_point2 point = {here.x + (end.x - here.x) * i / steps,
                           here.y + (end.y - here.y) * i / steps};
        fv_cell cell = fv_grid_cell(&planner->map, point);
        if (!fv_grid_contains(&planner->map, cell) ||
            planner->weights[fv_grid_index(&planner->map, cell)] == FV_BLOCKED)
            return false;
    }
    return true;
}

static fv_status plan(fv_pilot *pilot, fv_point2 here, fv_error *err) {
    fv_trip *trip = &pilot->trip;
    fv_planner *planner;
    fv_point2 end = trip->destination.goal;
    trip->planned = pilot->clock;
    trip->route.count = trip->passed = 0;
    trip->entering = false;
    FV_TRY(fv_pilot_planner(pilot, &planner, err));
    if (fv_pilot_is_trespassing(pilot)) {
        FV_TRY(fv_pilot_find_way_in(pilot, planner, &end, &trip->entering, err));
        if (!trip->entering && !trip->toward_area) return FV_OK;
    }
    const fv_point2 line[] = {here, end};
    fv_route route = {line, 2, fv_point2_distance(here, end)};
    fv_status status = may_go_straight(pilot, here, end)
                           ? FV_OK
                           : fv_planner_route(planner, here, end, goal_slack, &route, err);
    if (status != FV_OK) return status == FV_ERR_NOT_FOUND ? FV_OK : status;
    trip->longest_route = fmax(trip->longest_route, route.length);
    for (size_t i = 0; i < route.count; i++)
        if (!fv_point_list_add(&trip->route, route.points[i])) return fv_out_of_memory(err);
    fv_point2 *last = &trip->route.items[route.count - 1];
    if (fv_point2_distance(*last, end) < M_SQRT1_2 * planner->map.resolution) *last = end;
    return FV_OK;
}

/* The point of the route that the robot steers for. In a tight place it cuts no corners. */
static size_t find_carrot(fv_trip *trip, fv_point2 here, bool tight) {
    const fv_point2 *points = trip->route.items;
    double lead = tight ? carrot_distance / 2 : carrot_distance;
    size_t carrot = trip->passed;
    for (; carrot + 1 < trip->route.count; carrot++) {
        double distance = fv_point2_distance(points[carrot], here);
        if (distance < fv_point2_distance(points[trip->passed], here)) trip->passed = carrot;
        if (distance >= lead && carrot > trip->passed) break;
    }
    return carrot;
}

static bool needs_route(const fv_pilot *pilot, fv_point2 here) {
    const fv_trip *trip = &pilot->trip;
    bool lost = trip->route.count == 0 ||
                fv_point2_distance(trip->route.items[trip->passed], here) > astray;
    return pilot->clock - trip->planned >=
           (lost || trip->hindered ? hurried_period : replan_period);
}

bool fv_pilot_has_stalled(fv_pilot *pilot, double distance, double seconds) {
    fv_trip *trip = &pilot->trip;
    fv_point2 place = fv_pose2_position(pilot->state.odometry);
    bool stalled = pilot->clock - trip->milestone_time > seconds;
    if (stalled || fv_point2_distance(place, trip->milestone) > distance) {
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
    if (trip->stalls > MAX_STALLS) fv_pilot_finish(pilot, FV_PILOT_STUCK);
    return FV_OK;
}

/* Toward a point, the angle is taken afresh: the robot may still have been rolling. */
static double angle_to_face(const fv_pilot *pilot) {
    fv_point2 face = fv_pose2_to_local(fv_pilot_pose(pilot), pilot->trip.destination.face);
    return hypot(face.x, face.y) > near_place ? atan2(face.y, face.x) : 0;
}

static void spin(fv_pilot *pilot, fv_velocity *command) {
    const double fine_time = 1;
    const fv_robot_body *body = &pilot->robot->body;
    fv_trip *trip = &pilot->trip;
    if (trip->destination.must_face) pilot->turn_left = angle_to_face(pilot);
    double rate = pilot->state.velocity.turn, left = pilot->turn_left;
    double coasting = rate * (fabs(rate) / (2 * body->max_acceleration.turn) + fv_pilot_lag(pilot) -
                              pilot->slowest);
    if (fabs(left) > near_heading) trip->moving_time = pilot->clock;
    if ((fabs(left - coasting) < exact_heading && fabs(left) < near_heading) ||
        pilot->clock - trip->moving_time > fine_time)
        fv_pilot_finish(pilot, FV_PILOT_DONE);
    else
        command->turn = fv_spin_rate(body, left, fv_pilot_lag(pilot));
}

static void arrive(fv_pilot *pilot, fv_velocity *command) {
    fv_destination destination = pilot->trip.destination;
    if (!destination.must_face) {
        fv_pilot_finish(pilot, FV_PILOT_DONE);
        return;
    }
    fv_pilot_begin_turn(pilot, angle_to_face(pilot));
    pilot->trip.destination = destination;
    spin(pilot, command);
}

/* `end` is the route's last point, in the base frame. */
static bool has_arrived(const fv_pilot *pilot, fv_point2 end, bool stalled) {
    const double off_course = 0.8;
    const fv_trip *trip = &pilot->trip;
    double left = hypot(end.x, end.y), bearing = atan2(end.y, end.x);
    if (trip->hindered || stalled)
        return left < near_place || fv_point2_distance(fv_pose2_position(fv_pilot_pose(pilot)),
                                                       trip->destination.goal) < goal_slack;
    return left < exact_place ||
           (left < near_place &&
            (fabs(bearing) > off_course || fv_free_run(&pilot->robot->body, pilot->near.items,
                                                       pilot->near.count, bearing) < exact_place));
}

static fv_status steer_along(fv_pilot *pilot, size_t carrot, fv_velocity *command, fv_error *err) {
    const fv_robot_body *body = &pilot->robot->body;
    fv_trip *trip = &pilot->trip;
    fv_point2 target = fv_pose2_to_local(fv_pilot_pose(pilot), trip->route.items[carrot]);
    fv_pace pace = {fv_pilot_lag(pilot), carrot + 1 == trip->route.count};
    double yaw = pilot->state.odometry.yaw;
    fv_steering steering = fv_steer_at(body, pilot->near.items, pilot->near.count, target,
                                       trip->direction - yaw, pace);
    trip->direction = steering.direction + yaw;
    trip->hindered =
        steering.blocked ||
        fabs(fv_wrap_yaw(steering.direction - atan2(target.y, target.x))) > detour_angle;
    bool stalled = fv_pilot_has_stalled(pilot, stall_distance,
                                        stall_time + M_PI / body->max_speed.turn +
                                            stall_distance / body->max_speed.forward);
    if (pace.stops && !trip->entering && has_arrived(pilot, target, stalled))
        arrive(pilot, command);
    else if (stalled)
        return recover(pilot, target, err);
    else
        *command = steering.velocity;
    return FV_OK;
}

static fv_status travel(fv_pilot *pilot, fv_command *command, fv_error *err) {
    fv_trip *trip = &pilot->trip;
    fv_point2 here = fv_pose2_position(fv_pilot_pose(pilot));
    if (needs_route(pilot, here)) FV_TRY(plan(pilot, here, err));
    if (trip->route.count == 0) {
        if (pilot->clock - trip->routed > route_patience)
            fv_pilot_finish(pilot, trip->stalls ? FV_PILOT_STUCK : FV_PILOT_NO_ROUTE);
        return FV_OK;
    }
    trip->routed = pilot->clock;
    size_t carrot = find_carrot(trip, here, pilot->tight);
    if (!fv_pilot_may_hand_over(pilot)) return steer_along(pilot, carrot, &command->velocity, err);
    fv_pilot_outcome outcome = fv_pilot_hand_over(pilot, command);
    if (outcome == FV_PILOT_DONE) arrive(pilot, &command->velocity);
    if (outcome == FV_PILOT_STUCK) fv_pilot_finish(pilot, outcome);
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
    pilot->trip.self_driven = true;
    return true;
}

/* However the robot wanders, an order ends. */
static bool is_overdue(const fv_pilot *pilot) {
    const double grace = 30, slowness = 4;
    double due = pilot->trip.longest_route / pilot->robot->body.max_speed.forward;
    return pilot->clock - pilot->trip.began > grace + slowness * due;
}

fv_status fv_pilot_follow(fv_pilot *pilot, fv_command *command, fv_error *err) {
    if (pilot->order == FV_ORDER_NONE) return FV_OK;
    if (is_overdue(pilot))
        fv_pilot_finish(pilot, FV_PILOT_STUCK);
    else if (backs_away(pilot, &command->velocity))
        return FV_OK;
    else if (pilot->order == FV_ORDER_GO)
        return travel(pilot, command, err);
    else
        spin(pilot, &command->velocity);
    return FV_OK;
}
