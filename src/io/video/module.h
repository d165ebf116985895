/* What the two FFmpeg modules export. The calls are those of fovea/video.h. */
#pragma once

#include <fovea/video.h>

/** A video that FFmpeg reads. */
typedef struct fv_movie fv_movie;

typedef enum { FV_SOURCE_FILE, FV_SOURCE_CAMERA, FV_SOURCE_STREAM, FV_SOURCE_ROS } fv_source_kind;

typedef struct {
    const char *name;
    fv_source_kind kind;
    fv_video_options options;
    int threads;
    const uint8_t *data; /* The file itself, if it is in RAM. */
    size_t size;
} fv_source;

typedef struct {
    bool live;
    float fps;
    size_t length;
} fv_video_facts;

typedef struct {
    fv_status (*open)(const fv_source *source, fv_movie **video, fv_error *err);
    fv_video_facts (*facts)(const fv_movie *video);
    fv_status (*read)(fv_movie *video, const fv_video_frame **frame, fv_error *err);
    void (*close)(fv_movie *video);
    fv_status (*create_writer)(const char *path, float fps, int threads, fv_video_writer **writer,
                               fv_error *err);
    fv_status (*write)(fv_video_writer *writer, const fv_video_frame *frame, fv_error *err);
    fv_status (*close_writer)(fv_video_writer *writer, fv_error *err);
} fv_video_module;

typedef struct {
    void (*register_devices)(void);
} fv_camera_module;
