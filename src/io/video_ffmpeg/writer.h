/* Writing a video: see fv_video_writer in fovea/video.h. */
#pragma once

#include <fovea/video.h>

fv_status fv_encoder_create(const char *path, float fps, int threads, fv_video_writer **writer,
                            fv_error *err);
fv_status fv_encoder_write(fv_video_writer *writer, const fv_video_frame *frame, fv_error *err);
fv_status fv_encoder_close(fv_video_writer *writer, fv_error *err);
