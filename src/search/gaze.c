/* Saccades and the choice of zoom, paper B, section III-D. */
#include "search/gaze/kinematics.h"

#include "base/error.h"

enum { MOUNT_ONLY_SHRINK = 8 };

static const float widest_zoom_ratio = 1.3f;

static fv_pose3 head_frame(const fv_gaze *gaze, fv_head head) {
    return fv_pose3_compose(gaze->neck, fv_pose3_aimed((fv_point3){0}, gaze->pan_gain * head.pan,
                                                       gaze->tilt_gain * head.tilt));
}

fv_pose3 fv_gaze_mount(const fv_gaze *gaze, const fv_gaze_camera *camera, fv_head head) {
    return fv_pose3_compose(head_frame(gaze, head), camera->pose);
}

fv_pose3 fv_gaze_main_mount(const fv_gaze *gaze, fv_head head) {
    return fv_gaze_mount(gaze, &gaze->main, head);
}

fv_pose3 fv_gaze_fovea_mount(const fv_gaze *gaze, fv_head head) {
    return fv_gaze_mount(gaze, &gaze->fovea, head);
}

static fv_gaze_camera camera_on_head(const fv_shot *shot, fv_pose3 head) {
    fv_pose3 turn = head;
    turn.origin = (fv_point3){0};
    fv_pose3 pose = {
        fv_pose3_to_local(&head, shot->mount.origin), fv_pose3_to_local(&turn, shot->mount.x),
        fv_pose3_to_local(&turn, shot->mount.y), fv_pose3_to_local(&turn, shot->mount.z)};
    return (fv_gaze_camera){shot->width,    shot->height,   shot->focal,
                            shot->centre_x, shot->centre_y, pose};
}

/* Each step magnifies by the same factor. */
static void space_steps(fv_gaze *gaze) {
    float widest = gaze->head_min.zoom, range = gaze->head_max.zoom / widest;
    float gaps = FV_MIN(ceilf(logf(range) / logf(widest_zoom_ratio)), FV_MAX_ZOOM_STEPS - 1);
    gaze->step_count = (size_t)gaps + 1;
    for (size_t i = 0; i < gaze->step_count; i++) {
        float factor = i ? powf(range, (float)i / gaps) : 1;
        gaze->steps[i] = (fv_zoom_step){FV_MIN(widest * factor, gaze->head_max.zoom),
                                        factor * gaze->fovea.focal / gaze->main.focal};
    }
}

static void take_limits(const fv_robot_body *body, fv_gaze *gaze) {
    gaze->head_min = body->has_head ? body->head_min : (fv_head){-FV_PI, -FV_PI / 2, 1};
    gaze->head_max = body->has_head ? body->head_max : (fv_head){FV_PI, FV_PI / 2, 1};
    gaze->head_min.zoom = FV_MAX(gaze->head_min.zoom, 1);
    if (!body->has_camera[FV_CAMERA_ZOOM] || gaze->head_max.zoom < gaze->head_min.zoom)
        gaze->head_max.zoom = gaze->head_min.zoom;
}

fv_status fv_gaze_nominal(const fv_robot *robot, fv_gaze *gaze, fv_error *err) {
    const fv_robot_body *body = &robot->body;
    if (!body->has_camera[FV_CAMERA_MAIN])
        return fv_fail(err, FV_ERR_UNSUPPORTED, "this robot has no colour camera to look with");
    *gaze = (fv_gaze){.neck = FV_POSE3_IDENTITY, .pan_gain = 1, .tilt_gain = 1};
    take_limits(body, gaze);

    fv_robot_state state;
    fv_shot shot, right;
    FV_TRY(robot->sense(robot->self, &state, err));
    FV_TRY(robot->capture(robot->self, FV_CAMERA_MAIN, 1, &shot, err));
    /* A robot does not say where its head's axes meet. The middle of the pair is close. */
    gaze->neck.origin = shot.mount.origin;
    if (body->has_camera[FV_CAMERA_RIGHT]) {
        FV_TRY(robot->capture(robot->self, FV_CAMERA_RIGHT, MOUNT_ONLY_SHRINK, &right, err));
        gaze->neck.origin = fv_scale3(fv_add3(shot.mount.origin, right.mount.origin), 0.5f);
    }
    fv_pose3 head = head_frame(gaze, body->has_head ? state.head : (fv_head){0});
    gaze->reported_focal = shot.focal;
    gaze->main = gaze->fovea = camera_on_head(&shot, head);
    if (body->has_camera[FV_CAMERA_ZOOM]) {
        FV_TRY(robot->capture(robot->self, FV_CAMERA_ZOOM, 1, &shot, err));
        gaze->fovea = camera_on_head(&shot, head);
        gaze->fovea.focal *= gaze->head_min.zoom / FV_MAX(state.head.zoom, 1);
    }
    space_steps(gaze);
    return FV_OK;
}

