#include "io/feed/camera_state.h"

#include "base/clock.h"
#include "image/colour.h"
#include "image/resize.h"
#include "rosmsg/picture.h"

#include <stdio.h>
#include <string.h>

/* A longer step between two frames of a bag is taken for a jump of its clock. */
static const double MAX_FRAME_SECONDS = 10, USUAL_FRAME_SECONDS = 1.0 / 30;
/* Discovery alone can take seconds, so a short time to reconnect is no reason to give up. */
static const double POLL_SECONDS = 0.1, LEAST_PATIENCE_SECONDS = 4;

fv_status fv_ros_camera_open(const char *input, const fv_video_options *options,
                             fv_ros_camera **camera, fv_error *err) {
    fv_ros_camera *made = *camera = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    *made = (fv_ros_camera){.input = fv_duplicate_text(input), .options = *options};
    fv_feed_options wishes = {FV_ROLE_IMAGE, options->purpose ? options->purpose : "viewer",
                              options->on_warning, options->context};
    fv_status status =
        made->input ? fv_feed_open(input, &wishes, &made->feed, err) : fv_out_of_memory(err);
    if (status == FV_OK) return FV_OK;
    fv_error_prefix(err, "%s", input);
    fv_ros_camera_close(made);
    *camera = NULL;
    return status;
}

static fv_feed_message take_at(fv_feed_message *items, size_t *count, size_t index) {
    fv_feed_message taken = items[index];
    memmove(items + index, items + index + 1, (--*count - index) * sizeof *items);
    return taken;
}

void fv_ros_camera_close(fv_ros_camera *camera) {
    if (!camera) return;
    while (camera->ahead_count) fv_free(camera->ahead[--camera->ahead_count].body);
    while (camera->depth_count) fv_free(camera->depths[--camera->depth_count].body);
    fv_free(camera->current.body);
    fv_free(camera->info);
    fv_free(camera->depth_info);
    fv_image_free(&camera->frame.picture);
    fv_feed_close(camera->feed);
    fv_free(camera->input);
    fv_free(camera);
}

static void replace_info(fv_msg_camera_info **info, void *newer) {
    fv_free(*info);
    *info = newer;
}

fv_status fv_ros_camera_pull(fv_ros_camera *camera, double seconds, bool *got, fv_error *err) {
    fv_feed_message message;
    FV_TRY(fv_feed_next(camera->feed, seconds, &message, got, err));
    if (!message.body) return FV_OK;
    if (message.role == FV_ROLE_IMAGE) {
        if (camera->ahead_count && fv_feed_node(camera->feed)) {
            fv_free(take_at(camera->ahead, &camera->ahead_count, 0).body);
            camera->passed++;
        }
        camera->ahead[camera->ahead_count++] = message;
    } else if (message.role == FV_ROLE_DEPTH) {
        if (camera->depth_count == FV_KEPT_DEPTHS)
            fv_free(take_at(camera->depths, &camera->depth_count, 0).body);
        camera->depths[camera->depth_count++] = message;
    } else if (message.kind == FV_MSG(camera_info)) {
        replace_info(message.role == FV_ROLE_IMAGE_INFO ? &camera->info : &camera->depth_info,
                     message.body);
    } else {
        fv_free(message.body);
    }
    return FV_OK;
}

static bool should_stop(const fv_ros_camera *camera) {
    return camera->options.should_stop && camera->options.should_stop(camera->options.context);
}

/* An image that came while the last frame waited for its depth gives way to a newer one. */
static fv_status await_live_image(fv_ros_camera *camera, double give_up, fv_error *err) {
    int64_t passed = camera->passed;
    for (bool got = camera->ahead_count; got && passed == camera->passed;)
        FV_TRY(fv_ros_camera_pull(camera, 0, &got, err));
    for (bool got; !camera->ahead_count && !should_stop(camera);) {
        if (fv_steady_time() > give_up) return fv_feed_explain(camera->feed, err);
        FV_TRY(fv_ros_camera_pull(camera, POLL_SECONDS, &got, err));
    }
    return FV_OK;
}

