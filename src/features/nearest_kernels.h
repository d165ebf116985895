/* The search itself: a matrix product of bytes, which keeps only the best of each row. */
#pragma once

#include "base/cpu.h"
#include "features/nearest.h"

enum {
    FV_NEAREST_BLOCK = 16,                        /**< Descriptors stored side by side. */
    FV_NEAREST_BATCH = 32,                        /**< The most queries in one call. */
    FV_DESCRIPTOR_QUADS = FV_SIFT_DIMENSIONS / 4, /**< Groups of four bytes. */
};

typedef struct {
    int32_t quads[FV_DESCRIPTOR_QUADS][FV_NEAREST_BLOCK];
    int32_t squared_lengths[FV_NEAREST_BLOCK];
} fv_descriptor_block;

struct fv_descriptor_set {
    fv_descriptor_block *blocks;
    size_t count;
};

static inline int32_t fv_squared_length(const uint8_t *descriptor) {
    int32_t sum = 0;
    for (int i = 0; i < FV_SIFT_DIMENSIONS; i++) sum += descriptor[i] * descriptor[i];
    return sum;
}

typedef struct {
    /** As fv_nearest, for one batch. */
    void (*search)(const fv_descriptor_set *set, const uint8_t *queries, size_t query_count,
                   size_t k, fv_neighbour *neighbours);
} fv_nearest_kernels;

FV_DECLARE_KERNELS(fv_nearest_kernels)
