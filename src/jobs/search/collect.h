/* Keeping the views that a search has collected (paper B, V-D). */
#pragma once

#include "jobs/settings.h"

#include <fovea/search.h>

/** What the memory gained from one thing. */
typedef struct {
    char object[FV_NAME_MAX + 1];
    size_t thing;
    size_t added, views; /**< How many are new, and how many the object has now. */
    bool provisional;    /**< The object itself is new. */
} fv_gain;

/** Start from all zeros. */
typedef struct {
    fv_gain *items;
    size_t count, capacity;
} fv_gains;

/** Adds the view's collections to the memory, as one change. After a failure, `gains` tells what
 *  was added before it. */
fv_status fv_collect(const fv_job *job, const fv_settings *settings, fv_memory *memory,
                     const fv_search_view *view, fv_gains *gains, fv_error *err);

void fv_gains_free(fv_gains *gains);
