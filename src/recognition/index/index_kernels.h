#pragma once

#include "base/cpu.h"

#include <stddef.h>
#include <stdint.h>

enum {
    FV_KEY_VALUES = 672, /**< At most. */
    FV_KEY_SPANS = 12,
    FV_KEY_BATCH = 16, /**< Keys of a question that are compared at once. */
    FV_HITS = 12,      /**< The nearest signatures kept for a feature. */
};

/** A score is offset - sum of weight * log(floor + squared distance), over the spans. Those of
 *  no weight are not read. */
typedef struct {
    uint32_t ends[FV_KEY_SPANS]; /**< Multiples of 16. */
    float floors[FV_KEY_SPANS], weights[FV_KEY_SPANS], offset;
} fv_key_scale;

typedef struct {
    int16_t values[FV_KEY_VALUES / 2][FV_KEY_BATCH][2];
} fv_key_batch;

typedef struct {
    uint32_t distance, list, place;
} fv_hit;

typedef struct {
    /** Each key of the batch against one object, taking for each span the view that fits best.
     *  The logarithm is good to 0.01. There is at least one view. */
    void (*score)(const fv_key_batch *batch, const int8_t *const *views, size_t view_count,
                  const fv_key_scale *scale, float scores[FV_KEY_BATCH]);

    /** The same for one key, in a fraction of a batch's time. */
    float (*score_one)(const int8_t *key, const int8_t *const *views, size_t view_count,
                       const fv_key_scale *scale);

    /** Inserts the signatures from `first` to `end` that are fewer bits from `sought` than the last
     *  of `hits`, which stay nearest first. */
    void (*scan)(const uint64_t *signatures, uint32_t first, uint32_t end, uint64_t sought,
                 uint32_t list, fv_hit hits[FV_HITS]);
} fv_index_kernels;

FV_DECLARE_KERNELS(fv_index_kernels)
