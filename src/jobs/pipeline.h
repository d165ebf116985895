/* Works on a stream of items on all threads, and delivers them in their order. Only a few items
 * exist at a time, so a long stream needs no more memory than a short one. */
#pragma once

#include <fovea/jobs.h>

typedef struct {
    size_t item_size;
    /** Fills in a zeroed item, or returns false at the end. One call at a time. */
    bool (*take)(void *context, void *item);
    /** The slow part. Many calls at a time. */
    void (*work)(void *context, void *item);
    /** Also frees what the item holds. One call at a time, in the order of taking. */
    void (*deliver)(void *context, void *item);
} fv_pipeline;

/** Every item that was taken is delivered. No more are taken once the job is told to stop. */
fv_status fv_pipeline_run(const fv_job *job, const fv_pipeline *stages, void *context,
                          fv_error *err);
