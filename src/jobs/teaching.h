/* One object's inputs, turned into something that can be stored: the slow part of `learn`. */
#pragma once

#include "jobs/export.h"

#include <fovea/recognition.h>

/** The most photos that one object may be taught from at a time. */
#define FV_MAX_EXAMPLES 400

typedef struct {
    fv_lesson *lesson;        /**< Either this is set, */
    fv_stored_views exported; /**< or the inputs were exported views, which go in as they are. */
    fv_box *boxes;            /**< With a lesson: the object in each photo, at full size. */
    size_t box_count;
    const char *failed_input; /**< After a failure, the one to blame. */
} fv_teaching;

/** `box` is all zeros, or in full-size pixels. Free `teaching` whether this fails or not. */
fv_status fv_teaching_prepare(fv_strings inputs, fv_box box, const fv_recognition_options *options,
                              fv_teaching *teaching, fv_error *err);

/** `views` gets how many the object has now. */
fv_status fv_teaching_store(const fv_teaching *teaching, fv_memory *memory, const char *name,
                            size_t *views, fv_error *err);

void fv_teaching_free(fv_teaching *teaching);
