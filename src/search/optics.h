/* What a robot's cameras can take in. */
#pragma once

#include "robot/space.h"

#include <fovea/search.h>

enum { FV_MOST_TILTS = 3 };

/** Angles are those of the main camera's axis in the base frame. */
typedef struct {
    fv_gaze gaze;
    bool has_head, has_zoom;
    bool head_guards; /**< The pilot has no other depth camera than the head's to show hazards. */
    fv_camera ranger; /**< What gives depth beside the main camera; FV_CAMERA_COUNT if nothing. */
    float height;
    float pan_min, pan_max, tilt_min, tilt_max; /**< Each pair is equal without a head. */
    float half_width, half_height;              /**< Of the view, less a margin. */
    float range;                                /**< Within which a small thing is noticed. */
    float close_focal;                          /**< Of the closest picture that it can take. */
    float tilts[FV_MOST_TILTS];                 /**< That it sweeps at, the usual one first. */
    size_t tilt_count;
} fv_optics;

fv_status fv_optics_measure(const fv_robot *robot, const fv_search_options *options,
                            fv_optics *optics, fv_error *err);

/** Of a direction, from the x axis and from level. */
static inline float fv_bearing_of(fv_point3 direction) {
    return atan2f(direction.y, direction.x);
}

static inline float fv_elevation_of(fv_point3 direction) {
    return atan2f(direction.z, hypotf(direction.x, direction.y));
}

/** Where a ball would be in the picture of a camera at `pose`; all zeros if it is behind. */
fv_box fv_optics_project(const fv_shot *lens, const fv_pose3 *pose, fv_point3 centre,
                         float diameter);
