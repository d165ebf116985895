/* Arithmetic on points and poses in the plane. */
#pragma once

#include <fovea/mapping.h>

#include <math.h>

#define FV_DEGREE (M_PI / 180)

/** The same direction, in [-pi, pi]. */
static inline double fv_wrap_yaw(double radians) {
    return radians - 2 * M_PI * rint(radians * (0.5 / M_PI));
}

static inline fv_point2 fv_pose2_position(fv_pose2 pose) {
    return (fv_point2){pose.x, pose.y};
}

static inline double fv_point2_distance(fv_point2 a, fv_point2 b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static inline double fv_pose2_distance(fv_pose2 a, fv_pose2 b) {
    return fv_point2_distance(fv_pose2_position(a), fv_pose2_position(b));
}

/** A quick test that rules most far poses out. */
static inline bool fv_pose2_may_be_within(fv_pose2 a, fv_pose2 b, double metres) {
    return fabs(a.x - b.x) <= metres && fabs(a.y - b.y) <= metres;
}

static inline bool fv_pose2_near(fv_pose2 a, fv_pose2 b, double metres, double radians) {
    return fv_pose2_distance(a, b) < metres && fabs(fv_wrap_yaw(a.yaw - b.yaw)) < radians;
}

static inline bool fv_pose2_is_finite(fv_pose2 pose) {
    return isfinite(pose.x) && isfinite(pose.y) && isfinite(pose.yaw);
}

/** A point given in the frame of `pose`, in the frame that `pose` is given in; and back. */
fv_point2 fv_pose2_to_world(fv_pose2 pose, fv_point2 local);
fv_point2 fv_pose2_to_local(fv_pose2 pose, fv_point2 world);

fv_pose2 fv_pose2_inverse(fv_pose2 pose);
