/* Keeps up with a live source on a thread of its own, so that a slow reader never falls behind.
 * The thread mostly waits for the source, which is why it is not one of the pool's. */
#pragma once

#include "io/video_ffmpeg/decoder.h"

typedef struct fv_live fv_live;

/** Borrows the open `decoder` until fv_live_stop, and opens it again whenever it breaks. */
fv_status fv_live_start(fv_decoder *decoder, AVIOInterruptCB interrupt, fv_live **live,
                        fv_error *err);

/** Waits for a frame that has not been taken, and sets the index and time of `stamp`. Leaves
 *  `frame` empty if the source's should_stop says so first. */
fv_status fv_live_take(fv_live *live, AVFrame *frame, fv_video_frame *stamp, fv_error *err);

/** The interrupt must already answer true. Accepts NULL. */
void fv_live_stop(fv_live *live);
