/* The common course of the verbs that answer once for each frame of each input. */
#pragma once

#include "io/feed/camera.h"
#include "io/frames.h"
#include "io/sketch.h"
#include "jobs/drawings.h"
#include "jobs/reply.h"

#define FV_MOST_FORESEEN 8

typedef struct {
    fv_sketch sketch;
    fv_image canvas; /**< What the sketch is painted on. If it is left empty, the frame. */
} fv_drawing;

void fv_drawing_free(fv_drawing *drawing);

typedef struct {
    const char *verb;
    fv_strings inputs;
    const char *other_input; /**< One more file that no drawing may overwrite, or NULL. */
    int max_side;
    const char *draw; /**< The folder for drawings, or NULL. */

    /** Called on many threads. `reply` has "input", "frame" and "file" already, and its text starts
     *  with the file's name and ": ". `drawing` is NULL unless one is wanted. */
    fv_status (*answer)(const void *context, const fv_photo *photo, fv_reply *reply,
                        fv_drawing *drawing, fv_error *err);
    const void *context;

    /** For a verb that takes video. Each one gets a `state`, made from `context`. */
    struct {
        fv_status (*begin)(const void *context, void **state, fv_error *err);
        fv_status (*answer)(void *state, const fv_photo *frame, fv_reply *reply,
                            fv_drawing *drawing, fv_error *err);
        void (*end)(void *state);
        /** May be NULL. It is called after `begin`, if the video is a bag or a topic. */
        fv_status (*join)(void *state, fv_ros_camera *camera, fv_error *err);
        /** May be NULL. It is shown the frames that are answered next, to work on them together. */
        fv_status (*foresee)(void *state, const fv_video_frame *frames, size_t count,
                             fv_error *err);
    } video;
} fv_frame_question;

fv_status fv_answer_each_frame(const fv_job *job, const fv_frame_question *question, fv_error *err);

/** Its part for one video. */
fv_status fv_answer_each_video_frame(const fv_job *job, const fv_frame_question *question,
                                     const char *input, fv_drawings *drawings, fv_error *err);
