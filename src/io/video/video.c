/* Checks the caller's arguments, hands ROS 2 data to its own reader, and loads FFmpeg for the rest
 * when it is first needed. */
#include "base/error.h"
#include "base/maths.h"
#include "base/module.h"
#include "image/image.h"
#include "io/feed/address.h"
#include "io/feed/camera.h"
#include "io/file.h"
#include "io/photo_format.h"
#include "io/video/module.h"

#include <fovea/runtime.h>

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

enum { V4L2_MAJOR_NUMBER = 81, MAX_FPS = 1000, ROS_FPS = 30 };

/* One of the two is set. */
struct fv_video {
    fv_movie *movie;
    fv_ros_camera *ros;
};

/* Set before any handle exists. */
static const fv_video_module *_Atomic ffmpeg;

static fv_status load(const char *module, const char *symbol, const char *source,
                      const void **table, fv_error *err) {
    fv_status status = fv_module_load(module, symbol, table, err);
    if (status != FV_OK)
        fv_error_prefix(err, "%s: video needs FFmpeg and -DFOVEA_VIDEO=ON", source);
    return status;
}

static fv_status load_ffmpeg(const char *source, fv_error *err) {
    const void *table;
    FV_TRY(load("video", "fv_video_table", source, &table, err));
    ffmpeg = table;
    return FV_OK;
}

fv_video_options fv_video_defaults(void) {
    return (fv_video_options){.reconnect = 30};
}

bool fv_video_is_stream(const char *source) {
    static const char *const schemes[] = {"rtsp://", "rtsps://", "http://", "https://"};
    for (size_t i = 0; i < FV_COUNT(schemes); i++)
        if (strncasecmp(source, schemes[i], strlen(schemes[i])) == 0) return true;
    return false;
}

static bool is_camera(const struct stat *file) {
    return S_ISCHR(file->st_mode) && major(file->st_rdev) == V4L2_MAJOR_NUMBER;
}

static bool starts_like_video(const char *path) {
    uint8_t start[FV_VIDEO_SIGNATURE_BYTES];
    return fv_starts_like_video(&(fv_bytes){start, fv_file_peek(path, start, sizeof start)});
}

bool fv_is_video(const char *source) {
    if (fv_video_is_stream(source) || fv_is_ros_input(source)) return true;
    struct stat file;
    if (stat(source, &file) != 0) return false;
    if (!S_ISREG(file.st_mode)) return is_camera(&file);
    if (fv_is_photo_file(source)) return false;
    /* A broken file that is named as a photo is best explained as one. */
    return !fv_is_photo_name(source) || starts_like_video(source);
}

static fv_status classify(const char *name, fv_source_kind *kind, fv_error *err) {
    *kind = fv_video_is_stream(name) ? FV_SOURCE_STREAM
            : fv_is_ros_input(name)  ? FV_SOURCE_ROS
                                     : FV_SOURCE_FILE;
    if (*kind != FV_SOURCE_FILE) return FV_OK;
    struct stat file;
    if (stat(name, &file) != 0)
        return fv_fail(err, errno == ENOENT ? FV_ERR_NOT_FOUND : FV_ERR_IO,
                       "%s: %s; give a video, a camera, or an rtsp or http URL", name,
                       strerror(errno));
    if (S_ISDIR(file.st_mode))
        return fv_fail(err, FV_ERR_FORMAT, "%s: this is a folder; give a video", name);
    if (S_ISREG(file.st_mode) && file.st_size == 0)
        return fv_fail(err, FV_ERR_FORMAT, "%s: the file is empty; record or copy it again", name);
    if (!S_ISCHR(file.st_mode)) return FV_OK;
    if (!is_camera(&file))
        return fv_fail(err, FV_ERR_FORMAT, "%s: this device is not a camera; try /dev/video0",
                       name);
    *kind = FV_SOURCE_CAMERA;
    return FV_OK;
}

