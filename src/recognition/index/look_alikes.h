/* The objects that look most like a taught one, by the index's keys alone. */
#pragma once

#include "recognition/index/index.h"

enum { FV_MOST_LOOK_ALIKES = 7 };

typedef struct {
    size_t object;
    /** Over the views of the one asked about, in units of rank, less what a good match scores. */
    float mean, best;
} fv_look_alike;

/** Highest mean first. */
typedef struct {
    fv_look_alike items[FV_MOST_LOOK_ALIKES];
    size_t count;
} fv_look_alikes;

/** Fills in one list for each of `objects`. Many at once cost far less than each alone. */
fv_status fv_index_look_alikes(const fv_index *index, unsigned features, const size_t *objects,
                               size_t count, fv_look_alikes *lists, fv_error *err);
