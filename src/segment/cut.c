/* The minimum cut of GrabCut's energy (Rother et al., 2004), relaxed to labels u in [0, 1]:
 *
 *     minimise  sum over edges of capacity * |u_p - u_q|  -  sum over pixels of gain * u_p
 *
 * Thresholding the relaxed optimum gives the exact cut. It is solved by the primal-dual steps of
 * Chambolle and Pock (2011), which, unlike augmenting paths, are plain vector arithmetic. */
#include "segment/cut.h"

#include "base/alloc.h"
#include "base/maths.h"

enum { ARRAYS = 7, STEPS = 40 };

/* The cost of one pixel of outline, in the log-odds of `gain`: through flat colour, and at least.
 */
static const float FLAT_COST = 9, LEAST_COST = 0.35f;
/* Squared Lab distance that noise alone makes between neighbours. */
static const float NOISE = 2;

static float contrast(const fv_lab *lab, size_t p, size_t q) {
    return fv_square(lab->l.values[p] - lab->l.values[q]) +
           2 * fv_square(lab->a.values[p] - lab->a.values[q]) +
           2 * fv_square(lab->b.values[p] - lab->b.values[q]);
}

static float capacity(float edge_contrast, float typical) {
    return LEAST_COST + FLAT_COST / fv_square(1 + edge_contrast / typical);
}

static void set_capacities(const fv_lab *lab, const fv_cut_grid *grid) {
    float *right = grid->right_capacity, *down = grid->down_capacity, total = 0;
    size_t above_last_row = grid->count - grid->width;
    for (size_t p = 0; p + 1 < grid->count; p++) right[p] = contrast(lab, p, p + 1);
    for (size_t p = 0; p < above_last_row; p++) down[p] = contrast(lab, p, p + grid->width);
    for (size_t p = 0; p < grid->count; p++) total += sqrtf(down[p]);
    float typical = 4 * (fv_square(total / (float)grid->count) + NOISE);
    for (size_t p = 0; p < grid->count; p++) right[p] = capacity(right[p], typical);
    for (size_t p = 0; p < above_last_row; p++) down[p] = capacity(down[p], typical);
    for (size_t p = grid->width - 1; p < grid->count; p += grid->width) right[p] = 0;
}

fv_status fv_cut_create(const fv_lab *lab, fv_cut *cut, fv_error *err) {
    size_t width = (size_t)lab->l.width, count = fv_plane_area(&lab->l);
    size_t guard = width + FV_CUT_GUARD, pitch = count + 2 * guard;
    float *block = fv_alloc_zero(ARRAYS * pitch, sizeof *block);
    if (!block) return fv_out_of_memory(err);
    float *first = block + guard;
    *cut =
        (fv_cut){.block = block,
                 .grid = {width, count, first, first + pitch, first + 2 * pitch, first + 3 * pitch,
                          first + 4 * pitch, first + 5 * pitch, first + 6 * pitch}};
    set_capacities(lab, &cut->grid);
    return FV_OK;
}

void fv_cut_free(fv_cut *cut) {
    fv_free(cut->block);
    *cut = (fv_cut){0};
}

void fv_cut_solve(fv_cut *cut) {
    /* The steps converge while the product of the two rates is at most 1/8. */
    const float flow_rate = 2, label_rate = 1 / (8 * flow_rate);
    const fv_cut_kernels *kernels = FV_KERNELS(fv_cut_kernels);
    for (int i = 0; i < STEPS; i++) kernels->step(&cut->grid, flow_rate, label_rate);
}
