/* The few vector operations that have no portable form which is also fast. */
#pragma once

#include "base/simd.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

/** Bit i is set if lane i of a comparison's result is. */
FV_INLINE unsigned fv_lane_bits(fv_vi mask) {
#if FV_VECTOR_BYTES == 64 && defined(__AVX512DQ__)
    return _mm512_movepi32_mask((__m512i)mask);
#elif FV_VECTOR_BYTES == 32 && defined(__AVX2__)
    return (unsigned)_mm256_movemask_ps((__m256)mask);
#elif FV_VECTOR_BYTES == 16 && defined(__SSE2__)
    return (unsigned)_mm_movemask_ps((__m128)mask);
#elif FV_VECTOR_BYTES == 16 && defined(__aarch64__)
    return vaddvq_u32((uint32x4_t)(mask & (fv_vi){1, 2, 4, 8}));
#else
    unsigned bits = 0;
    for (int i = 0; i < FV_LANES; i++) bits |= (unsigned)(mask[i] & 1) << i;
    return bits;
#endif
}

/** Stops the compiler from regrouping a chain of sums, for which x86 has too few registers. */
#if defined(__x86_64__) && FV_VECTOR_BYTES < 64
#define FV_KEEP_IN_ORDER(sums) __asm__("" : "+x"(sums))
#else
#define FV_KEEP_IN_ORDER(sums) (void)(sums)
#endif

/** Adds to each lane the products of its two signed 16-bit words. */
FV_INLINE fv_vi fv_dot_words(fv_vi sums, fv_vi a, fv_vi b) {
#if FV_VECTOR_BYTES == 64 && defined(__AVX512VNNI__)
    return (fv_vi)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)a, (__m512i)b);
#elif FV_VECTOR_BYTES == 32 && defined(__AVX2__)
    return sums + (fv_vi)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#elif FV_VECTOR_BYTES == 16 && defined(__SSE2__)
    return sums + (fv_vi)_mm_madd_epi16((__m128i)a, (__m128i)b);
#elif defined(__aarch64__)
    int16x8_t left = (int16x8_t)a, right = (int16x8_t)b;
    return sums + vpaddq_s32(vmull_s16(vget_low_s16(left), vget_low_s16(right)),
                             vmull_high_s16(left, right));
#else
    typedef uint32_t bits __attribute__((vector_size(FV_VECTOR_BYTES)));
    fv_vi low_a = (fv_vi)((bits)a << 16) >> 16, low_b = (fv_vi)((bits)b << 16) >> 16;
    return sums + low_a * low_b + (a >> 16) * (b >> 16);
#endif
}

/** Adds to each lane the squared differences of its two words, which are less than 256 apart. */
FV_INLINE fv_vi fv_add_distances(fv_vi sums, fv_vi a, fv_vi b) {
#ifdef __ARM_FEATURE_DOTPROD
    uint8x16_t apart = (uint8x16_t)vabdq_s16((int16x8_t)a, (int16x8_t)b);
    return (fv_vi)vdotq_u32((uint32x4_t)sums, apart, apart);
#elif defined(__aarch64__)
    uint16x8_t apart = (uint16x8_t)vabdq_s16((int16x8_t)a, (int16x8_t)b);
    return (fv_vi)vpadalq_u16((uint32x4_t)sums, apart * apart);
#else
    typedef int16_t words __attribute__((vector_size(FV_VECTOR_BYTES)));
    fv_vi apart = (fv_vi)((words)a - (words)b);
    return fv_dot_words(sums, apart, apart);
#endif
}

/* Short dot products of bytes. Starting from zero, fv_dot_add adds the products of each lane's four
 * bytes, and fv_dot_total reads the sums. They are exact if no byte passes 127 and no sum passes
 * 65535. That limit lets CPUs with no dot instruction keep two 16-bit halves in each lane.
 * Past it, `b` is signed with SSSE3, VNNI and SDOT, and `a` only with SDOT. */
#if (FV_VECTOR_BYTES == 64 && defined(__AVX512VNNI__)) || defined(__ARM_FEATURE_DOTPROD)

typedef fv_vi fv_dot_sums;

FV_INLINE fv_dot_sums fv_dot_add(fv_dot_sums sums, fv_vi a, fv_vi b) {
#ifdef __ARM_FEATURE_DOTPROD
    return (fv_vi)vdotq_s32((int32x4_t)sums, (int8x16_t)a, (int8x16_t)b);
#else
    return (fv_vi)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)a, (__m512i)b);
#endif
}

FV_INLINE fv_vi fv_dot_total(fv_dot_sums sums) {
    return sums;
}

#elif defined(__aarch64__)

typedef uint16x8x2_t fv_dot_sums; /* One for each byte. */

FV_INLINE fv_dot_sums fv_dot_add(fv_dot_sums sums, fv_vi a, fv_vi b) {
    uint8x16_t left = (uint8x16_t)a, right = (uint8x16_t)b;
    return (fv_dot_sums){{vmlal_u8(sums.val[0], vget_low_u8(left), vget_low_u8(right)),
                          vmlal_high_u8(sums.val[1], left, right)}};
}

