#include "robot/ros2/base/cameras.h"

#include "base/clock.h"
#include "image/resize.h"
#include "robot/space.h"
#include "rosmsg/depth.h"

/* The oldest picture, in seconds, that is given without waiting. A wait stops a moving base: that
 * is right if it cannot see the way ahead, but a late picture of anything else is still good,
 * since it comes with the pose of its own time. */
static const double oldest_picture = 1, oldest_in_passing = 5;
/* How far two cameras' stamps may differ for one moment, and how long the zoom and right cameras
 * stay subscribed while unused. */
static const double same_moment = 0.02, longest_idle = 20;

/* A depth picture this small is a glance at the way ahead, which must not wait. */
enum { GLANCE_SHRINK = 4, LEAST_FLOOR_PIXELS = 80 };

void fv_cameras_open(fv_cameras *cameras, const fv_robot_setup *setup, const fv_waiter *waiter,
                     fv_whereabouts *where) {
    *cameras = (fv_cameras){.still_since = -INFINITY};
    for (int i = 0; i < FV_CAMERA_COUNT; i++)
        cameras->eyes[i] =
            (fv_eye){.camera = (fv_camera)i, .setup = setup, .waiter = waiter, .where = where};
}

void fv_cameras_free(fv_cameras *cameras) {
    for (int i = 0; i < FV_CAMERA_COUNT; i++) {
        fv_eye_shut(&cameras->eyes[i]);
        fv_image_free(&cameras->colours[i]);
        fv_plane_free(&cameras->depths[i]);
    }
}

void fv_cameras_follow(fv_cameras *cameras, const fv_robot_state *state,
                       const fv_whereabouts *where) {
    bool moving = state->head_moving || !fv_whereabouts_is_still(where);
    cameras->still_since = moving ? INFINITY : fmin(cameras->still_since, where->clock.time);
    cameras->now = state->scan.time;
    cameras->main_is_new = false;
    const fv_camera occasional[] = {FV_CAMERA_RIGHT, FV_CAMERA_ZOOM};
    for (size_t i = 0; i < FV_COUNT(occasional); i++)
        if (fv_steady_time() - cameras->eyes[occasional[i]].used > longest_idle)
            fv_eye_shut(&cameras->eyes[occasional[i]]);
}

static fv_status expose(fv_cameras *cameras, fv_camera camera, int shrink, fv_exposure *exposure,
                        fv_error *err) {
    fv_eye *eye = &cameras->eyes[camera];
    bool moving = cameras->still_since == INFINITY;
    if (cameras->main_is_new && (camera == FV_CAMERA_RIGHT || camera == FV_CAMERA_DEPTH)) {
        /* Registering takes the motion between the two out of a depth picture. */
        double slack = moving && camera == FV_CAMERA_DEPTH ? oldest_picture : same_moment;
        return fv_eye_expose(eye, cameras->main.time - slack, cameras->main.time, exposure, err);
    }
    double earliest = cameras->now - oldest_picture;
    if (camera != FV_CAMERA_FLOOR && (camera != FV_CAMERA_DEPTH || shrink < GLANCE_SHRINK))
        earliest = moving ? cameras->now - oldest_in_passing : fmax(earliest, cameras->still_since);
    return fv_eye_expose(eye, earliest, INFINITY, exposure, err);
}

static fv_shot geometry(const fv_exposure *exposure) {
    const fv_lens *lens = &exposure->lens;
    return (fv_shot){.width = lens->width,
                     .height = lens->height,
                     .focal = lens->focal_x,
                     .centre_x = lens->centre_x,
                     .centre_y = lens->centre_y,
                     .mount = exposure->mount,
                     .time = exposure->time,
                     .odometry = exposure->odometry};
}

/* The columns and rows that do not fill a pixel are dropped, so that the pixels stay square. */
static void shrink_geometry(fv_shot *shot, int shrink) {
    shot->width /= shrink;
    shot->height /= shrink;
    shot->focal /= (float)shrink;
    shot->centre_x /= (float)shrink;
    shot->centre_y /= (float)shrink;
}

static fv_status develop_colour(fv_exposure *exposure, int shrink, fv_image *picture, fv_shot *shot,
                                fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image straight = {0};
    FV_TRY(fv_lens_undistort(&exposure->lens, &exposure->colour, &straight, err));
    exposure->lens = fv_lens_pinhole(&exposure->lens);
    *shot = geometry(exposure);
    shrink_geometry(shot, shrink);
    fv_image kept = straight;
    kept.width = shot->width * shrink;
    kept.height = shot->height * shrink;
    fv_image_free(picture);
    FV_TRY(fv_resize(&kept, shot->width, shot->height, picture, err));
    shot->colour = *picture;
    return FV_OK;
}

static fv_msg_transform camera_in_odometry(const fv_exposure *exposure) {
    return fv_transform_compose(fv_transform_from_pose2(exposure->odometry),
                                fv_transform_from_pose3(exposure->mount));
}

