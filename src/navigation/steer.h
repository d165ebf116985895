/* Parts of the steering that the pilot also needs. Obstacles are in the base frame, and `lag` is as
 * fv_pilot_lag gives it. */
#pragma once

#include <fovea/navigation.h>

typedef struct {
    double lag;
    bool stops; /**< The target is the end of the way, to be met exactly. */
} fv_pace;

/** fv_steer, at a pace. */
fv_steering fv_steer_at(const fv_robot_body *body, const fv_point2 *obstacles, size_t count,
                        fv_point2 target, double previous, fv_pace pace);

/** For turning on the spot by `angle`, as fast as it can without overshooting. */
float fv_spin_rate(const fv_robot_body *body, double angle, double lag);

double fv_braking_distance(const fv_robot_body *body, double speed, double lag);

/** Obstacles farther than this from the robot's centre make no difference to the steering. */
double fv_steering_reach(const fv_robot_body *body, double speed, double lag);

/** How far the robot can go in a straight line. */
double fv_free_run(const fv_robot_body *body, const fv_point2 *obstacles, size_t count,
                   double direction);
