/* Exact nearest neighbours among SIFT descriptors. */
#pragma once

#include <fovea/sift.h>

/** Descriptors laid out for fast search. It never changes, so threads may share it. */
typedef struct fv_descriptor_set fv_descriptor_set;

/** Refuses descriptors outside the range that fv_sift makes, whose distances would be wrong. */
fv_status fv_descriptors_check(const uint8_t *descriptors, size_t count, fv_error *err);

/** Copies `count` descriptors as fv_sift makes them; `count` may be 0. */
fv_status fv_descriptor_set_create(const uint8_t *descriptors, size_t count,
                                   fv_descriptor_set **set, fv_error *err);
void fv_descriptor_set_destroy(fv_descriptor_set *set);

#define FV_NO_NEIGHBOUR UINT32_MAX
#define FV_MAX_NEIGHBOURS 16

typedef struct {
    uint32_t index;   /**< FV_NO_NEIGHBOUR if the set has too few. */
    int32_t distance; /**< Squared; INT32_MAX if the set has too few. */
} fv_neighbour;

/** Writes each query's `k` nearest to `neighbours[query * k ...]`, nearest first, with ties going
 *  to the lower index. `k` is at most FV_MAX_NEIGHBOURS. */
void fv_nearest(const fv_descriptor_set *set, const uint8_t *queries, size_t query_count, size_t k,
                fv_neighbour *neighbours);