static fv_status open_source(const fv_source *source, fv_video **video, fv_error *err) {
    FV_OWNED fv_video *made = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    FV_TRY(source->kind == FV_SOURCE_ROS
               ? fv_ros_camera_open(source->name, &source->options, &made->ros, err)
               : ffmpeg->open(source, &made->movie, err));
    *video = made;
    made = NULL;
    return FV_OK;
}

fv_status fv_video_open(const char *source, const fv_video_options *options, fv_video **video,
                        fv_error *err) {
    *video = NULL;
    if (options->width < 0 || options->height < 0 || !(options->fps >= 0) ||
        !(options->reconnect >= 0))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "%s: the size, the frame rate and the time to reconnect cannot be negative",
                       source);
    fv_source request = {.name = source, .options = *options, .threads = fv_threads()};
    FV_TRY(classify(source, &request.kind, err));
    if (request.kind != FV_SOURCE_ROS) FV_TRY(load_ffmpeg(source, err));
    if (request.kind == FV_SOURCE_CAMERA) {
        const void *table;
        FV_TRY(load("camera", "fv_camera_table", source, &table, err));
        ((const fv_camera_module *)table)->register_devices();
    }
    return open_source(&request, video, err);
}

fv_status fv_video_decode(const char *name, const void *data, size_t size, fv_video **video,
                          fv_error *err) {
    *video = NULL;
    if (!data || size == 0)
        return fv_fail(err, FV_ERR_FORMAT, "%s: the file is empty; record or copy it again", name);
    FV_TRY(load_ffmpeg(name, err));
    fv_source request = {name, FV_SOURCE_FILE, .threads = fv_threads(), .data = data, .size = size};
    return open_source(&request, video, err);
}

fv_ros_camera *fv_video_ros_camera(const fv_video *video) {
    return video->ros;
}

static fv_video_facts facts_of(const fv_video *video) {
    if (video->movie) return ffmpeg->facts(video->movie);
    const fv_feed *feed = fv_ros_camera_feed(video->ros);
    return (fv_video_facts){fv_feed_node(feed) != NULL, ROS_FPS, fv_feed_length(feed)};
}

bool fv_video_is_live(const fv_video *video) {
    return facts_of(video).live;
}

float fv_video_fps(const fv_video *video) {
    return facts_of(video).fps;
}

size_t fv_video_length(const fv_video *video) {
    return facts_of(video).length;
}

fv_status fv_video_read(fv_video *video, const fv_video_frame **frame, fv_error *err) {
    *frame = NULL;
    return video->ros ? fv_ros_camera_read(video->ros, frame, err)
                      : ffmpeg->read(video->movie, frame, err);
}

void fv_video_close(fv_video *video) {
    if (!video) return;
    if (video->movie) ffmpeg->close(video->movie);
    fv_ros_camera_close(video->ros);
    fv_free(video);
}

fv_status fv_video_writer_create(const char *path, float fps, fv_video_writer **writer,
                                 fv_error *err) {
    *writer = NULL;
    if (!(fps > 0 && fps <= MAX_FPS))
        return fv_fail(err, FV_ERR_ARGUMENT, "%s: the frame rate must be above 0 and at most %d",
                       path, MAX_FPS);
    FV_TRY(load_ffmpeg(path, err));
    return ffmpeg->create_writer(path, fps, fv_threads(), writer, err);
}

fv_status fv_video_write(fv_video_writer *writer, const fv_video_frame *frame, fv_error *err) {
    FV_TRY(fv_image_check(&frame->picture, err));
    if (frame->picture.channels != 3)
        return fv_fail(err, FV_ERR_ARGUMENT, "a video's frames must have 3 channels");
    return ffmpeg->write(writer, frame, err);
}

fv_status fv_video_writer_close(fv_video_writer *writer, fv_error *err) {
    return writer ? ffmpeg->close_writer(writer, err) : FV_OK;
}