FV_INLINE fv_vi fv_dot_total(fv_dot_sums sums) {
    return (fv_vi)vpaddlq_u16(vpaddq_u16(sums.val[0], sums.val[1]));
}

#else

typedef uint16_t fv_dot_sums __attribute__((vector_size(FV_VECTOR_BYTES)));

FV_INLINE fv_dot_sums fv_dot_add(fv_dot_sums sums, fv_vi a, fv_vi b) {
#if FV_VECTOR_BYTES == 32 && defined(__AVX2__)
    return sums + (fv_dot_sums)_mm256_maddubs_epi16((__m256i)a, (__m256i)b);
#elif FV_VECTOR_BYTES == 16 && defined(__SSSE3__)
    return sums + (fv_dot_sums)_mm_maddubs_epi16((__m128i)a, (__m128i)b);
#else
    fv_dot_sums left = (fv_dot_sums)a, right = (fv_dot_sums)b;
    return sums + (left & UINT8_MAX) * (right & UINT8_MAX) + (left >> 8) * (right >> 8);
#endif
}

FV_INLINE fv_vi fv_dot_total(fv_dot_sums sums) {
    return ((fv_vi)sums & UINT16_MAX) + (((fv_vi)sums >> 16) & UINT16_MAX);
}

#endif

/* In the next two, all lanes of `same` are equal. NEON multiplies by one lane, so it need not spend
 * an instruction on spreading it. GCC makes no use of that by itself. */

FV_INLINE fv_dot_sums fv_dot_add_same(fv_dot_sums sums, fv_vi a, fv_vi same) {
#ifdef __ARM_FEATURE_DOTPROD
    __asm__("sdot %0.4s, %1.16b, %2.4b[0]" : "+w"(sums) : "w"(a), "w"(((fv_vf)same)[0]));
    return sums;
#else
    return fv_dot_add(sums, a, same);
#endif
}

FV_INLINE fv_vf fv_multiply_add_same(fv_vf sums, fv_vf a, fv_vf same) {
#ifdef __aarch64__
    __asm__("fmla %0.4s, %1.4s, %2.s[0]" : "+w"(sums) : "w"(a), "w"(same[0]));
    return sums;
#else
    return sums + a * same;
#endif
}

/* Unsigned bytes. `on_x86` and `on_arm` name the instruction; `plain` says what it does. */
typedef uint8_t fv_vb __attribute__((vector_size(FV_VECTOR_BYTES)));

#if FV_VECTOR_BYTES == 64 && defined(__AVX512BW__)
#define FV_ON_BYTES(on_x86, on_arm, plain) return (fv_vb)_mm512_##on_x86((__m512i)a, (__m512i)b)
#elif FV_VECTOR_BYTES == 32 && defined(__AVX2__)
#define FV_ON_BYTES(on_x86, on_arm, plain) return (fv_vb)_mm256_##on_x86((__m256i)a, (__m256i)b)
#elif FV_VECTOR_BYTES == 16 && defined(__SSE2__)
#define FV_ON_BYTES(on_x86, on_arm, plain) return (fv_vb)_mm_##on_x86((__m128i)a, (__m128i)b)
#elif FV_VECTOR_BYTES == 16 && defined(__aarch64__)
#define FV_ON_BYTES(on_x86, on_arm, plain) return (fv_vb)on_arm((uint8x16_t)a, (uint8x16_t)b)
#else
#define FV_ON_BYTES(on_x86, on_arm, plain)                                                         \
    for (int i = 0; i < FV_VECTOR_BYTES; i++) a[i] = (uint8_t)(plain);                             \
    return a
#endif

FV_INLINE fv_vb fv_bytes_min(fv_vb a, fv_vb b) {
    FV_ON_BYTES(min_epu8, vminq_u8, a[i] < b[i] ? a[i] : b[i]);
}

/** Rounds up. */
FV_INLINE fv_vb fv_bytes_mean(fv_vb a, fv_vb b) {
    FV_ON_BYTES(avg_epu8, vrhaddq_u8, (a[i] + b[i] + 1) / 2);
}

/** The sum, or 255 if that is less. */
FV_INLINE fv_vb fv_bytes_add(fv_vb a, fv_vb b) {
    FV_ON_BYTES(adds_epu8, vqaddq_u8, a[i] + b[i] < UINT8_MAX ? a[i] + b[i] : UINT8_MAX);
}

/** The difference, or 0 if that is more. */
FV_INLINE fv_vb fv_bytes_subtract(fv_vb a, fv_vb b) {
    FV_ON_BYTES(subs_epu8, vqsubq_u8, a[i] > b[i] ? a[i] - b[i] : 0);
}

FV_INLINE fv_vb fv_bytes_distance(fv_vb a, fv_vb b) {
#ifdef __aarch64__
    return vabdq_u8(a, b);
#else
    return fv_bytes_subtract(a, b) | fv_bytes_subtract(b, a);
#endif
}
