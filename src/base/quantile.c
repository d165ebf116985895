#include "base/quantile.h"

#include "base/maths.h"

#include <stdbool.h>

/* Moves the values that are below `pivot`, or else not above it, to the front, and counts them. It
 * has no branch for the CPU to guess wrongly. */
static inline size_t gather_low(float *values, size_t count, float pivot, bool or_equal) {
    size_t low = 0;
    for (size_t i = 0; i < count; i++) {
        float value = values[i];
        values[i] = values[low];
        values[low] = value;
        low += (size_t)(or_equal ? !(value > pivot) : value < pivot);
    }
    return low;
}

/* Quickselect. */
float fv_quantile(float *values, size_t count, float share) {
    size_t rank = FV_MIN((size_t)((float)count * share), count - 1);
    for (;;) {
        float pivot = values[count / 2];
        size_t below = gather_low(values, count, pivot, false);
        if (rank < below) {
            count = below;
            continue;
        }
        size_t passed = below + gather_low(values + below, count - below, pivot, true);
        if (rank < passed) return pivot;
        values += passed;
        count -= passed;
        rank -= passed;
    }
}
