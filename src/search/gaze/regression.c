/* Gauss-Newton under the Geman-McClure loss, whose tolerance narrows to the noise round by round.
 */
#include "search/gaze/regression.h"

#include "base/alloc.h"
#include "base/maths.h"

#include <string.h>

enum { MOST = FV_REGRESSION_MAX_UNKNOWNS, NARROWING_ROUNDS = 16, SETTLING_ROUNDS = 6 };

static const float last_tolerance = 2.5f, probe_in_spreads = 0.02f;

/* Each row ends in its right-hand side. */
typedef double equations[MOST][MOST + 1];

/* The prior keeps the matrix positive definite, so no row needs to be swapped. */
static void eliminate(equations rows, int count) {
    for (int pivot = 0; pivot < count; pivot++)
        for (int row = 0; row < count; row++) {
            double factor = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
            for (int column = pivot; column <= count; column++)
                rows[row][column] -= factor * rows[pivot][column];
        }
}

static float squared_length(const float *errors, int dimension) {
    float sum = 0;
    for (int i = 0; i < dimension; i++) sum += fv_square(errors[i]);
    return sum;
}

/* `errors` has room for one set for each unknown, and one more. The step is solved in spreads. */
static void improve(const fv_regression *fit, float tolerance, float *errors, float *values) {
    int unknowns = fit->unknowns;
    size_t dimension = (size_t)fit->dimension, total = fit->count * dimension;
    equations rows = {{0}};
    fit->errors(fit->context, values, errors);
    for (int i = 0; i < unknowns; i++) {
        float probe[MOST];
        memcpy(probe, values, (size_t)unknowns * sizeof *probe);
        probe[i] += probe_in_spreads * fit->spreads[i];
        fit->errors(fit->context, probe, errors + (size_t)(i + 1) * total);
        rows[i][i] = 1;
        rows[i][unknowns] = values[i] / fit->spreads[i];
    }
    for (size_t at = 0; at < total; at++) {
        float squared = squared_length(errors + at - at % dimension, fit->dimension);
        float weight = 1 / fv_square(1 + squared / fv_square(tolerance)), slopes[MOST + 1];
        for (int i = 0; i < unknowns; i++)
            slopes[i] = (errors[(size_t)(i + 1) * total + at] - errors[at]) / probe_in_spreads;
        slopes[unknowns] = errors[at];
        if (!isfinite(weight * squared_length(slopes, unknowns + 1))) continue;
        for (int i = 0; i < unknowns; i++)
            for (int j = 0; j <= unknowns; j++)
                rows[i][j] += (double)weight * slopes[i] * slopes[j];
    }
    eliminate(rows, unknowns);
    for (int i = 0; i < unknowns; i++)
        values[i] -= (float)(rows[i][unknowns] / rows[i][i]) * fit->spreads[i];
}

fv_status fv_regression_solve(const fv_regression *fit, float *values, size_t *agreeing,
                              fv_error *err) {
    size_t dimension = (size_t)fit->dimension;
    FV_OWNED float *errors =
        fv_alloc(fit->count * dimension, ((size_t)fit->unknowns + 1) * sizeof *errors);
    if (!errors) return fv_out_of_memory(err);
    memset(values, 0, (size_t)fit->unknowns * sizeof *values);
    for (int left = NARROWING_ROUNDS; left > -SETTLING_ROUNDS; left--) {
        float share = (float)FV_MAX(left, 0) / NARROWING_ROUNDS;
        improve(fit, last_tolerance * powf(fit->first_tolerance / last_tolerance, share), errors,
                values);
    }
    fit->errors(fit->context, values, errors);
    *agreeing = 0;
    for (size_t i = 0; i < fit->count; i++)
        *agreeing +=
            squared_length(errors + i * dimension, fit->dimension) < fv_square(last_tolerance);
    return FV_OK;
}
