/* One object's inputs, turned into something that can be stored: the slow part of `learn`. */
#pragma once

#include "jobs/export.h"
#include "jobs/video_views.h"

/** The most photos that one object may be taught from at a time. */
#define FV_MAX_EXAMPLES 400

typedef struct {
    fv_lesson *lesson;        /**< Either this is set, */
    fv_stored_views exported; /**< or the inputs were exported views, which go in as they are. */
    fv_box *boxes;            /**< With a lesson: the object in each photo, then each frame. */
    size_t box_count;
    json_t *set_aside;        /**< {"file", "reason"} for each photo that the lesson left out. */
    const char *failed_input; /**< After a failure, the one to blame. */
    const char *cut_video;    /**< A video that gave its views and then failed, or NULL; and why. */
    fv_status damage;
    fv_error cause;
} fv_teaching;

/** `box` is all zeros, or in full-size pixels. Free `teaching` whether this fails or not. */
fv_status fv_teaching_prepare(const fv_job *job, const fv_settings *settings, fv_strings inputs,
                              fv_box box, fv_teaching *teaching, fv_error *err);

/** Only the pictures that such a lesson would be made from. FV_ERR_LIMIT if there are over `most`.
 */
fv_status fv_teaching_gather(const fv_job *job, const fv_settings *settings, fv_strings inputs,
                             size_t most, fv_video_views *views, fv_error *err);

/** `views` gets how many the object has now. */
fv_status fv_teaching_store(const fv_teaching *teaching, fv_memory *memory, const char *name,
                            size_t *views, fv_error *err);

void fv_teaching_free(fv_teaching *teaching);
