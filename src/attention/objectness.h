/* How much a region looks like a whole object. */
#pragma once

#include "attention/cues.h"
#include "attention/mser.h"

/** Scores each MSER of a map of the cues' size, from 0 to 1. Each box is first trimmed
 *  to the edges in its region, which cuts off the halo that blurred cues have on a plain
 * background. A region with no edge in it scores 0. */
fv_status fv_objectness(const fv_cues *cues, fv_msers *msers, float *scores, fv_error *err);
