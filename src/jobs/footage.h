/* A video, camera or stream as the input of a job, and the annotated video that is made from it.
 *
 *     FV_SCOPED(fv_footage_close) fv_footage footage = {0};
 *     FV_TRY(fv_footage_open(job, &settings, input, draw, &footage, err));
 *     while (fv_footage_next(&footage)) FV_TRY(use(footage.frame, err));
 *     return fv_footage_finish(&footage, err);
 */
#pragma once

#include "io/sketch.h"
#include "jobs/settings.h"

typedef struct {
    const fv_job *job;
    const char *input;
    fv_video *video;
    fv_video_writer *writer;     /**< NULL unless a drawing is wanted. */
    const fv_video_frame *frame; /**< The one in hand; NULL after the last. */
    bool ended;                  /**< Set it to read no further. */
    bool stopped;
    fv_status damage; /**< Why the frames ended, if not because the video did. */
    fv_error cause;
} fv_footage;

/** `draw` is the path of the annotated video, or NULL. */
fv_status fv_footage_open(const fv_job *job, const fv_settings *settings, const char *input,
                          const char *draw, fv_footage *footage, fv_error *err);

/** Whether the job is told to stop, now or earlier. */
bool fv_footage_is_stopped(fv_footage *footage);

/** False at the end, after the job's `seconds`, when it is told to stop, and at a failure. */
bool fv_footage_next(fv_footage *footage);

/** Adds the frame in hand to the annotated video, with the sketch painted on it. */
fv_status fv_footage_draw(fv_footage *footage, const fv_sketch *sketch, fv_error *err);

/** Called for each frame, and once more after the last. */
typedef fv_status (*fv_observation_handler)(void *context, fv_footage *footage,
                                            const fv_observation *seen, fv_error *err);

/** Runs an observer over all the frames. Damage to the video is left for fv_footage_finish. */
fv_status fv_footage_observe(fv_footage *footage, const fv_observer_options *options,
                             fv_observation_handler handle, void *context, fv_error *err);

/** Completes the annotated video, and then reports any damage. */
fv_status fv_footage_finish(fv_footage *footage, fv_error *err);

void fv_footage_close(fv_footage *footage);

/** Puts the input's name before the message of a failure. */
fv_status fv_footage_blame(const fv_footage *footage, fv_status status, fv_error *err);

#define FV_NOTHING_SHOWN                                                                           \
    "nothing was shown; move and turn the object inside the picture, or move the camera round it"
