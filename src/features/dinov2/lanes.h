/* Moving values between the lanes of a vector. */
#pragma once

#include "base/simd.h"

#include <stdbool.h>

#ifdef __clang__
#define FV_UNROLLED_FOR(...) _Pragma("unroll") for (__VA_ARGS__)
#else
#define FV_UNROLLED_FOR(...) _Pragma("GCC unroll 32") for (__VA_ARGS__)
#endif

FV_INLINE fv_vi fv_lane_numbers(void) {
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    fv_vi lanes;
    memcpy(&lanes, numbers, sizeof lanes);
    return lanes;
}

/** Lane i takes the value of lane i ^ distance. One shuffle, for a constant distance. */
FV_INLINE fv_vf fv_swap_lanes(fv_vf vector, int distance) {
#ifdef __clang__
    fv_vf swapped;
    FV_UNROLLED_FOR (int i = 0; i < FV_LANES; i++) swapped[i] = vector[i ^ distance];
    return swapped;
#else
    return __builtin_shuffle(vector, fv_lane_numbers() ^ distance);
#endif
}

/** The sum of the lanes, in every lane. */
FV_INLINE fv_vf fv_spread_sum(fv_vf vector) {
    FV_UNROLLED_FOR (int d = 1; d < FV_LANES; d *= 2) vector += fv_swap_lanes(vector, d);
    return vector;
}

/** The greatest of the lanes, in every lane. */
FV_INLINE fv_vf fv_spread_max(fv_vf vector) {
    FV_UNROLLED_FOR (int d = 1; d < FV_LANES; d *= 2)
        vector = fv_max(vector, fv_swap_lanes(vector, d));
    return vector;
}

/** Adding this to a float under 2^22 leaves the nearest integer in the low bits of the sum. */
#define FV_ROUNDER 0x1.8p23f

/** Starts to bring `count` floats into the cache. The address need not be valid. */
FV_INLINE void fv_fetch(const float *values, size_t count, bool to_write) {
    enum { LINE = 16 };
    FV_UNROLLED_FOR (size_t i = 0; i < count; i += LINE) {
        if (!to_write) __builtin_prefetch(values + i);
#ifdef __AVX2__ /* Compilers would make a mere read of it, unless told of one more extension. */
        else
            __asm__("prefetchw (%0)" : : "r"(values + i));
#else
        else
            __builtin_prefetch(values + i, 1);
#endif
    }
}
