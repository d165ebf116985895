/* Orientations and descriptors: Lowe (IJCV 2004), sections 5 and 6. */
#include "base/alloc.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "features/sift_stages.h"

#include <string.h>

enum {
    ANGLE_BINS = 36,
    MAX_ANGLES = 4, /* A point with more main directions than a square has is nearly round. */
    BATCH = 48,     /* Extrema in one task. */
};

/* Lengths are in sigmas of the point. */
static const float ANGLE_WINDOW = 1.5f, ANGLE_SPACING = 0.6f;
static const float CELL_WIDTH = 3;
/* A direction this strong, beside the strongest, makes a feature too. */
static const float SECOND_PEAK = 0.8f;

typedef struct {
    fv_direction_shares shares;
    float angle_window[FV_PATCH_GRADIENTS], descriptor_window[FV_PATCH_GRADIENTS];
    const fv_extrema *extrema;
    fv_features *batches;
} describe_job;

/* `sigma` is in samples. */
static void fill_window(float sigma, float window[FV_PATCH_GRADIENTS]) {
    const int centre = (FV_PATCH_SIDE - 1) / 2;
    float profile[FV_PATCH_SIDE] = {0};
    for (int i = 0; i < FV_PATCH_SIDE - 1; i++)
        profile[i] = expf(-0.5f * fv_square((float)(i - centre) / sigma));
    for (int i = 0; i < FV_PATCH_GRADIENTS; i++)
        window[i] = profile[i / FV_PATCH_SIDE] * profile[i % FV_PATCH_SIDE];
}

void fv_direction_shares_fill(fv_direction_shares *shares) {
    const int per_direction = FV_SIFT_ANGLE_STEPS / FV_SIFT_DIRECTIONS;
    *shares = (fv_direction_shares){0};
    for (int step = 0; step < FV_SIFT_ANGLE_STEPS; step++) {
        float past = (float)(step % per_direction) / (float)per_direction;
        shares->of[step][step / per_direction] = 1 - past;
        shares->of[step][(step / per_direction + 1) % FV_SIFT_DIRECTIONS] = past;
    }
}

/* Fills `histogram[1]` onward, smoothed, with the wrapped-around neighbour at each end. */
static void count_angles(const fv_patch_gradients *gradients, float histogram[ANGLE_BINS + 2]) {
    /* Neighbours often share a bin; separate tallies keep them from waiting on each other. */
    enum { TALLIES = 4, WRAP = 3 };
    float tallies[TALLIES][ANGLE_BINS] = {{0}}, raw[ANGLE_BINS + 2 * WRAP];
    for (int i = 0; i < FV_PATCH_GRADIENTS; i += TALLIES)
        for (int t = 0; t < TALLIES; t++)
            tallies[t][gradients->directions[i + t]] += gradients->sizes[i + t];
    for (int bin = 0; bin < ANGLE_BINS; bin++)
        raw[WRAP + bin] = tallies[0][bin] + tallies[1][bin] + tallies[2][bin] + tallies[3][bin];
    memcpy(raw, raw + ANGLE_BINS, WRAP * sizeof *raw);
    memcpy(raw + WRAP + ANGLE_BINS, raw + WRAP, WRAP * sizeof *raw);
    for (int i = 0; i < ANGLE_BINS + 2; i++)
        histogram[i] = raw[i] + raw[i + 4] + 4 * (raw[i + 1] + raw[i + 3]) + 6 * raw[i + 2];
}

static int main_angles(const fv_patch_gradients *gradients, float angles[MAX_ANGLES]) {
    float histogram[ANGLE_BINS + 2], highest = 0;
    count_angles(gradients, histogram);
    for (int bin = 1; bin <= ANGLE_BINS; bin++) highest = FV_MAX(highest, histogram[bin]);
    int count = 0;
    for (int bin = 0; bin < ANGLE_BINS && count < MAX_ANGLES; bin++) {
        float before = histogram[bin], here = histogram[bin + 1], after = histogram[bin + 2];
        if (here < SECOND_PEAK * highest || here <= before || here < after) continue;
        float peak = (float)bin + 0.5f * (before - after) / ((before - here) + (after - here));
        float angle = (peak < 0 ? peak + ANGLE_BINS : peak) * (2 * FV_PI / ANGLE_BINS);
        angles[count++] = angle < 2 * FV_PI ? angle : 0;
    }
    return count;
}

