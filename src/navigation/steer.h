/* Parts of the steering that the pilot also needs. Obstacles are in the base frame. */
#pragma once

#include <fovea/navigation.h>

/** For turning by `angle` without overshooting. */
float fv_turn_rate(const fv_robot_body *body, double angle);

/** Obstacles farther than this from the robot's centre make no difference to fv_steer. */
double fv_steering_reach(const fv_robot_body *body);

/** How far the robot can go in a straight line. */
double fv_free_run(const fv_robot_body *body, const fv_point2 *obstacles, size_t count,
                   double direction);
