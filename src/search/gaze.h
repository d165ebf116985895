/* The head's kinematics, which saccades and their calibration share. */
#pragma once

#include "robot/space.h"

#include <fovea/gaze.h>

/** The optical frame of one of the head's cameras in the base frame. */
fv_pose3 fv_gaze_mount(const fv_gaze *gaze, const fv_gaze_camera *camera, fv_head head);

/** As fv_shot_ray. */
static inline fv_point3 fv_gaze_ray(const fv_gaze_camera *camera, float x, float y) {
    return (fv_point3){(x - camera->centre_x) / camera->focal,
                       (y - camera->centre_y) / camera->focal, 1};
}
