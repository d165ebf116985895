/* The Vector Field Histogram (Borenstein and Koren, 1991), with the obstacles enlarged by the
 * robot's radius and a cost for choosing among the free sectors, as in VFH+ (Ulrich and Borenstein,
 * 1998). We depart in two ways. The histogram is built from points and not from a grid, whose cells
 * would close a narrow door. And the sectors are centred on the target, so an open way is driven
 * straight. */
#include "navigation/steer.h"

#include "base/maths.h"
#include "mapping/pose.h"
#include "navigation/planner.h"

enum { SECTORS_EACH_SIDE = 24 };
static const double sector_width = 4 * FV_DEGREE;

static const double look_ahead = 0.4, comfortable_gap = 0.14, last_gap = 0.012, slide = 0.004;
static const double heading_weight = 0.1, previous_weight = 0.25, density_weight = 0.7;
/* A robot is given this long to answer a change in the world, and more if it lags. */
static const double least_reaction = 0.35, usual_lag = 0.1;
/* To stop at a mark, it allows for more lag than it has, and spares some of its braking. */
static const double lag_allowance = 1.4, braking_share = 0.8;
/* The robot turns on the spot until it heads this near to its direction. So it drives only where
 * a camera that looks ahead has just seen. */
static const double driving_angle = 0.55, turn_gain = 2.5;

typedef struct {
    const fv_robot_body *body;
    const fv_point2 *points;
    size_t count;
} field;

typedef struct {
    double run; /* How far the robot can drive this way. */
    double gap; /* Its least room over the farther half of the look-ahead. */
} sector;

/* What is too near already may be slid past, but no more than that. */
static double enlargement(double radius, fv_point2 point) {
    double distance = sqrt(point.x * point.x + point.y * point.y);
    return FV_CLAMP(distance - slide, radius + last_gap, radius + FV_LEAST_GAP);
}

static sector measure(const field *near, double direction, double length) {
    double x = cos(direction), y = sin(direction), radius = near->body->radius;
    double run = INFINITY, square = INFINITY;
    for (size_t i = 0; i < near->count; i++) {
        fv_point2 point = near->points[i];
        double along = point.x * x + point.y * y, aside = fabs(point.y * x - point.x * y);
        double past = along - FV_CLAMP(along, length / 2, length);
        square = FV_MIN(square, past * past + aside * aside);
        if (along <= 0 || aside >= radius + FV_LEAST_GAP) continue;
        double reach = enlargement(radius, point);
        if (aside < reach) run = fmin(run, along - sqrt(reach * reach - aside * aside));
    }
    return (sector){fmax(run, 0), sqrt(square) - radius};
}

static double density(sector way) {
    double share = fmax(1 - way.gap / comfortable_gap, 0);
    return share * share;
}

static bool choose_direction(const field *near, double bearing, double length, double previous,
                             double *direction) {
    double least = INFINITY;
    for (int i = 0; i <= 2 * SECTORS_EACH_SIDE; i++) {
        int away = (i + 1) / 2;
        double offset = (i % 2 ? away : -away) * sector_width;
        if (fabs(offset) >= least) break;
        double candidate = fv_wrap_yaw(bearing + offset);
        sector way = measure(near, candidate, length);
        double cost = fabs(offset) + heading_weight * fabs(candidate) +
                      previous_weight * fabs(fv_wrap_yaw(candidate - previous)) +
                      density_weight * density(way);
        /* A bend in a tight place is taken in shorter stretches. */
        if (way.run < length / 8) continue;
        if (way.run < length) cost += 2 * (1 - way.run / length);
        if (cost >= least) continue;
        least = cost;
        *direction = candidate;
    }
    return isfinite(least);
}

/* The speed v from which a delay t and braking at a cover `distance`: v t + v^2 / 2a. */
static double stopping_speed(double distance, double acceleration, double delay) {
    double lost = acceleration * delay;
    return sqrt(lost * lost + 2 * acceleration * distance) - lost;
}

static double reaction_time(double lag) {
    return fmax(least_reaction, usual_lag + lag);
}

static double speed_to_mark(double distance, double acceleration, double lag) {
    return stopping_speed(distance, braking_share * acceleration,
                          lag_allowance * fmax(lag, usual_lag));
}

float fv_spin_rate(const fv_robot_body *body, double angle, double lag) {
    double rate = speed_to_mark(fabs(angle), body->max_acceleration.turn, lag);
    return (float)copysign(fmin(rate, body->max_speed.turn), angle);
}

fv_steering fv_steer_at(const fv_robot_body *body, const fv_point2 *obstacles, size_t count,
                        fv_point2 target, double previous, fv_pace pace) {
    const double shortfall = 0.04;
    const field near = {body, obstacles, count};
    double distance = hypot(target.x, target.y), length = fmin(distance, look_ahead);
    fv_steering steering = {.direction = atan2(target.y, target.x)};
    /* A goal that is close to something is no reason to swerve. */
    bool straight =
        pace.stops && measure(&near, steering.direction, length).run > distance - shortfall;
    steering.blocked = !straight && !choose_direction(&near, steering.direction, length, previous,
                                                      &steering.direction);
    steering.velocity.turn = fv_spin_rate(body, steering.direction, pace.lag);
    if (!straight) {
        float gentle = (float)(turn_gain * fabs(steering.direction));
        steering.velocity.turn = FV_CLAMP(steering.velocity.turn, -gentle, gentle);
    }
    double error = steering.direction / driving_angle;
    if (steering.blocked || fabs(error) >= 1) return steering;

    sector ahead = measure(&near, 0, length), bend = measure(&near, steering.direction / 2, length);
    double run = fmin(pace.stops ? INFINITY : distance, fmin(ahead.run, bend.run));
    double braking = body->max_acceleration.forward;
    double speed = body->max_speed.forward * (1 - error * error) * (1 - density(bend) / 2);
    if (isfinite(run)) speed = fmin(speed, stopping_speed(run, braking, reaction_time(pace.lag)));
    if (pace.stops) speed = fmin(speed, speed_to_mark(distance, braking, pace.lag));
    steering.velocity.forward = (float)fmax(speed, 0);
    return steering;
}

fv_steering fv_steer(const fv_robot_body *body, const fv_point2 *obstacles, size_t count,
                     fv_point2 target, double previous) {
    return fv_steer_at(body, obstacles, count, target, previous, (fv_pace){.lag = usual_lag});
}

double fv_braking_distance(const fv_robot_body *body, double speed, double lag) {
    return speed * reaction_time(lag) + speed * speed / (2 * body->max_acceleration.forward);
}

double fv_steering_reach(const fv_robot_body *body, double speed, double lag) {
    return body->radius + comfortable_gap + fmax(look_ahead, fv_braking_distance(body, speed, lag));
}

double fv_free_run(const fv_robot_body *body, const fv_point2 *obstacles, size_t count,
                   double direction) {
    return measure(&(field){body, obstacles, count}, direction, look_ahead).run;
}
