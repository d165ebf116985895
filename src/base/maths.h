/* Small arithmetic that every module needs. */
#pragma once

#include <math.h>
#include <stddef.h>

#define FV_PI 3.14159265358979323846f
#define FV_COUNT(array) (sizeof(array) / sizeof(__typeof__(*(array))))

/* These evaluate their arguments more than once. Unlike fminf, they compile to one instruction. */
#define FV_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FV_MAX(a, b) ((a) > (b) ? (a) : (b))
#define FV_CLAMP(value, low, high) FV_MIN(FV_MAX(value, low), high)

/** -1, 0 or 1, for qsort. */
#define FV_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline float fv_square(float value) {
    return value * value;
}

static inline int fv_round(float value) {
    return (int)lrintf(value);
}

static inline size_t fv_divide_up(size_t count, size_t step) {
    return (count + step - 1) / step;
}

/** The same direction, in [-pi, pi]. */
static inline float fv_wrap_angle(float radians) {
    return radians - 2 * FV_PI * rintf(radians * (0.5f / FV_PI));
}
