#include "base/quantile.h"

#include "base/maths.h"

#include <stdlib.h>

static int by_value(const void *a, const void *b) {
    return FV_ORDER(*(const float *)a, *(const float *)b);
}

float fv_quantile(float *values, size_t count, float share) {
    qsort(values, count, sizeof *values, by_value);
    return values[FV_MIN((size_t)((float)count * share), count - 1)];
}
