/* A view's cues in a few hundred bytes. Each is folded into its own short span with random signs (a
 * count sketch), which keeps distances roughly as they were. */
#pragma once

#include "recognition/description.h"
#include "recognition/index/index_kernels.h"
#include "recognition/terms.h"

typedef struct {
    int8_t values[FV_KEY_VALUES];
} fv_key;

/** How many of the values are in use. */
size_t fv_key_size(void);

fv_key fv_key_of_appearance(const fv_appearance *appearance);

/** Scores keys as `weights` would score the terms that they stand for, less a good match's score,
 *  so that different weights give scores that compare. */
fv_key_scale fv_key_scale_for(const fv_evidence *weights);

/** Lays out up to FV_KEY_BATCH keys for the kernel. */
void fv_key_batch_fill(const fv_key *keys, size_t count, fv_key_batch *batch);
