/* Turning a head so that its zoom camera shows what its main camera noticed (Forssén et al.,
 * "Informed Visual Search", section III-D).
 *
 *     fv_gaze gaze;
 *     fv_gaze_nominal(robot, &gaze, &err);      // or fv_gaze_calibrate, or fv_gaze_load
 *     fv_head aim = fv_gaze_saccade(&gaze, state.head, box.x + box.w / 2, box.y + box.h / 2,
 * depth); aim.zoom = fv_gaze_zoom(&gaze, box.w, box.h).zoom; robot->aim(robot->self, aim, &err);
 *
 * Pixels are those of full-size pictures, from the top left corner. The fovea is the zoom camera,
 * or the main camera of a robot that has none. */
#pragma once

#include <fovea/robot.h>

#define FV_MAX_ZOOM_STEPS 16

typedef struct {
    int width, height;
    float focal, centre_x, centre_y; /**< As in fv_shot. The fovea's are for its first step. */
    /** Its optical frame in the head's frame, which turns about its origin, and has x ahead, y
     *  left and z up. */
    fv_pose3 pose;
} fv_gaze_camera;

typedef struct {
    float zoom;  /**< For fv_head.zoom. */
    float scale; /**< A thing is this many times as many pixels wide as in the main picture. */
} fv_zoom_step;

/** What is known of a head. Plain data: copy it freely. */
typedef struct {
    bool learned; /**< False if it is only what the robot believes. */
    fv_gaze_camera main, fovea;
    fv_point3 pivot;           /**< The head's origin in the base frame, as the robot believes. */
    float pan_gain, tilt_gain; /**< Radians turned for each radian that the head reports. */
    fv_head head_min, head_max;
    size_t step_count;                     /**< At least 1. */
    fv_zoom_step steps[FV_MAX_ZOOM_STEPS]; /**< From the widest. */
} fv_gaze;

/** Takes the geometry that the robot believes. It senses once and takes a picture with each camera
 *  of the head, which must be still; nothing moves. A robot with no head gets one that could turn
 *  all round its camera. FV_ERR_UNSUPPORTED without a main camera. */
FV_API fv_status fv_gaze_nominal(const fv_robot *robot, fv_gaze *gaze, fv_error *err);

/** The pan and tilt, within the head's limits, that centre in the fovea what the main camera showed
 *  at (`x`, `y`) while the head was at `head`. `depth` is along the optical axis; with 0, for
 *  unknown, it is taken to be 2 m. The zoom is that of `head`. */
FV_API fv_head fv_gaze_saccade(const fv_gaze *gaze, fv_head head, float x, float y, float depth);

/** The same for a point in the base frame. The zoom is the widest. */
FV_API fv_head fv_gaze_toward(const fv_gaze *gaze, fv_point3 point);

/** The fovea's optical frame in the base frame, with the head at `head`: fv_shot.mount, corrected
 *  to agree with the main camera. */
FV_API fv_pose3 fv_gaze_fovea_mount(const fv_gaze *gaze, fv_head head);

/** The largest step at which a region of this size in the main picture just fits in the fovea's;
 *  the widest if it fits in none. Add any margin yourself. */
FV_API fv_zoom_step fv_gaze_zoom(const fv_gaze *gaze, float width, float height);

/** The scale at any zoom, interpolated between the steps. */
FV_API float fv_gaze_scale(const fv_gaze *gaze, float zoom);
