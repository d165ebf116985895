/* A recording's bytes for FFmpeg, from a file or from RAM. */
#pragma once

#include "io/video/module.h"

#include <libavformat/avio.h>

/** Returns FFmpeg's code. */
int fv_recording_open(const fv_source *source, AVIOContext **file);

/** Accepts a pointer to NULL. */
void fv_recording_close(const fv_source *source, AVIOContext **file);
