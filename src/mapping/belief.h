/* A pose with its uncertainty: a Gaussian over small moves (x, y, yaw) in the pose's own frame. */
#pragma once

#include "base/random.h"
#include "mapping/pose.h"

typedef struct {
    double at[3][3];
} fv_matrix3;

typedef struct {
    fv_pose2 pose;
    fv_matrix3 information; /**< The inverse of the covariance. */
} fv_belief;

/** From standard deviations. */
fv_belief fv_belief_around(fv_pose2 pose, double metres, double radians);

/** The squared Mahalanobis distance of `pose` from the belief. */
double fv_belief_surprise(const fv_belief *belief, fv_pose2 pose);

fv_pose2 fv_belief_sample(const fv_belief *belief, fv_random *random);

/** to += factor * from */
void fv_matrix3_add(fv_matrix3 *to, const fv_matrix3 *from, double factor);
/** to += factor * d d', for a direction d in the plane. */
void fv_matrix3_add_along(fv_matrix3 *to, fv_point2 direction, double factor);
void fv_matrix3_apply(const fv_matrix3 *matrix, const double vector[3], double product[3]);
/** outer' * middle * inner */
fv_matrix3 fv_matrix3_sandwich(const fv_matrix3 *outer, const fv_matrix3 *middle,
                               const fv_matrix3 *inner);
/** `matrix` is symmetric and positive definite. */
void fv_matrix3_solve(const fv_matrix3 *matrix, const double right[3], double solution[3]);