/* The point of the fovea's middle ray that is `range` from the pivot, in the head's frame. A lens
 * may zoom about another point than its picture's middle, which matters most at the last step. */
static fv_point3 centred_at(const fv_gaze *gaze, float range) {
    fv_gaze_camera narrowest = gaze->fovea, *fovea = &narrowest;
    fovea->focal *= gaze->steps[gaze->step_count - 1].scale / gaze->steps[0].scale;
    fv_point3 middle = fv_gaze_ray(fovea, 0.5f * (float)fovea->width, 0.5f * (float)fovea->height);
    fv_point3 from = fovea->pose.origin, along = fv_unit3(fv_pose3_turn(&fovea->pose, middle));
    float lead = fv_dot3(from, along), miss_squared = fv_dot3(from, from) - lead * lead;
    return fv_advance3(from, along, sqrtf(FV_MAX(range * range - miss_squared, 0)) - lead);
}

/* Turning keeps the distance from the pivot, so one point of the fovea's ray must land on the
 * target. The tilt brings it to the target's height, and then the pan to its bearing. */
fv_head fv_gaze_toward(const fv_gaze *gaze, fv_point3 point) {
    fv_point3 target = fv_pose3_to_local(&gaze->neck, point);
    fv_point3 own = centred_at(gaze, fv_length3(target));
    float reach = hypotf(own.x, own.z), sine = reach > 0 ? target.z / reach : 0;
    float rise = asinf(FV_CLAMP(sine, -1, 1));
    float tilt = (rise - atan2f(own.z, own.x)) / gaze->tilt_gain;
    float pan = atan2f(target.y, target.x) - atan2f(own.y, reach * cosf(rise));
    float middle = (gaze->head_min.pan + gaze->head_max.pan) / 2;
    pan = (middle + fv_wrap_angle(pan - middle)) / gaze->pan_gain;
    return (fv_head){FV_CLAMP(pan, gaze->head_min.pan, gaze->head_max.pan),
                     FV_CLAMP(tilt, gaze->head_min.tilt, gaze->head_max.tilt), gaze->steps[0].zoom};
}

fv_head fv_gaze_saccade(const fv_gaze *gaze, fv_head head, float x, float y, float depth) {
    fv_pose3 mount = fv_gaze_main_mount(gaze, head);
    fv_point3 seen = fv_scale3(fv_gaze_ray(&gaze->main, x, y), depth > 0 ? depth : FV_USUAL_DEPTH);
    fv_head aim = fv_gaze_toward(gaze, fv_pose3_to_world(&mount, seen));
    aim.zoom = head.zoom;
    return aim;
}

fv_zoom_step fv_gaze_zoom(const fv_gaze *gaze, float width, float height) {
    size_t step = gaze->step_count - 1;
    while (step > 0 && (width * gaze->steps[step].scale > (float)gaze->fovea.width ||
                        height * gaze->steps[step].scale > (float)gaze->fovea.height))
        step--;
    return gaze->steps[step];
}

float fv_gaze_scale(const fv_gaze *gaze, float zoom) {
    const fv_zoom_step *below = gaze->steps, *last = below + gaze->step_count - 1;
    if (!(zoom > below->zoom)) return below->scale;
    if (zoom >= last->zoom) return last->scale;
    while (below[1].zoom <= zoom) below++;
    float share = (zoom - below->zoom) / (below[1].zoom - below->zoom);
    return below->scale + share * (below[1].scale - below->scale);
}

fv_status fv_gaze_check(const fv_gaze *gaze, const fv_robot *robot, fv_error *err) {
    const float focal_tolerance = 0.01f, zoom_tolerance = 0.01f, farthest_move = 0.25f;
    fv_gaze own;
    if (!robot->body.has_head)
        return fv_fail(err, FV_ERR_ARGUMENT, "it is for a pan-tilt head, and this robot has none");
    FV_TRY(fv_gaze_nominal(robot, &own, err));
    if (gaze->main.width != own.main.width || gaze->main.height != own.main.height ||
        fabsf(gaze->reported_focal / own.reported_focal - 1) > focal_tolerance)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "it is for a main camera of %dx%d with a focal length of %.0f pixels, not "
                       "%dx%d with %.0f",
                       gaze->main.width, gaze->main.height, gaze->reported_focal, own.main.width,
                       own.main.height, own.reported_focal);
    if (gaze->fovea.width != own.fovea.width || gaze->fovea.height != own.fovea.height ||
        fabsf(gaze->head_max.zoom - own.head_max.zoom) > zoom_tolerance)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "it is for a fovea of %dx%d that zooms to %g, not %dx%d and %g",
                       gaze->fovea.width, gaze->fovea.height, gaze->head_max.zoom, own.fovea.width,
                       own.fovea.height, own.head_max.zoom);
    float move = fv_length3(fv_subtract3(gaze->neck.origin, own.neck.origin));
    if (move > farthest_move)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "it is for a head %.2f m from where this robot has its own", move);
    return FV_OK;
}