static void describe_extremum(const describe_job *job, const fv_extremum *at, fv_features *out) {
    const fv_sift_patch_kernels *kernels = FV_KERNELS(fv_sift_patch_kernels);
    _Alignas(64) fv_patch_gradients gradients;
    fv_patch_grid grid = {at->x, at->y, ANGLE_SPACING * at->sigma, 0};
    kernels->gradients(at->layer, grid, job->angle_window, ANGLE_BINS, &gradients);
    float angles[MAX_ANGLES], spacing = CELL_WIDTH / FV_SIFT_CELL_SAMPLES * at->sigma;
    int count = main_angles(&gradients, angles);
    for (int i = 0; i < count; i++, out->count++) {
        grid.step_x = spacing * cosf(angles[i]);
        grid.step_y = spacing * sinf(angles[i]);
        kernels->gradients(at->layer, grid, job->descriptor_window, FV_SIFT_ANGLE_STEPS,
                           &gradients);
        kernels->describe(&gradients, &job->shares,
                          out->descriptors + out->count * FV_SIFT_DIMENSIONS);
        out->points[out->count] = fv_extremum_keypoint(at);
        out->points[out->count].angle = angles[i];
    }
}

/* Makes one set of features from several. */
static fv_status join(const fv_features *parts, size_t count, fv_features *all, fv_error *err) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += parts[i].count;
    *all =
        (fv_features){fv_alloc(total, sizeof *all->points), fv_alloc(total, FV_SIFT_DIMENSIONS), 0};
    if (!all->points || !all->descriptors) {
        fv_features_free(all);
        return fv_out_of_memory(err);
    }
    for (const fv_features *part = parts; part < parts + count; part++) {
        memcpy(all->points + all->count, part->points, part->count * sizeof *part->points);
        memcpy(all->descriptors + all->count * FV_SIFT_DIMENSIONS, part->descriptors,
               part->count * FV_SIFT_DIMENSIONS);
        all->count += part->count;
    }
    return FV_OK;
}

static fv_status describe_batch(void *context, size_t batch, fv_error *err) {
    const describe_job *job = context;
    fv_keypoint points[BATCH * MAX_ANGLES];
    uint8_t descriptors[BATCH * MAX_ANGLES * FV_SIFT_DIMENSIONS];
    fv_features made = {points, descriptors, 0};
    for (size_t i = batch * BATCH; i < FV_MIN((batch + 1) * BATCH, job->extrema->count); i++)
        describe_extremum(job, &job->extrema->items[i], &made);
    return join(&made, 1, &job->batches[batch], err);
}

fv_status fv_sift_describe(const fv_extrema *extrema, fv_features *features, fv_error *err) {
    size_t count = fv_divide_up(extrema->count, BATCH);
    FV_OWNED fv_features *batches = fv_alloc_zero(count, sizeof *batches);
    if (!batches) return fv_out_of_memory(err);
    describe_job job = {.extrema = extrema, .batches = batches};
    fv_direction_shares_fill(&job.shares);
    fill_window(ANGLE_WINDOW / ANGLE_SPACING, job.angle_window);
    fill_window(0.5f * FV_SIFT_CELLS * FV_SIFT_CELL_SAMPLES, job.descriptor_window);

    fv_status status = fv_parallel_try(count, describe_batch, &job, err);
    if (status == FV_OK) status = join(batches, count, features, err);
    for (size_t i = 0; i < count; i++) fv_features_free(&batches[i]);
    return status;
}
