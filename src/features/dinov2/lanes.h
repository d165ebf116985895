/* Moving values between the lanes of a vector. */
#pragma once

#include "base/simd.h"

#define FV_UNROLLED_FOR(...) _Pragma("GCC unroll 32") for (__VA_ARGS__)

/** Lane i takes the value of lane i ^ distance. One shuffle, for a constant distance. */
FV_INLINE fv_vf fv_swap_lanes(fv_vf vector, int distance) {
#ifdef __clang__
    fv_vf swapped;
    FV_UNROLLED_FOR (int i = 0; i < FV_LANES; i++) swapped[i] = vector[i ^ distance];
    return swapped;
#else
    fv_vi from;
    FV_UNROLLED_FOR (int i = 0; i < FV_LANES; i++) from[i] = i ^ distance;
    return __builtin_shuffle(vector, from);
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
