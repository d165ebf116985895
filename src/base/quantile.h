/* Order statistics. */
#pragma once

#include <stddef.h>

/** The value below which `share`, from 0 to 1, of the values lie. It reorders them. There must be
 * at least one. */
float fv_quantile(float *values, size_t count, float share);
