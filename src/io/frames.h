/* The frames that an INPUT holds: a photo's one, or one for each photo in a folder.
 *
 *     while (fv_frames_next(frames, &frame, &found, err) == FV_OK && found) {
 *         fv_frame_load(&frame, err);
 *         fv_frame_free(&frame);
 *     }
 *
 * Taking a frame is kept apart from loading it, so that photos can be decoded on many threads. */
#pragma once

#include "base/alloc.h"

#include <fovea/jobs.h>
#include <fovea/photo.h>

typedef struct fv_frames fv_frames;

typedef struct {
    char *path;     /**< The file that it comes from. */
    bool in_folder; /**< The input was a folder, and `path` is one of its photos. */
    size_t index;   /**< Within the input, from 0. */
    int max_side;
    fv_photo photo;       /**< Set once it is loaded. */
    const fv_input *held; /**< If set, `path` is only its name. */
    fv_inputs beside;     /**< With `held`: what else is in RAM, where its mask may be. */
} fv_frame;

/** NULL if none has this name. */
const fv_input *fv_input_named(fv_inputs inputs, const char *name);

/** Frames will be shrunk to `max_side`, as by fv_photo_read. A folder with no photo is an error.
 *  `held` is the input itself if it is in RAM, else NULL. */
fv_status fv_frames_open(const char *input, const fv_input *held, int max_side, fv_frames **frames,
                         fv_error *err);

/** Accepts a pointer to NULL. */
void fv_frames_close(fv_frames **frames);

/** How many there are in all, or 0 if that is not known. */
size_t fv_frames_count(const fv_frames *frames);

/** `found` is false after the last frame. A frame may outlive `frames`. */
fv_status fv_frames_next(fv_frames *frames, fv_frame *frame, bool *found, fv_error *err);

/** Does nothing if it has its pixels already. */
fv_status fv_frame_load(fv_frame *frame, fv_error *err);

/** If there is a STEM.mask.png beside a loaded frame's file, it becomes the photo's mask. */
fv_status fv_frame_load_mask(fv_frame *frame, fv_error *err);

void fv_frame_free(fv_frame *frame);
