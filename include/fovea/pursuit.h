/* Smooth pursuit: follow one object from frame to frame.
 *
 *     fv_tracker_create(&first, box, FV_METHOD_DEFAULT, &tracker, &err);
 *     fv_tracker_update(tracker, &next, &track, &err);
 *     if (track.held) use(track.box);
 *
 * Frames are grey or colour, all of one size, and are borrowed for the call. */
#pragma once

#include <fovea/image.h>
#include <fovea/runtime.h>

#include <stdbool.h>

/** The least width and height of a frame. */
#define FV_PURSUIT_MIN_SIDE 16

typedef struct fv_tracker fv_tracker;

typedef struct {
    bool held;        /**< False while the object is hidden or gone. It is still being sought. */
    fv_box box;       /**< Where it is, or was last held. It may reach outside the frame. */
    float confidence; /**< From 0 to 1: how like the object that box looks. */
} fv_track;

/** Starts on the object in `box`; FV_ERR_ARGUMENT if under 2 by 2 pixels of it are in the frame.
 *  The default method follows size and turn, notices loss, and picks the object up again.
 *  FV_METHOD_PAPER is paper A's mean shift and motion history, whose box keeps its size. */
FV_API fv_status fv_tracker_create(const fv_image *frame, fv_box box, fv_method method,
                                   fv_tracker **tracker, fv_error *err);

FV_API fv_status fv_tracker_update(fv_tracker *tracker, const fv_image *frame, fv_track *track,
                                   fv_error *err);

/** Accepts NULL. */
FV_API void fv_tracker_destroy(fv_tracker *tracker);
