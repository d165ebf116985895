/* Many frames that show one object, loaded together. */
#pragma once

#include "io/frames.h"

#include <fovea/jobs.h>

typedef struct {
    fv_frame *frames;
    size_t count, capacity;
} fv_showing;

/** Adds the frames of an input, not yet loaded: all, or `most` of them, evenly spaced. `held` is
 *  as for fv_frames_open. */
fv_status fv_showing_add(fv_showing *showing, const char *input, const fv_input *held, size_t most,
                         fv_error *err);

/** Loads them on all threads, and with `masks` their mask files too. `failed` gets the index of the
 *  first frame that fails. */
fv_status fv_showing_load(fv_showing *showing, bool masks, size_t *failed, fv_error *err);

void fv_showing_free(fv_showing *showing);
