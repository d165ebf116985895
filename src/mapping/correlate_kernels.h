/* The inner loop of correlative scan matching. */
#pragma once

#include "base/cpu.h"

#include <stddef.h>
#include <stdint.h>

/** Rows are handled in whole blocks of this many cells. */
#define FV_CORRELATE_BLOCK 32

typedef struct {
    /** For each x below `width`, sums field[x + offset] over the offsets. Where that beats best[x],
     *  it replaces it, and label[x] becomes `turn`. */
    void (*row)(const uint16_t *field, const int32_t *offsets, size_t count, size_t width,
                uint16_t turn, uint16_t *best, uint16_t *label);
} fv_correlate_kernels;
FV_DECLARE_KERNELS(fv_correlate_kernels)
