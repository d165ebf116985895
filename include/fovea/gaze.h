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
    float reported_focal;      /**< The main camera's, by the robot's own word. */
    fv_pose3 neck;             /**< The head's frame in the base frame, at a pan and a tilt of 0. */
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

/** A camera's optical frame in the base frame, with the head at `head`. Use these in place of
 *  fv_shot.mount, which is only what the robot believes. */
FV_API fv_pose3 fv_gaze_main_mount(const fv_gaze *gaze, fv_head head);
FV_API fv_pose3 fv_gaze_fovea_mount(const fv_gaze *gaze, fv_head head);

/** The largest step at which a region of this size in the main picture just fits in the fovea's;
 *  the widest if it fits in none. Add any margin yourself. */
FV_API fv_zoom_step fv_gaze_zoom(const fv_gaze *gaze, float width, float height);

/** The scale at any zoom, interpolated between the steps. */
FV_API float fv_gaze_scale(const fv_gaze *gaze, float zoom);

/* ---- Learning it ---- */

/** Start from all zeros. */
typedef struct {
    /** If set, it is called after every cycle, with the share of the work that is done. Returning
     *  false ends the calibration. */
    bool (*proceed)(void *context, float done);
    void *context;
} fv_gaze_options;

typedef struct {
    bool stopped;    /**< By `proceed`. The gaze is then the nominal one. */
    double time;     /**< Seconds by the robot's clock. */
    size_t saccades; /**< Movements of the head. */
    size_t matches;  /**< Features that it found again after one, or in the other camera. */
    /** Radians: the median miss in trial saccades, which it did not learn from; and what the
     *  robot's own belief would have missed by. */
    float miss, nominal_miss;
    /** The first so many zoom steps were measured. The rest showed too little, and grow from those
     *  as the robot believes. */
    size_t measured_steps;
    /** Whether it saw enough floor to learn the neck's height and lean; and enough of the laser's
     *  walls to learn its place and heading. Saccades need neither. */
    bool levelled, aligned;
} fv_gaze_report;

/** Learns a gaze by turning the head about, for about 20 s, and following what it sees.
 *  The base stands still, and so must the scene, which needs some texture and things at several
 *  distances. Whatever happens, the head is sent back to where it was. FV_ERR_UNSUPPORTED without a
 *  head; FV_ERR_NOT_FOUND if it sees too little, or nothing that a turning head explains;
 *  FV_ERR_IO if the head does not go where it is sent. */
FV_API fv_status fv_gaze_calibrate(const fv_robot *robot, const fv_gaze_options *options,
                                   fv_gaze *gaze, fv_gaze_report *report, fv_error *err);

/** A small YAML file, as docs/gaze.md describes it. An old file is replaced whole or not at all. */
FV_API fv_status fv_gaze_save(const char *path, const fv_gaze *gaze, fv_error *err);
/** FV_ERR_FORMAT, with the file and line, if it is malformed. */
FV_API fv_status fv_gaze_load(const char *path, fv_gaze *gaze, fv_error *err);

/** FV_ERR_ARGUMENT if the gaze was learned with other cameras. It uses the robot as fv_gaze_nominal
 *  does. */
FV_API fv_status fv_gaze_check(const fv_gaze *gaze, const fv_robot *robot, fv_error *err);
