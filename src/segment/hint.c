/* Each patch is labelled by kernel density among the other patches, starting from "the middle is
 * the object". Then it is compared with what the other pictures hold inside and outside. */
#include "segment/hint.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/parallel.h"

enum { ROUNDS = 3 };

/* The kernel's width in cosine, and the odds that a patch must beat to count as the object. */
static const float BANDWIDTH = 0.25f, BIAS = 0.3f;

typedef struct {
    const fv_token_grid *grids;
    fv_plane *hints;
} batch;

/* From 0 in the middle to 2 in the corners. */
static float remoteness(const fv_token_grid *grid, size_t patch) {
    int x = (int)patch % grid->width, y = (int)patch / grid->width;
    return fv_square(((float)x + 0.5f) / (float)grid->width * 2 - 1) +
           fv_square(((float)y + 0.5f) / (float)grid->height * 2 - 1);
}

static bool is_on_rim(const fv_token_grid *grid, size_t patch) {
    int x = (int)patch % grid->width, y = (int)patch / grid->width;
    return x == 0 || y == 0 || x == grid->width - 1 || y == grid->height - 1;
}

static float belief(float log_odds) {
    return 1 / (1 + expf(-3 * log_odds));
}

/* What all of a picture's patches share says nothing, so half of their mean is taken away. */
static fv_status fill_kernel(const fv_token_grid *grid, float *kernel, fv_error *err) {
    size_t count = fv_token_grid_area(grid);
    FV_OWNED fv_token *centred = fv_alloc(count, sizeof *centred);
    if (!centred) return fv_out_of_memory(err);
    fv_token_sum shared = {0};
    for (size_t p = 0; p < count; p++)
        fv_token_sum_add(&shared, &grid->patches[p], -0.5f / (float)count);
    for (size_t p = 0; p < count; p++) {
        fv_token_sum own = shared;
        fv_token_sum_add(&own, &grid->patches[p], 1);
        centred[p] = fv_token_sum_direction(&own);
        kernel[p * count + p] = 0.1f;
        for (size_t q = 0; q < p; q++)
            kernel[p * count + q] = kernel[q * count + p] =
                expf((fv_token_cosine(&centred[p], &centred[q]) - 1) / BANDWIDTH);
    }
    return FV_OK;
}

static fv_status label_alone(void *context, size_t index, fv_error *err) {
    const batch *work = context;
    const fv_token_grid *grid = &work->grids[index];
    size_t count = fv_token_grid_area(grid);
    FV_TRY(fv_plane_alloc(grid->width, grid->height, &work->hints[index], err));
    FV_OWNED float *kernel = fv_alloc(count * count, sizeof *kernel);
    FV_OWNED float *inside = fv_alloc(2 * count, sizeof *inside);
    if (!kernel || !inside) return fv_out_of_memory(err);
    FV_TRY(fill_kernel(grid, kernel, err));
    float *outside = inside + count, *odds = work->hints[index].values;
    for (int round = 0; round < ROUNDS; round++) {
        float all_inside = 1e-6f, all_outside = 1e-6f;
        for (size_t p = 0; p < count; p++) {
            float remote = remoteness(grid, p), share = round ? belief(odds[p]) : expf(-3 * remote);
            all_inside += inside[p] = share * expf(-1.5f * remote);
            all_outside += outside[p] =
                (1 - share) * (0.3f + remote) * (is_on_rim(grid, p) ? 4.0f : 1);
        }
        for (size_t p = 0; p < count; p++) {
            float in = 0, out = 0;
            for (size_t q = 0; q < count; q++) {
                in += kernel[p * count + q] * inside[q];
                out += kernel[p * count + q] * outside[q];
            }
            odds[p] = logf((in / all_inside + 1e-4f) / (out / all_outside + 1e-4f)) - BIAS;
        }
    }
    return FV_OK;
}

typedef struct {
    fv_token inside, outside;
} gist;

static gist gist_of(const fv_token_grid *grid, const fv_plane *hint) {
    fv_token_sum inside = {0}, outside = {0};
    for (size_t p = 0; p < fv_token_grid_area(grid); p++) {
        fv_token_sum_add(&inside, &grid->patches[p], belief(hint->values[p]));
        fv_token_sum_add(&outside, &grid->patches[p], 1 - belief(hint->values[p]));
    }
    return (gist){fv_token_sum_direction(&inside), fv_token_sum_direction(&outside)};
}

/* A patch that is clearly less like the other pictures' object than its neighbours are is clutter.
 * Measuring against the picture's own best leaves a view from another side unharmed. */
static void consult_others(const fv_token_grid *grid, const fv_token *common, float trust,
                           fv_plane *hint) {
    /* The doubt is capped, or a picture printed on one side would be cut out of the object. */
    const float leeway = 0.25f, steepness = 9, most_doubt = 1.6f;
    float best = 0;
    for (size_t p = 0; p < fv_token_grid_area(grid); p++) {
        float cosine = fv_token_cosine(&grid->patches[p], common);
        best = FV_MAX(best, cosine);
    }
    for (size_t p = 0; p < fv_token_grid_area(grid); p++) {
        float lead = fv_token_cosine(&grid->patches[p], common) - best + leeway;
        hint->values[p] += trust * best * FV_CLAMP(steepness * lead, -most_doubt, 0.7f);
    }
}

fv_status fv_hints_create(const fv_token_grid *grids, size_t count, fv_plane *hints,
                          fv_error *err) {
    FV_TRY(fv_parallel_try(count, label_alone, &(batch){grids, hints}, err));
    if (count < 2) return FV_OK;
    FV_OWNED gist *gists = fv_alloc(count, sizeof *gists);
    if (!gists) return fv_out_of_memory(err);
    /* The sums are of whole numbers, so the pictures' order is no matter. */
    fv_token_sum all = {0};
    for (size_t i = 0; i < count; i++) {
        gists[i] = gist_of(&grids[i], &hints[i]);
        fv_token_sum_add(&all, &gists[i].inside, 1);
        fv_token_sum_add(&all, &gists[i].outside, -0.25f);
    }
    for (size_t i = 0; i < count; i++) {
        fv_token_sum others = all;
        fv_token_sum_add(&others, &gists[i].inside, -1);
        fv_token_sum_add(&others, &gists[i].outside, 0.25f);
        fv_token common = fv_token_sum_direction(&others);
        consult_others(&grids[i], &common, 1 - 1 / (float)count, &hints[i]);
    }
    return FV_OK;
}
