/* The head's kinematics, which saccades and their calibration share. */
#pragma once

#include "robot/space.h"

#include <fovea/gaze.h>

/** Metres, where there is no reading. */
#define FV_USUAL_DEPTH 2.0f

/** The optical frame of one of the head's cameras in the base frame. */
fv_pose3 fv_gaze_mount(const fv_gaze *gaze, const fv_gaze_camera *camera, fv_head head);

/** As fv_shot_ray. */
static inline fv_point3 fv_gaze_ray(const fv_gaze_camera *camera, float x, float y) {
    return (fv_point3){(x - camera->centre_x) / camera->focal,
                       (y - camera->centre_y) / camera->focal, 1};
}

/** `pose`, turned about its own origin by three angles, and then moved by three distances. Both are
 *  along the axes of the frame that it is given in. */
static inline fv_pose3 fv_pose3_nudged(fv_pose3 pose, const float *angles, const float *distances) {
    float cosine = cosf(angles[0]), sine = sinf(angles[0]);
    fv_pose3 roll = {.x.x = 1, .y = {0, cosine, sine}, .z = {0, -sine, cosine}};
    fv_point3 origin = fv_add3(pose.origin, (fv_point3){distances[0], distances[1], distances[2]});
    pose.origin = (fv_point3){0};
    return fv_pose3_compose(fv_pose3_aimed(origin, angles[2], -angles[1]),
                            fv_pose3_compose(roll, pose));
}
