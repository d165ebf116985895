/* A view's cues and tokens in a few hundred bytes. Each is folded into its own short span with
 * random signs (a count sketch), which keeps distances roughly as they were. */
#pragma once

#include "recognition/description.h"
#include "recognition/index/index_kernels.h"
#include "recognition/terms.h"

typedef struct {
    int8_t values[FV_KEY_VALUES];
} fv_key;

/** How many of the values are in use with these FV_FEATURE_* bits. */
size_t fv_key_size(unsigned features);

/** Either of the last two may be NULL. `in_place` is the mean token of the object as it stands. */
fv_key fv_key_create(const fv_appearance *appearance, const fv_embedding *cut_out,
                     const fv_token *in_place);
fv_key fv_key_of_view(const fv_description *view);

/** Scores keys as `weights` would score the terms that they stand for, less a good match's score,
 *  so that different weights give scores that compare. A scene's keys have only `in_place`. */
fv_key_scale fv_key_scale_for(const fv_evidence *weights, bool in_scene);

/** The two scales that fv_index_compare takes, for keys that are `grey` or not. */
void fv_key_scales_for(unsigned features, bool grey, bool in_scene, fv_key_scale scales[2]);

/** Lays out up to FV_KEY_BATCH keys for the kernel. */
void fv_key_batch_fill(const fv_key *keys, size_t count, fv_key_batch *batch);
