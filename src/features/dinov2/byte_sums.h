/* Sums of products of bytes, four to a 32-bit lane, in the fastest way that each CPU has.
 *
 * With VNNI or SDOT that is one instruction. Without, widening each product to 32 bits would cost
 * as much as making it. So sums are narrow: a lane holds two 16-bit sums, one for its low two bytes
 * and one for its high two, and these are widened only after a block of cells. The operands are
 * scaled so that they cannot overflow: see byte_scale() in cells.h. */
#pragma once

#include "base/intrinsics.h"

#include <stdbool.h>

typedef uint32_t fv_cells __attribute__((vector_size(FV_VECTOR_BYTES)));

/* A `row` is one cell, in all lanes. This is added to its bytes: x86 multiplies unsigned bytes by
 * signed ones. */
#ifdef __aarch64__
enum { FV_ROW_ZERO = 0 };
#else
enum { FV_ROW_ZERO = 128 };
#endif

#if defined(__SSSE3__) && FV_VECTOR_BYTES < 64

enum { FV_NARROW_SUMS = true };
typedef fv_dot_sums fv_byte_sums;

FV_INLINE fv_byte_sums fv_byte_sums_start(fv_cells start) {
    return (fv_byte_sums)start;
}

FV_INLINE fv_byte_sums fv_byte_sums_add(fv_byte_sums sums, fv_cells row, fv_cells column) {
    sums = fv_dot_add(sums, (fv_vi)row, (fv_vi)column);
    FV_KEEP_IN_ORDER(sums);
    return sums;
}

/** The start that cancels these sums. */
FV_INLINE fv_cells fv_byte_sums_cancel(fv_byte_sums sums) {
    return (fv_cells)-sums;
}

FV_INLINE fv_vi fv_byte_sums_total(fv_byte_sums sums) {
    return fv_dot_words((fv_vi){0}, (fv_vi)sums, (fv_vi)((fv_byte_sums){0} + 1));
}

#elif defined(__aarch64__) && !defined(__ARM_FEATURE_DOTPROD)

enum { FV_NARROW_SUMS = true };
/* A sum for each byte, which holds a part of what a narrow sum may hold. */
typedef int16x8x2_t fv_byte_sums;

FV_INLINE fv_byte_sums fv_byte_sums_start(fv_cells start) {
    (void)start;
    return (fv_byte_sums){{vdupq_n_s16(0), vdupq_n_s16(0)}};
}

FV_INLINE fv_byte_sums fv_byte_sums_add(fv_byte_sums sums, fv_cells row, fv_cells column) {
    int8x16_t a = (int8x16_t)row, b = (int8x16_t)column;
    return (fv_byte_sums){
        {vmlal_s8(sums.val[0], vget_low_s8(a), vget_low_s8(b)), vmlal_high_s8(sums.val[1], a, b)}};
}

FV_INLINE fv_cells fv_byte_sums_cancel(fv_byte_sums sums) {
    (void)sums;
    return (fv_cells){0};
}

FV_INLINE fv_vi fv_byte_sums_total(fv_byte_sums sums) {
    return (fv_vi)vpaddq_s32(vpaddlq_s16(sums.val[0]), vpaddlq_s16(sums.val[1]));
}

#else

enum { FV_NARROW_SUMS = false };
typedef fv_vi fv_byte_sums;

FV_INLINE fv_byte_sums fv_byte_sums_start(fv_cells start) {
    return (fv_vi)start;
}

FV_INLINE fv_byte_sums fv_byte_sums_add(fv_byte_sums sums, fv_cells row, fv_cells column) {
#if defined(__ARM_FEATURE_DOTPROD)
    return fv_dot_add_same(sums, (fv_vi)column, (fv_vi)row);
#elif defined(__AVX512VNNI__)
    return fv_dot_add(sums, (fv_vi)row, (fv_vi)column);
#else
    typedef uint16_t unsigned_words __attribute__((vector_size(FV_VECTOR_BYTES)));
    typedef int16_t words __attribute__((vector_size(FV_VECTOR_BYTES)));
    unsigned_words a = (unsigned_words)row, b = (unsigned_words)column;
    sums = fv_dot_words(sums, (fv_vi)(a & UINT8_MAX), (fv_vi)((words)(b << 8) >> 8));
    return fv_dot_words(sums, (fv_vi)(a >> 8), (fv_vi)((words)b >> 8));
#endif
}

FV_INLINE fv_cells fv_byte_sums_cancel(fv_byte_sums sums) {
    return (fv_cells)-sums;
}

FV_INLINE fv_vi fv_byte_sums_total(fv_byte_sums sums) {
    return sums;
}

#endif
