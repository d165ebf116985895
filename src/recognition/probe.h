/* Matching all of a picture's features with all objects would take most of a question's time, so a
 * sample of the features picks the objects that are worth it. */
#pragma once

#include "recognition/known.h"

/** The most objects that are picked. */
#define FV_PROBE_PICKS 12

/** Picks those with the most votes from the sample, and then those with the highest `ranks`, which
 *  it overwrites. `picks` gets their places in the shortlist, and `count` their number. */
fv_status fv_probe(fv_shortlist shortlist, const fv_features *features, float *ranks,
                   size_t picks[FV_PROBE_PICKS], size_t *count, fv_error *err);
