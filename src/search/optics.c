#include "search/optics.h"

#include "base/error.h"

/* Attention notices a thing of this size once it spans so many pixels. */
static const float SMALL_THING = 0.07f, FEWEST_PIXELS = 13;
static const float SHORTEST_RANGE = 1.5f, LONGEST_RANGE = 4.5f;
/* A thing that the picture's edge cuts is not noticed. */
static const float USABLE_SHARE = 0.9f;

/* The usual tilt takes in the floor and the tables together. The others are for the floor close by,
 * and for high shelves. */
static void choose_tilts(fv_optics *optics) {
    const float above_level = 0.08f, distinct = 0.15f;
    const float usual = above_level - optics->half_height, step = 1.4f * optics->half_height;
    const float wanted[FV_MOST_TILTS] = {usual, usual - step, usual + step};
    for (size_t i = 0; i < FV_MOST_TILTS; i++) {
        float tilt = FV_CLAMP(wanted[i], optics->tilt_min, optics->tilt_max);
        if (i == 0 || fabsf(tilt - optics->tilts[0]) > distinct)
            optics->tilts[optics->tilt_count++] = tilt;
    }
}

/* The paper has no depth camera. */
static fv_camera choose_ranger(const fv_robot_body *body, fv_method method) {
    bool stereo = body->has_camera[FV_CAMERA_RIGHT], depth = body->has_camera[FV_CAMERA_DEPTH];
    if (stereo && (method == FV_METHOD_PAPER || !depth)) return FV_CAMERA_RIGHT;
    return depth ? FV_CAMERA_DEPTH : FV_CAMERA_COUNT;
}

fv_status fv_optics_measure(const fv_robot *robot, const fv_search_options *options,
                            fv_optics *optics, fv_error *err) {
    const fv_robot_body *body = &robot->body;
    *optics = (fv_optics){.has_head = body->has_head,
                          .has_zoom = body->has_head && body->has_camera[FV_CAMERA_ZOOM] &&
                                      options->zoom != FV_ZOOM_NEVER,
                          .head_guards = body->has_head && body->has_camera[FV_CAMERA_DEPTH] &&
                                         !body->has_camera[FV_CAMERA_FLOOR],
                          .ranger = choose_ranger(body, options->method)};
    fv_gaze *gaze = &optics->gaze;
    if (options->gaze && body->has_head)
        *gaze = *options->gaze;
    else
        FV_TRY(fv_gaze_nominal(robot, gaze, err));
    const fv_gaze_camera *lens = &gaze->main;
    if (!(lens->focal > 0) || gaze->step_count < 1 || gaze->step_count > FV_MAX_ZOOM_STEPS)
        return fv_fail(err, FV_ERR_ARGUMENT, "the main camera's focal length must be above 0");

    fv_pose3 mount = fv_gaze_main_mount(gaze, (fv_head){0});
    fv_head low = body->has_head ? body->head_min : (fv_head){0};
    fv_head high = body->has_head ? body->head_max : (fv_head){0};
    optics->height = mount.origin.z;
    optics->pan_min = fv_bearing_of(mount.z) + low.pan;
    optics->pan_max = fv_bearing_of(mount.z) + high.pan;
    optics->tilt_min = fv_elevation_of(mount.z) + low.tilt;
    optics->tilt_max = fv_elevation_of(mount.z) + high.tilt;
    optics->half_width = atanf(USABLE_SHARE * (float)lens->width / 2 / lens->focal);
    optics->half_height = atanf(USABLE_SHARE * (float)lens->height / 2 / lens->focal);
    optics->range =
        FV_CLAMP(lens->focal * SMALL_THING / FEWEST_PIXELS, SHORTEST_RANGE, LONGEST_RANGE);
    optics->close_focal =
        lens->focal * (optics->has_zoom ? gaze->steps[gaze->step_count - 1].scale : 1);
    choose_tilts(optics);
    return FV_OK;
}

fv_box fv_optics_project(const fv_shot *lens, const fv_pose3 *pose, fv_point3 centre,
                         float diameter) {
    fv_point3 local = fv_pose3_to_local(pose, centre);
    if (local.z < diameter) return (fv_box){0};
    float scale = lens->focal / local.z, side = diameter * scale;
    return (fv_box){lens->centre_x + local.x * scale - side / 2,
                    lens->centre_y + local.y * scale - side / 2, side, side};
}
