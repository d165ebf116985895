/* Fitting a few numbers to many measurements, some of which are wrong. */
#pragma once

#include "base/error.h"

#include <stddef.h>

#define FV_REGRESSION_MAX_UNKNOWNS 16

typedef struct {
    int unknowns;
    /** How far each unknown may be from 0 before anything is measured: a standard deviation. */
    const float *spreads;
    size_t count;  /**< Of measurements. */
    int dimension; /**< Of each. */
    /** Fills in what is left over of each, in units of its noise; NAN if it does not apply. */
    void (*errors)(const void *context, const float *values, float *errors);
    const void *context;
    float first_tolerance; /**< How large a true measurement's error may be at the start. */
} fv_regression;

/** Starts from all zeros. `agreeing` is how many measurements end within their noise. */
fv_status fv_regression_solve(const fv_regression *fit, float *values, size_t *agreeing,
                              fv_error *err);
