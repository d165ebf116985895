#include "io/feed/camera_state.h"

#include "base/clock.h"
#include "base/maths.h"
#include "rosmsg/picture.h"

#include <string.h>

/* Depth that is stamped this near is of the same moment; and this near, it will still do. */
static const double SAME_MOMENT_SECONDS = 0.01, NEAR_SECONDS = 0.15;
/* How long a live frame waits for them. Depth that lags by more than the last has stopped. */
static const double PATIENCE_SECONDS = 0.1, STALE_SECONDS = 2;

static bool tf_is_behind(const fv_ros_camera *camera) {
    const fv_tf *tf = fv_feed_tf(camera->feed);
    const char *frame = fv_header_of(&camera->current)->frame_id, *base = fv_tf_base(tf, frame);
    if (!base) return !fv_feed_node(camera->feed) && *fv_feed_topic(camera->feed, FV_ROLE_TF);
    return fv_tf_find(tf, fv_tf_parent(tf, base), frame, fv_stamp_of(&camera->current),
                      &(fv_msg_transform){0}) == FV_TF_NOT_YET;
}

/* How much older than the frame the newest depth is. */
static double depth_lag(const fv_ros_camera *camera) {
    if (!camera->depth_count) return INFINITY;
    return fv_stamp_of(&camera->current) - fv_stamp_of(&camera->depths[camera->depth_count - 1]);
}

static bool is_behind(const fv_ros_camera *camera) {
    return depth_lag(camera) > SAME_MOMENT_SECONDS || !camera->info || tf_is_behind(camera);
}

/* It stops before the depths that it has just read could push out the right one. */
static fv_status catch_up(fv_ros_camera *camera, fv_error *err) {
    double end = fv_steady_time() + PATIENCE_SECONDS;
    for (bool got = true; got && is_behind(camera) && camera->ahead_count < FV_MOST_IMAGES_AHEAD &&
                          depth_lag(camera) > -2 * NEAR_SECONDS;) {
        double left = end - fv_steady_time();
        if (left < -PATIENCE_SECONDS && fv_feed_node(camera->feed)) break;
        bool flowing = depth_lag(camera) < STALE_SECONDS && camera->info;
        FV_TRY(fv_ros_camera_pull(camera, flowing ? FV_MAX(left, 0) : 0, &got, err));
    }
    return FV_OK;
}

static const fv_feed_message *nearest_depth(const fv_ros_camera *camera) {
    const fv_feed_message *nearest = NULL;
    double least = NEAR_SECONDS;
    for (size_t i = 0; i < camera->depth_count; i++) {
        double gap = fabs(fv_stamp_of(&camera->depths[i]) - fv_stamp_of(&camera->current));
        if (gap > least) continue;
        least = gap;
        nearest = &camera->depths[i];
    }
    return nearest;
}

static fv_status lens_of(const fv_ros_camera *camera, fv_role role, const fv_msg_camera_info *info,
                         int width, int height, fv_lens *lens, fv_error *err) {
    const char *topic = fv_feed_topic(camera->feed, role);
    if (!info) return fv_fail(err, FV_ERR_NOT_FOUND, "%s has no CameraInfo", topic);
    fv_status status =
        fv_lens_from_msg(info, width, height, fv_topic_is_rectified(topic), lens, err);
    if (status != FV_OK) fv_error_prefix(err, "%s", topic);
    return status;
}

static bool has_one_info(const fv_ros_camera *camera) {
    return strcmp(fv_feed_topic(camera->feed, FV_ROLE_IMAGE_INFO),
                  fv_feed_topic(camera->feed, FV_ROLE_DEPTH_INFO)) == 0;
}