static fv_status await_recorded_image(fv_ros_camera *camera, fv_error *err) {
    for (bool got = true; got && !camera->ahead_count;)
        FV_TRY(fv_ros_camera_pull(camera, 0, &got, err));
    if (camera->ahead_count) return FV_OK;
    return camera->frame.picture.pixels ? fv_feed_damage(camera->feed, err)
                                        : fv_feed_explain(camera->feed, err);
}

static void replace_picture(fv_image *picture, fv_image *newer) {
    fv_image_free(picture);
    *picture = *newer;
    *newer = (fv_image){0};
}

/* In colour, and at the size of the first. */
static fv_status develop(const fv_feed_message *message, fv_image *picture, fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image fresh = {0}, changed = {0};
    FV_TRY(fv_picture_from_msg(message->kind, message->body, &fresh, err));
    if (fresh.channels != 3) {
        FV_TRY(fv_to_rgb(&fresh, &changed, err));
        replace_picture(&fresh, &changed);
    }
    if (picture->pixels && (fresh.width != picture->width || fresh.height != picture->height)) {
        FV_TRY(fv_resize(&fresh, picture->width, picture->height, &changed, err));
        replace_picture(&fresh, &changed);
    }
    replace_picture(picture, &fresh);
    return FV_OK;
}

static void stamp_frame(fv_ros_camera *camera, bool first) {
    bool live = fv_feed_node(camera->feed);
    double time = live ? fv_steady_time() : fv_stamp_of(&camera->current);
    double step = time - camera->last_time;
    camera->last_time = time;
    if (!first)
        camera->frame.time +=
            live || (step > 0 && step <= MAX_FRAME_SECONDS) ? step : USUAL_FRAME_SECONDS;
}

static fv_status read_frame(fv_ros_camera *camera, const fv_video_frame **frame, fv_error *err) {
    double give_up = fv_steady_time() + fmax(camera->options.reconnect, LEAST_PATIENCE_SECONDS);
    bool first = !camera->frame.picture.pixels;
    for (;;) {
        FV_TRY(fv_feed_node(camera->feed) ? await_live_image(camera, give_up, err)
                                          : await_recorded_image(camera, err));
        if (!camera->ahead_count) return FV_OK;
        fv_free(camera->current.body);
        camera->current = take_at(camera->ahead, &camera->ahead_count, 0);
        camera->frame.index = camera->passed++;
        fv_error cause;
        fv_status status = develop(&camera->current, &camera->frame.picture, &cause);
        if (status == FV_OK) break;
        if (status == FV_ERR_MEMORY) return fv_out_of_memory(err);
        fv_feed_drop(camera->feed, FV_ROLE_IMAGE, cause.message);
    }
    stamp_frame(camera, first);
    *frame = &camera->frame;
    return FV_OK;
}

fv_status fv_ros_camera_read(fv_ros_camera *camera, const fv_video_frame **frame, fv_error *err) {
    fv_status status = read_frame(camera, frame, err);
    if (status != FV_OK) fv_error_prefix(err, "%s", camera->input);
    return status;
}

fv_feed *fv_ros_camera_feed(const fv_ros_camera *camera) {
    return camera->feed;
}

fv_msg_header fv_ros_camera_header(const fv_ros_camera *camera) {
    return *fv_header_of(&camera->current);
}

void fv_ros_camera_prefix(const fv_ros_camera *camera, char prefix[FV_DDS_NAME]) {
    const char *topic = fv_feed_topic(camera->feed, FV_ROLE_IMAGE);
    int length = (int)fv_topic_camera_length(topic);
    snprintf(prefix, FV_DDS_NAME, "/fovea%s%.*s", length ? "" : "/camera", length, topic);
}
