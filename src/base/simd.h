/* Vectors of the width that the including *_kernels.c is being compiled for. Arithmetic and
 * comparison are the compiler's own operators; a comparison gives -1 or 0 in each lane. */
#pragma once

#include <stdint.h>
#include <string.h>

#ifdef __aarch64__
#include <arm_neon.h>
#endif

#ifndef FV_VECTOR_BYTES
#ifdef __AVX2__
#define FV_VECTOR_BYTES 32
#else
#define FV_VECTOR_BYTES 16
#endif
#endif

/** 32-bit lanes in a vector. */
#define FV_LANES (FV_VECTOR_BYTES / 4)

typedef float fv_vf __attribute__((vector_size(FV_VECTOR_BYTES)));
typedef int32_t fv_vi __attribute__((vector_size(FV_VECTOR_BYTES)));

#define FV_INLINE static inline __attribute__((always_inline))

/* Loads and stores need no alignment. */
FV_INLINE fv_vf fv_load(const float *from) {
    fv_vf vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

FV_INLINE void fv_store(float *to, fv_vf vector) {
    memcpy(to, &vector, sizeof vector);
}

FV_INLINE fv_vf fv_splat(float value) {
    return value - (fv_vf){0};
}

/* The compiler turns these lane loops into single instructions. Once unrolled they often stay
 * scalar, so GCC is told to keep them as loops until it has vectorised them. */
#ifdef __clang__
#define FV_EACH_LANE(i) for (int(i) = 0; (i) < FV_LANES; (i)++)
#else
#define FV_EACH_LANE(i) _Pragma("GCC unroll 1") for (int(i) = 0; (i) < FV_LANES; (i)++)
#endif

/* On NEON, GCC makes three or more instructions of each of the portable forms below. */
#ifdef __aarch64__

FV_INLINE fv_vf fv_select(fv_vi mask, fv_vf yes, fv_vf no) {
    return vbslq_f32((uint32x4_t)mask, yes, no);
}

FV_INLINE fv_vf fv_abs(fv_vf vector) {
    return vabsq_f32(vector);
}

FV_INLINE fv_vf fv_min(fv_vf a, fv_vf b) {
    return vminnmq_f32(a, b);
}

FV_INLINE fv_vf fv_max(fv_vf a, fv_vf b) {
    return vmaxnmq_f32(a, b);
}

FV_INLINE fv_vi fv_widen_bytes(const uint8_t *from) {
    uint32_t four;
    memcpy(&four, from, sizeof four);
    return (fv_vi)vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(four))));
}

FV_INLINE fv_vi fv_widen_words(const uint16_t *from) {
    return (fv_vi)vmovl_u16(vld1_u16(from));
}

#else

FV_INLINE fv_vf fv_select(fv_vi mask, fv_vf yes, fv_vf no) {
    return (fv_vf)((mask & (fv_vi)yes) | (~mask & (fv_vi)no));
}

FV_INLINE fv_vf fv_abs(fv_vf vector) {
    return (fv_vf)((fv_vi)vector & INT32_MAX);
}

/* These two give `b` where `a` is not a number. */
FV_INLINE fv_vf fv_min(fv_vf a, fv_vf b) {
    fv_vf least;
    FV_EACH_LANE (i) least[i] = a[i] < b[i] ? a[i] : b[i];
    return least;
}

FV_INLINE fv_vf fv_max(fv_vf a, fv_vf b) {
    fv_vf most;
    FV_EACH_LANE (i) most[i] = a[i] > b[i] ? a[i] : b[i];
    return most;
}

/* These two load one value into each lane. */
FV_INLINE fv_vi fv_widen_bytes(const uint8_t *from) {
    fv_vi wide;
    for (int i = 0; i < FV_LANES; i++) wide[i] = from[i];
    return wide;
}

FV_INLINE fv_vi fv_widen_words(const uint16_t *from) {
    fv_vi wide;
    for (int i = 0; i < FV_LANES; i++) wide[i] = from[i];
    return wide;
}

#endif

FV_INLINE fv_vf fv_sqrt(fv_vf vector) {
    fv_vf root;
    FV_EACH_LANE (i) root[i] = __builtin_sqrtf(vector[i]);
    return root;
}

FV_INLINE fv_vf fv_to_float(fv_vi vector) {
    return __builtin_convertvector(vector, fv_vf);
}

/** Rounds toward zero. */
FV_INLINE fv_vi fv_to_int(fv_vf vector) {
    return __builtin_convertvector(vector, fv_vi);
}

FV_INLINE float fv_sum(fv_vf vector) {
    float total = 0;
    for (int i = 0; i < FV_LANES; i++) total += vector[i];
    return total;
}