/* Depth in the colour camera's own frame needs no calibration of its own. */
static fv_status register_depth(const fv_ros_camera *camera, const fv_msg_header *header,
                                fv_plane *raw, fv_frame_depth *depth, fv_error *err) {
    const fv_image *picture = &camera->frame.picture;
    const char *frame = fv_header_of(&camera->current)->frame_id;
    FV_TRY(lens_of(camera, FV_ROLE_IMAGE, camera->info, picture->width, picture->height,
                   &depth->lens, err));
    fv_msg_transform pose;
    if (fv_tf_find(fv_feed_tf(camera->feed), frame, header->frame_id, fv_msg_seconds(header->stamp),
                   &pose) == FV_TF_UNCONNECTED)
        return fv_fail(err, FV_ERR_NOT_FOUND, "tf does not join the frames %s and %s", frame,
                       header->frame_id);
    bool shared = strcmp(frame, header->frame_id) == 0;
    bool own_lens = camera->depth_info || (!shared && !has_one_info(camera));
    fv_lens lens;
    FV_TRY(lens_of(camera, own_lens ? FV_ROLE_DEPTH : FV_ROLE_IMAGE,
                   own_lens ? camera->depth_info : camera->info, raw->width, raw->height, &lens,
                   err));
    if (!shared || !fv_lens_equal(&lens, &depth->lens))
        return fv_depth_register(raw, &lens, fv_transform_to_pose3(pose), &depth->lens,
                                 &depth->depth, err);
    depth->depth = *raw;
    *raw = (fv_plane){0};
    return FV_OK;
}

static fv_status find_depth(fv_ros_camera *camera, fv_frame_depth *depth, fv_error *err) {
    const fv_feed_message *message = nearest_depth(camera);
    if (!message)
        return fv_fail(err, FV_ERR_NOT_FOUND, "%s brings no depth within %.2f s of the picture",
                       fv_feed_topic(camera->feed, FV_ROLE_DEPTH), NEAR_SECONDS);
    FV_SCOPED(fv_plane_free) fv_plane raw = {0};
    fv_status status = fv_depth_from_msg(message->kind, message->body, &raw, err);
    if (status == FV_OK) return register_depth(camera, fv_header_of(message), &raw, depth, err);
    fv_feed_drop(camera->feed, FV_ROLE_DEPTH, err->message);
    return status;
}

fv_status fv_ros_camera_depth(fv_ros_camera *camera, fv_frame_depth *depth, fv_error *err) {
    /* On the network the first frames come before their context. */
    const double settled_seconds = fv_feed_node(camera->feed) ? STALE_SECONDS : 0;
    *depth = (fv_frame_depth){0};
    if (!*fv_feed_topic(camera->feed, FV_ROLE_DEPTH)) return FV_OK;
    FV_TRY(catch_up(camera, err));
    fv_error cause;
    fv_status status = find_depth(camera, depth, &cause);
    if (status == FV_ERR_MEMORY) return fv_out_of_memory(err);
    if (status != FV_OK && !camera->warned && camera->frame.time >= settled_seconds) {
        fv_feed_warn(camera->feed, "objects get no position: %s", cause.message);
        camera->warned = true;
    }
    return FV_OK;
}

/* The map moves against the odometry so slowly that its nearest transform is always good. */
const char *fv_ros_camera_pose(const fv_ros_camera *camera, fv_msg_transform *pose) {
    const fv_tf *tf = fv_feed_tf(camera->feed);
    const char *own = fv_header_of(&camera->current)->frame_id, *base = fv_tf_base(tf, own);
    double time = fv_stamp_of(&camera->current);
    const char *odometry = base ? fv_tf_parent(tf, base) : NULL;
    if (odometry && fv_tf_find_near(tf, odometry, own, time, NEAR_SECONDS, pose)) {
        const char *map = fv_tf_ancestor(tf, odometry, "map");
        fv_msg_transform correction;
        if (!map) return odometry;
        fv_tf_find(tf, map, odometry, time, &correction);
        *pose = fv_transform_compose(correction, *pose);
        return map;
    }
    const char *nearer[] = {fv_tf_ancestor(tf, own, "map"), base,
                            fv_tf_ancestor(tf, own, "base_link")};
    for (size_t i = 0; i < FV_COUNT(nearer); i++)
        if (nearer[i] && fv_tf_find_near(tf, nearer[i], own, time, NEAR_SECONDS, pose))
            return nearer[i];
    *pose = FV_TRANSFORM_IDENTITY;
    return own;
}
