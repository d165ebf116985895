/* Reads a recording a few frames ahead on a thread of its own, so that decoding and the caller's
 * work overlap. */
#pragma once

#include <fovea/video.h>

/** The most frames that exist at once: the caller's, and those read ahead. */
#define FV_AHEAD_SLOTS 8

typedef struct fv_ahead fv_ahead;

/** Fills `frame` with pixels that last until `slot` comes again, or leaves it zeroed at the end. */
typedef fv_status (*fv_frame_maker)(void *context, size_t slot, fv_video_frame *frame,
                                    fv_error *err);

/** Until fv_ahead_stop, `context` belongs to the thread. NULL if none can be had. */
fv_ahead *fv_ahead_start(fv_frame_maker make, void *context, int frame_pixels);

/** Gives what `make` gave, in order. The frame before it is given up. An end or a failure stays. */
fv_status fv_ahead_take(fv_ahead *ahead, fv_video_frame *frame, fv_error *err);

/** Accepts NULL. */
void fv_ahead_stop(fv_ahead *ahead);
