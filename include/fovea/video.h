/* Frames from video files, V4L2 cameras, network streams and ROS 2, and frames into video files.
 *
 *     fv_video_options options = fv_video_defaults();
 *     fv_video_open("clip.mp4", &options, &video, &err);
 *     const fv_video_frame *frame;
 *     while (fv_video_read(video, &frame, &err) == FV_OK && frame) use(&frame->picture);
 *     fv_video_close(video);
 *
 * FFmpeg is loaded by the first call. A build without it answers FV_ERR_UNSUPPORTED. */
#pragma once

#include <fovea/image.h>

#include <stdbool.h>

/** The most pixels in one frame: 8192 by 4320. */
#define FV_VIDEO_MAX_PIXELS 35389440

typedef struct {
    int width, height; /**< What to ask of a camera. 0: whatever it is set to. */
    float fps;         /**< Likewise. */
    float reconnect;   /**< Seconds for which a broken live source is tried again. Default 30. */
    /** Asked on the calling thread, several times a second, while a call waits for a live source.
     *  Once it answers true, the video ends. May be NULL. */
    bool (*should_stop)(void *context);
    void *context;
    /** Told, on the calling thread, of a ROS 2 topic that is silent or malformed. May be NULL. */
    void (*on_warning)(void *context, const char *text);
    const char *purpose; /**< A ROS 2 node is named fovea_PURPOSE_CAMERA. NULL: "viewer". */
} fv_video_options;

FV_API fv_video_options fv_video_defaults(void);

typedef struct {
    fv_image picture; /**< Colour, upright, and the same size all through a video. */
    int64_t index;    /**< From 0. Dropped frames are counted, so on a live source it can jump. */
    double time;      /**< Seconds since the first frame. It never goes back. */
} fv_video_frame;

typedef struct fv_video fv_video;

/** Whether `source` is an rtsp, rtsps, http or https URL. */
FV_API bool fv_video_is_stream(const char *source);

/** Whether `source` is for fv_video_open and not for fv_photo_read: a stream, a camera, ROS 2 data,
 * or a file that does not hold a photo. It loads nothing. */
FV_API bool fv_is_video(const char *source);

/** `source` is a file, whose content decides its format; a camera, such as /dev/video0; or a
 *  stream's URL. A file is never followed to other files or addresses, so playlists are refused.
 *  It may also be "ros2:/TOPIC", a bag, or "BAG:/TOPIC", which need no FFmpeg. */
FV_API fv_status fv_video_open(const char *source, const fv_video_options *options,
                               fv_video **video, fv_error *err);

/** The same for a file's bytes, which are borrowed until it is closed. Messages call it `name`. */
FV_API fv_status fv_video_decode(const char *name, const void *data, size_t size, fv_video **video,
                                 fv_error *err);

/** True for a camera, a ROS 2 topic, and for a stream that states no length. */
FV_API bool fv_video_is_live(const fv_video *video);

/** Frames a second, as the source states it. ROS 2 states none, and gives 30. */
FV_API float fv_video_fps(const fv_video *video);

/** About how many frames there are, or 0 if the source does not say. */
FV_API size_t fv_video_length(const fv_video *video);

/** Gives the next frame, which lasts until the next call, or NULL at the end. A live source gives
 *  its newest frame and drops those before it. A recording that is cut off or damaged gives every
 *  frame that can be read, and then FV_ERR_FORMAT in place of the end. */
FV_API fv_status fv_video_read(fv_video *video, const fv_video_frame **frame, fv_error *err);

/** Accepts NULL. */
FV_API void fv_video_close(fv_video *video);

typedef struct fv_video_writer fv_video_writer;

/** The ending of `path`, such as .mp4, .mkv or .avi, chooses the format. The file is made, or
 *  replaced, when the first frame comes. `fps` is the usual rate. */
FV_API fv_status fv_video_writer_create(const char *path, float fps, fv_video_writer **writer,
                                        fv_error *err);

/** Adds a colour picture, to be shown at the frame's time. The first sets the size, which is
 *  rounded up to even numbers. */
FV_API fv_status fv_video_write(fv_video_writer *writer, const fv_video_frame *frame,
                                fv_error *err);

/** Completes the file, and frees the writer even if that fails. Accepts NULL. */
FV_API fv_status fv_video_writer_close(fv_video_writer *writer, fv_error *err);
