#include "image/blur.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "image/blur_kernels.h"

enum {
    RADIUS_IN_SIGMAS = 3,
    BAND_ROWS = 16 * FV_BLUR_ROWS,
};

fv_gaussian fv_gaussian_make(float sigma, int radius, float *weights) {
    float total = weights[0] = 1;
    for (int step = 1; step <= radius; step++) {
        weights[step] = expf(-0.5f * fv_square((float)step / sigma));
        total += 2 * weights[step];
    }
    for (int step = 0; step <= radius; step++) weights[step] /= total;
    return (fv_gaussian){weights, radius};
}

typedef struct {
    const fv_plane *plane, *blurred;
    fv_gaussian gaussian;
} blur_job;

static fv_status blur_band(void *context, size_t band, fv_error *err) {
    const blur_job *job = context;
    int width = job->plane->width, height = job->plane->height, radius = job->gaussian.radius;
    int span = FV_BLUR_ROWS + 2 * radius, top = (int)band * BAND_ROWS;
    size_t scratch_size = fv_blur_scratch(width, radius);
    FV_OWNED float *scratch = fv_alloc(scratch_size + (size_t)width, sizeof *scratch);
    FV_OWNED const float **in = fv_alloc((size_t)span, sizeof *in);
    if (!scratch || !in) return fv_out_of_memory(err);

    float *out[FV_BLUR_ROWS], *discarded = scratch + scratch_size;
    for (int y = top; y < FV_MIN(top + BAND_ROWS, height); y += FV_BLUR_ROWS) {
        for (int i = 0; i < span; i++)
            in[i] = fv_plane_row(job->plane, fv_mirror(y - radius + i, height));
        for (int i = 0; i < FV_BLUR_ROWS; i++)
            out[i] = y + i < height ? fv_plane_row(job->blurred, y + i) : discarded;
        FV_KERNELS(fv_blur_kernels)->rows(job->gaussian, in, width, scratch, out);
    }
    return FV_OK;
}

fv_status fv_blur(const fv_plane *plane, float sigma, fv_plane *blurred, fv_error *err) {
    *blurred = (fv_plane){0};
    if (!(sigma >= 0 && sigma <= FV_MAX_BLUR_SIGMA))
        return fv_fail(err, FV_ERR_ARGUMENT, "the blur's sigma is %g, expected 0 to %d", sigma,
                       FV_MAX_BLUR_SIGMA);
    int radius = (int)ceilf(RADIUS_IN_SIGMAS * sigma);
    FV_OWNED float *weights = fv_alloc((size_t)radius + 1, sizeof *weights);
    if (!weights) return fv_out_of_memory(err);
    FV_TRY(fv_plane_alloc(plane->width, plane->height, blurred, err));

    blur_job job = {plane, blurred, fv_gaussian_make(sigma, radius, weights)};
    size_t bands = fv_divide_up((size_t)plane->height, BAND_ROWS);
    fv_status status = fv_parallel_try(bands, blur_band, &job, err);
    if (status != FV_OK) fv_plane_free(blurred);
    return status;
}
