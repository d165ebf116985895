/* Polynomials and powers of two, in each lane. */
#pragma once

#include "base/maths.h"
#include "features/dinov2/lanes.h"

/** `terms` start at the highest power. */
FV_INLINE fv_vf fv_polynomial(const float *terms, size_t count, fv_vf x) {
    fv_vf value = fv_splat(terms[0]);
    FV_UNROLLED_FOR (size_t i = 1; i < count; i++) value = value * x + terms[i];
    return value;
}

/** 2^x for x up to 0. `terms` are of a minimax fit to it for |x| up to 1/2. */
FV_INLINE fv_vf fv_exp2_by(const float *terms, size_t count, fv_vf x) {
    typedef uint32_t bits __attribute__((vector_size(FV_VECTOR_BYTES)));
    enum { MANTISSA_BITS = 23 };
    /* Smaller powers count for nothing, and could become slow subnormal numbers. */
    const float least_exponent = -40;
    x = fv_max(x, fv_splat(least_exponent));
    fv_vf whole = x + FV_ROUNDER, fraction = x - (whole - FV_ROUNDER);
    return (fv_vf)((bits)fv_polynomial(terms, count, fraction) + ((bits)whole << MANTISSA_BITS));
}

/** With a relative error of 3e-6. */
FV_INLINE fv_vf fv_exp2(fv_vf x) {
    static const float terms[] = {9.570129782e-03f, 5.591794437e-02f, 2.402474497e-01f,
                                  6.931218046e-01f, 9.999992612e-01f};
    return fv_exp2_by(terms, FV_COUNT(terms), x);
}

/** With a relative error of 0.002, which is less than a byte's. */
FV_INLINE fv_vf fv_rough_exp2(fv_vf x) {
    static const float terms[] = {0.23842894f, 0.70344801f, 1.00044314f};
    return fv_exp2_by(terms, FV_COUNT(terms), x);
}
