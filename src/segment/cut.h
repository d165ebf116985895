/* Splitting a picture in two along its colour edges. */
#pragma once

#include "image/colour.h"
#include "segment/cut_kernels.h"

typedef struct {
    fv_cut_grid grid; /**< The caller sets `gain` and reads `inside`. */
    float *block;
} fv_cut;

fv_status fv_cut_create(const fv_lab *lab, fv_cut *cut, fv_error *err);
void fv_cut_free(fv_cut *cut);

/** Moves `inside` toward the labels that win the most gain for the least outline. It goes on from
 *  where it was, so a call after a small change of `gain` converges quickly. */
void fv_cut_solve(fv_cut *cut);
