/* What each column of a user's descriptor is worth, from the taught views. Both calls write one
 * gain for each column of the descriptor in `slot`. */
#pragma once

#include "recognition/known.h"

typedef struct {
    double count, total, squares;
} fv_moments;

static inline void fv_moments_add(fv_moments *sums, double value) {
    *sums = (fv_moments){sums->count + 1, sums->total + value, sums->squares + value * value};
}

static inline double fv_moments_mean(fv_moments sums) {
    return sums.total / sums.count;
}

/** The sum of the squared differences from the mean. */
double fv_moments_scatter(fv_moments sums);

/** Paper A, eq. 3 to 8: w / m for a column whose values run from 0 to `most`. The equations divide
 *  by zero on a column that is always empty, which gets no weight here. */
float fv_dominance(fv_moments column, double most, bool weighting);

/** As published. The paper has no negative values, so a column with some is shifted up to 0. */
void fv_gains_by_dominance(fv_shortlist objects, int slot, bool weighting, float *gains);

/** One over the column's deviation within objects, pulled toward that of all columns while there
 *  are few views. Unlike dominance, it cannot grow huge on a nearly empty column. */
void fv_gains_by_steadiness(fv_shortlist objects, int slot, float *gains);
