/* Arithmetic on points and frames in space, and on a camera's pixels. */
#pragma once

#include "base/maths.h"

#include <fovea/robot.h>

#define FV_POSE3_IDENTITY ((fv_pose3){.x.x = 1, .y.y = 1, .z.z = 1})

static inline fv_point3 fv_add3(fv_point3 a, fv_point3 b) {
    return (fv_point3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline fv_point3 fv_subtract3(fv_point3 a, fv_point3 b) {
    return (fv_point3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline fv_point3 fv_scale3(fv_point3 a, float factor) {
    return (fv_point3){a.x * factor, a.y * factor, a.z * factor};
}

/** `from` + `amount` * `direction`. */
static inline fv_point3 fv_advance3(fv_point3 from, fv_point3 direction, float amount) {
    return fv_add3(from, fv_scale3(direction, amount));
}

static inline fv_point3 fv_min3(fv_point3 a, fv_point3 b) {
    return (fv_point3){FV_MIN(a.x, b.x), FV_MIN(a.y, b.y), FV_MIN(a.z, b.z)};
}

static inline fv_point3 fv_max3(fv_point3 a, fv_point3 b) {
    return (fv_point3){FV_MAX(a.x, b.x), FV_MAX(a.y, b.y), FV_MAX(a.z, b.z)};
}

static inline float fv_dot3(fv_point3 a, fv_point3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline fv_point3 fv_cross3(fv_point3 a, fv_point3 b) {
    return (fv_point3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float fv_length3(fv_point3 a) {
    return sqrtf(fv_dot3(a, a));
}

/** Of length 1, unless it is zero. */
static inline fv_point3 fv_unit3(fv_point3 a) {
    float length = fv_length3(a);
    return length > 0 ? fv_scale3(a, 1 / length) : a;
}

/** A direction given in the frame of `pose`, in the frame that `pose` is given in. */
static inline fv_point3 fv_pose3_turn(const fv_pose3 *pose, fv_point3 local) {
    return fv_advance3(fv_advance3(fv_scale3(pose->x, local.x), pose->y, local.y), pose->z,
                       local.z);
}

/** The same for a point; and back. */
static inline fv_point3 fv_pose3_to_world(const fv_pose3 *pose, fv_point3 local) {
    return fv_add3(pose->origin, fv_pose3_turn(pose, local));
}

static inline fv_point3 fv_pose3_to_local(const fv_pose3 *pose, fv_point3 world) {
    fv_point3 offset = fv_subtract3(world, pose->origin);
    return (fv_point3){fv_dot3(offset, pose->x), fv_dot3(offset, pose->y),
                       fv_dot3(offset, pose->z)};
}

static inline fv_pose3 fv_pose3_compose(fv_pose3 frame, fv_pose3 local) {
    return (fv_pose3){fv_pose3_to_world(&frame, local.origin), fv_pose3_turn(&frame, local.x),
                      fv_pose3_turn(&frame, local.y), fv_pose3_turn(&frame, local.z)};
}

/** A frame at `origin` whose x axis is panned to the left and then tilted upward. */
static inline fv_pose3 fv_pose3_aimed(fv_point3 origin, float pan, float tilt) {
    fv_point3 ahead = {cosf(pan) * cosf(tilt), sinf(pan) * cosf(tilt), sinf(tilt)};
    fv_point3 left = {-sinf(pan), cosf(pan), 0};
    return (fv_pose3){origin, ahead, left, fv_cross3(ahead, left)};
}

/** A pose in the plane, lifted to a height. */
static inline fv_pose3 fv_pose3_lifted(fv_pose2 pose, float height) {
    return fv_pose3_aimed((fv_point3){(float)pose.x, (float)pose.y, height}, (float)pose.yaw, 0);
}

/** The optical frame of a camera that looks along the x axis of `pose`. */
static inline fv_pose3 fv_pose3_optical(fv_pose3 pose) {
    return (fv_pose3){pose.origin, fv_scale3(pose.y, -1), fv_scale3(pose.z, -1), pose.x};
}

/** What a position in the picture shows at a depth of 1, in the optical frame. The centre of the
 *  top left pixel is (0.5, 0.5). */
static inline fv_point3 fv_shot_ray(const fv_shot *shot, float x, float y) {
    float scale = 1 / shot->focal;
    return (fv_point3){(x - shot->centre_x) * scale, (y - shot->centre_y) * scale, 1};
}
