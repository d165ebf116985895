/* What camera.c and camera_depth.c share. */
#pragma once

#include "io/feed/camera.h"

enum { FV_MOST_IMAGES_AHEAD = 8, FV_KEPT_DEPTHS = 12 };

/* Each holds Image or CompressedImage messages, the oldest first. */
struct fv_ros_camera {
    char *input;
    fv_video_options options;
    fv_feed *feed;

    fv_feed_message current;
    fv_feed_message ahead[FV_MOST_IMAGES_AHEAD], depths[FV_KEPT_DEPTHS];
    size_t ahead_count, depth_count;
    fv_msg_camera_info *info, *depth_info;

    fv_video_frame frame;
    int64_t passed;   /* Images before the first of those ahead. */
    double last_time; /* Of the last frame: its stamp in a bag, and its arrival if live. */
    bool warned;
};

static inline const fv_msg_header *fv_header_of(const fv_feed_message *picture) {
    return picture->body;
}

static inline double fv_stamp_of(const fv_feed_message *picture) {
    return fv_msg_seconds(fv_header_of(picture)->stamp);
}

/** Files the feed's next message. There must be room for an image. */
fv_status fv_ros_camera_pull(fv_ros_camera *camera, double seconds, bool *got, fv_error *err);
