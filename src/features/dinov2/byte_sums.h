/* Sums of products of bytes, four to a 32-bit lane, in the fastest way that each CPU has.
 *
 * With VNNI or SDOT that is one instruction. Without, widening each product to 32 bits would cost
 * as much as making it. So sums are narrow: a lane holds two 16-bit sums, one for its low two bytes
 * and one for its high two, and these are widened only after a block of cells. The operands are
 * scaled so that they cannot overflow: see byte_scale() in product_kernels.c. */
#pragma once

#include "base/simd.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include <stdbool.h>

typedef uint32_t fv_cells __attribute__((vector_size(FV_VECTOR_BYTES)));

/** Adds to each lane the products of its two signed 16-bit words. */
FV_INLINE fv_vi fv_dot_words(fv_vi sums, fv_vi a, fv_vi b) {
#if FV_VECTOR_BYTES == 64 && defined(__AVX512VNNI__)
    return (fv_vi)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)a, (__m512i)b);
#elif FV_VECTOR_BYTES == 32 && defined(__AVX2__)
    sums += (fv_vi)_mm256_madd_epi16((__m256i)a, (__m256i)b);
    __asm__("" : "+x"(sums));
    return sums;
#elif FV_VECTOR_BYTES == 16 && defined(__SSE2__)
    return sums + (fv_vi)_mm_madd_epi16((__m128i)a, (__m128i)b);
#else
    fv_vi low_a = (fv_vi)((fv_cells)a << 16) >> 16, low_b = (fv_vi)((fv_cells)b << 16) >> 16;
    return sums + low_a * low_b + (a >> 16) * (b >> 16);
#endif
}

#if defined(__SSSE3__) && FV_VECTOR_BYTES < 64

enum { FV_NARROW_SUMS = true, FV_ROW_ZERO = 128 };
typedef uint16_t fv_byte_sums __attribute__((vector_size(FV_VECTOR_BYTES)));

FV_INLINE fv_byte_sums fv_byte_sums_start(fv_cells start) {
    return (fv_byte_sums)start;
}

FV_INLINE fv_byte_sums fv_byte_sums_add(fv_byte_sums sums, fv_cells row, fv_cells column) {
#ifdef __AVX2__
    sums += (fv_byte_sums)_mm256_maddubs_epi16((__m256i)row, (__m256i)column);
#else
    sums += (fv_byte_sums)_mm_maddubs_epi16((__m128i)row, (__m128i)column);
#endif
    __asm__("" : "+x"(sums)); /* Regrouping these additions would need more registers than exist. */
    return sums;
}

FV_INLINE fv_vi fv_byte_sums_total(fv_byte_sums sums) {
    return fv_dot_words((fv_vi){0}, (fv_vi)sums, (fv_vi)((fv_byte_sums){0} + 1));
}

#elif defined(__aarch64__) && !defined(__ARM_FEATURE_DOTPROD)

enum { FV_NARROW_SUMS = true, FV_ROW_ZERO = 0 };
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

FV_INLINE fv_vi fv_byte_sums_total(fv_byte_sums sums) {
    return (fv_vi)vpaddq_s32(vpaddlq_s16(sums.val[0]), vpaddlq_s16(sums.val[1]));
}

#else

#ifdef __aarch64__
enum { FV_NARROW_SUMS = false, FV_ROW_ZERO = 0 };
#else
enum { FV_NARROW_SUMS = false, FV_ROW_ZERO = 128 };
#endif
typedef fv_vi fv_byte_sums;

FV_INLINE fv_byte_sums fv_byte_sums_start(fv_cells start) {
    return (fv_vi)start;
}

FV_INLINE fv_byte_sums fv_byte_sums_add(fv_byte_sums sums, fv_cells row, fv_cells column) {
#if defined(__aarch64__)
    return (fv_vi)vdotq_s32((int32x4_t)sums, (int8x16_t)row, (int8x16_t)column);
#elif defined(__AVX512VNNI__)
    return (fv_vi)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)row, (__m512i)column);
#else
    typedef uint16_t unsigned_words __attribute__((vector_size(FV_VECTOR_BYTES)));
    typedef int16_t words __attribute__((vector_size(FV_VECTOR_BYTES)));
    unsigned_words a = (unsigned_words)row, b = (unsigned_words)column;
    sums = fv_dot_words(sums, (fv_vi)(a & UINT8_MAX), (fv_vi)((words)(b << 8) >> 8));
    return fv_dot_words(sums, (fv_vi)(a >> 8), (fv_vi)((words)b >> 8));
#endif
}

FV_INLINE fv_vi fv_byte_sums_total(fv_byte_sums sums) {
    return sums;
}

#endif
