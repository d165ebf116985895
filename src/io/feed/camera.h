/* An image topic, of a bag or the network, as a video; and the depth that goes with each frame. */
#pragma once

#include "io/feed/feed.h"
#include "rosmsg/depth.h"

#include <fovea/video.h>

typedef struct fv_ros_camera fv_ros_camera;

/** What stands behind a video that is a bag or a topic; else NULL. */
fv_ros_camera *fv_video_ros_camera(const fv_video *video);

/* As in fovea/video.h. */
fv_status fv_ros_camera_open(const char *input, const fv_video_options *options,
                             fv_ros_camera **camera, fv_error *err);
fv_status fv_ros_camera_read(fv_ros_camera *camera, const fv_video_frame **frame, fv_error *err);
void fv_ros_camera_close(fv_ros_camera *camera);

fv_feed *fv_ros_camera_feed(const fv_ros_camera *camera);

/** Of the frame in hand. */
fv_msg_header fv_ros_camera_header(const fv_ros_camera *camera);

/** Such as "/fovea/oakd/rgb", under which this camera's results belong. It needs a frame. */
void fv_ros_camera_prefix(const fv_ros_camera *camera, char prefix[FV_DDS_NAME]);

typedef struct {
    fv_plane depth; /**< Pixel for pixel with the frame. Free it with fv_plane_free. */
    fv_lens lens;
} fv_frame_depth;

/** The depth that was taken with the frame in hand, which it reads ahead or waits a moment for, as
 *  it does for tf. Left zeroed if there is none; if that can be mended, it warns once. The feed
 * must want its context. */
fv_status fv_ros_camera_depth(fv_ros_camera *camera, fv_frame_depth *depth, fv_error *err);

/** The camera at the frame's stamp, in the widest frame that tf allows: the map, the odometry's,
 * the base, or else its own. The name holds until the next frame. */
const char *fv_ros_camera_pose(const fv_ros_camera *camera, fv_msg_transform *pose);