/* Turns the depth into what the pinhole camera of `view` would have measured. */
static fv_status move_depth(fv_exposure *exposure, const fv_exposure *view, fv_error *err) {
    const float negligible = 1e-4f;
    fv_pose3 pose = fv_transform_to_pose3(fv_transform_compose(
        fv_transform_invert(camera_in_odometry(view)), camera_in_odometry(exposure)));
    const fv_lens *from = &exposure->lens, *to = &view->lens;
    float change = fv_length3(pose.origin) + fabsf(pose.z.x) + fabsf(pose.z.y) + fabsf(pose.x.y) +
                   fabsf(from->focal_x - to->focal_x) + fabsf(from->focal_y - to->focal_y) +
                   fabsf(from->centre_x - to->centre_x) + fabsf(from->centre_y - to->centre_y);
    for (size_t i = 0; i < FV_COUNT(from->d); i++) change += fabsf(from->d[i]);
    if (change < negligible && !from->fisheye && from->width == to->width &&
        from->height == to->height)
        return FV_OK;
    fv_plane moved;
    FV_TRY(fv_depth_register(&exposure->depth, from, pose, to, &moved, err));
    fv_plane_free(&exposure->depth);
    exposure->depth = moved;
    return FV_OK;
}

/* One sample to a pixel, since a mean across an edge is a surface that is not there. */
static fv_status thin_depth(const fv_plane *full, int shrink, fv_plane *depth, fv_shot *shot,
                            fv_error *err) {
    shrink_geometry(shot, shrink);
    int middle = shrink / 2;
    float off_centre = ((float)middle + 0.5f) / (float)shrink - 0.5f;
    shot->centre_x -= off_centre;
    shot->centre_y -= off_centre;
    fv_plane_free(depth);
    FV_TRY(fv_plane_alloc(shot->width, shot->height, depth, err));
    for (int y = 0; y < depth->height; y++)
        for (int x = 0; x < depth->width; x++)
            fv_plane_row(depth, y)[x] =
                fv_plane_row(full, y * shrink + middle)[x * shrink + middle];
    shot->depth = depth->values;
    return FV_OK;
}

/* The camera whose pixels a depth picture is to have. */
static fv_exposure depth_view(const fv_cameras *cameras, fv_camera camera,
                              const fv_exposure *exposure) {
    if (camera == FV_CAMERA_DEPTH && cameras->main_is_new) return cameras->main;
    fv_exposure view = *exposure;
    view.lens = fv_lens_pinhole(&exposure->lens);
    if (camera == FV_CAMERA_FLOOR) return view;
    view.lens = cameras->main.lens;
    view.mount = fv_pose3_compose(exposure->mount, cameras->main_from_depth);
    return view;
}

/* Takes one main picture, to learn its lens and its place beside the depth camera. */
static fv_status pair_with_main(fv_cameras *cameras, fv_error *err) {
    FV_SCOPED(fv_exposure_free) fv_exposure colour = {0}, depth = {0};
    FV_TRY(expose(cameras, FV_CAMERA_MAIN, 1, &colour, err));
    FV_TRY(fv_eye_expose(&cameras->eyes[FV_CAMERA_DEPTH], colour.time - same_moment, colour.time,
                         &depth, err));
    cameras->main.lens = fv_lens_pinhole(&colour.lens);
    cameras->main_from_depth = fv_transform_to_pose3(
        fv_transform_compose(fv_transform_invert(fv_transform_from_pose3(depth.mount)),
                             fv_transform_from_pose3(colour.mount)));
    cameras->paired = true;
    return FV_OK;
}

static int possible_shrink(fv_camera camera, const fv_lens *lens, int shrink) {
    if (camera == FV_CAMERA_FLOOR)
        shrink = FV_MIN(shrink, FV_MAX(lens->width, lens->height) / LEAST_FLOOR_PIXELS);
    return FV_CLAMP(shrink, 1, FV_MIN(lens->width, lens->height));
}

fv_status fv_cameras_capture(fv_cameras *cameras, fv_camera camera, int shrink, fv_shot *shot,
                             fv_error *err) {
    if (camera == FV_CAMERA_DEPTH && !cameras->paired && !cameras->main_is_new)
        FV_TRY(pair_with_main(cameras, err));
    FV_SCOPED(fv_exposure_free) fv_exposure exposure = {0};
    FV_TRY(expose(cameras, camera, shrink, &exposure, err));
    if (exposure.depth.values) {
        fv_exposure view = depth_view(cameras, camera, &exposure);
        FV_TRY(move_depth(&exposure, &view, err));
        *shot = geometry(&view);
        return thin_depth(&exposure.depth, possible_shrink(camera, &view.lens, shrink),
                          &cameras->depths[camera], shot, err);
    }
    FV_TRY(develop_colour(&exposure, possible_shrink(camera, &exposure.lens, shrink),
                          &cameras->colours[camera], shot, err));
    if (camera == FV_CAMERA_MAIN) {
        cameras->main = exposure;
        cameras->main.colour = (fv_image){0};
        cameras->main_is_new = true;
    }
    return FV_OK;
}
