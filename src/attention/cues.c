#include "attention/cues.h"

#include "attention/saliency.h"
#include "base/alloc.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "image/blur.h"
#include "image/colour.h"
#include "image/resize.h"

enum { CHANNELS = 3, BARRIER_SWEEPS = 4 };

static const float COLOUR_SIGMA = 0.8f;   /* In pixels. */
static const float SALIENCY_SCALE = 0.8f; /* Of the other cues' size. */
/* Shading changes L on one surface, so it is less of a barrier than a change of hue. */
static const float BARRIER_WEIGHTS[CHANNELS] = {0.6f, 1, 1};

static const float LIGHTNESS_STEPS[] = {20, 40, 60, 80};
static const float CHROMA_STEPS[] = {-30, -14, -4, 4, 14, 30};
_Static_assert((FV_COUNT(LIGHTNESS_STEPS) + 1) * (FV_COUNT(CHROMA_STEPS) + 1) *
                       (FV_COUNT(CHROMA_STEPS) + 1) ==
                   FV_CUE_COLOURS,
               "each combination of steps is one colour");

typedef struct {
    fv_image small;
    fv_lab lab;
    fv_plane barriers[CHANNELS];
    fv_cues *cues;
} cue_job;

static void free_job(cue_job *job) {
    fv_image_free(&job->small);
    fv_lab_free(&job->lab);
    for (int c = 0; c < CHANNELS; c++) fv_plane_free(&job->barriers[c]);
}

/* The least and the most that a path from the border has met. */
typedef struct {
    float low, high;
} range;

static void try_path(range from, float value, range *path, float *barrier) {
    range through = {FV_MIN(from.low, value), FV_MAX(from.high, value)};
    if (through.high - through.low >= *barrier) return;
    *barrier = through.high - through.low;
    *path = through;
}

/* Minimum barrier distance by raster sweeps (Zhang et al., ICCV 2015). It is high all over a plain
 * object, where the spectral residual marks only the corners. */
static fv_status find_barrier(const fv_plane *plane, fv_plane *barrier, fv_error *err) {
    int width = plane->width, height = plane->height;
    FV_OWNED range *paths = fv_alloc(fv_plane_area(plane), sizeof *paths);
    if (!paths) return fv_out_of_memory(err);
    FV_TRY(fv_plane_alloc(width, height, barrier, err));
    const float *values = plane->values;
    for (int y = 0, i = 0; y < height; y++)
        for (int x = 0; x < width; x++, i++) {
            bool border = x == 0 || y == 0 || x == width - 1 || y == height - 1;
            barrier->values[i] = border ? 0 : INFINITY;
            paths[i] = (range){values[i], values[i]};
        }
    /* The border's pixels can be swept with the rest: no path betters their 0. */
    int first = width, last = width * (height - 1) - 1;
    for (int sweep = 0; sweep < BARRIER_SWEEPS; sweep++) {
        int step = sweep % 2 ? -1 : 1;
        for (int i = step > 0 ? first : last; i >= first && i <= last; i += step) {
            try_path(paths[i - step * width], values[i], &paths[i], &barrier->values[i]);
            try_path(paths[i - step], values[i], &paths[i], &barrier->values[i]);
        }
    }
    return FV_OK;
}

static fv_status find_saliency(const fv_image *small, fv_plane *cue, fv_error *err) {
    FV_SCOPED(fv_plane_free) fv_plane map = {0};
    int width = fv_saliency_side(fv_round(SALIENCY_SCALE * (float)small->width));
    int height = fv_saliency_side(fv_round(SALIENCY_SCALE * (float)small->height));
    FV_TRY(fv_saliency_map(small, width, height, &map, err));
    for (size_t i = 0; i < fv_plane_area(&map); i++) map.values[i] = sqrtf(map.values[i]);
    return fv_resize_plane(&map, small->width, small->height, cue, err);
}

/* Task 0 is the saliency, and the others take a channel each. */
static fv_status make_cue(void *context, size_t task, fv_error *err) {
    cue_job *job = context;
    fv_plane *planes = job->cues->planes;
    if (task == 0) return find_saliency(&job->small, &planes[FV_CUE_SALIENCY], err);
    size_t c = task - 1;
    const fv_plane *sharp[CHANNELS] = {&job->lab.l, &job->lab.a, &job->lab.b};
    FV_TRY(fv_blur(sharp[c], COLOUR_SIGMA, &planes[FV_CUE_L + c], err));
    return find_barrier(&planes[FV_CUE_L + c], &job->barriers[c], err);
}

static void join_barriers(const fv_plane barriers[CHANNELS], const fv_plane *cue) {
    for (size_t i = 0; i < fv_plane_area(cue); i++) {
        float sum = 0;
        for (int c = 0; c < CHANNELS; c++)
            sum += fv_square(BARRIER_WEIGHTS[c] * barriers[c].values[i]);
        cue->values[i] = sqrtf(sum);
    }
}

/* The blurred channels are free of noise and the sharp ones are precise, so the lesser counts. */
static void find_edges(const fv_plane blurred[CHANNELS], const fv_lab *lab, const fv_plane *cue) {
    const float *sharp[CHANNELS] = {lab->l.values, lab->a.values, lab->b.values};
    int width = cue->width, height = cue->height;
    for (int y = 0, i = 0; y < height; y++) {
        int up = y > 0 ? width : 0, down = y < height - 1 ? width : 0;
        for (int x = 0; x < width; x++, i++) {
            int left = x > 0, right = x < width - 1;
            float sums[2] = {0};
            for (int c = 0; c < CHANNELS; c++)
                for (int k = 0; k < 2; k++) {
                    const float *at = (k ? sharp[c] : blurred[c].values) + i;
                    sums[k] += fv_square(at[right] - at[-left]) + fv_square(at[down] - at[-up]);
                }
            cue->values[i] = sqrtf(FV_MIN(sums[0], sums[1]));
        }
    }
}

static inline int add_digit(int number, float value, const float *steps, int count) {
    number *= count + 1;
    for (int i = 0; i < count; i++) number += value >= steps[i];
    return number;
}

static void bin_colours(fv_lab lab, uint8_t *restrict bins) {
    for (size_t i = 0; i < fv_plane_area(&lab.l); i++) {
        int bin = add_digit(0, lab.l.values[i], LIGHTNESS_STEPS, FV_COUNT(LIGHTNESS_STEPS));
        bin = add_digit(bin, lab.a.values[i], CHROMA_STEPS, FV_COUNT(CHROMA_STEPS));
        bins[i] = (uint8_t)add_digit(bin, lab.b.values[i], CHROMA_STEPS, FV_COUNT(CHROMA_STEPS));
    }
}

fv_status fv_cues_make(const fv_image *picture, int width, int height, fv_cues *cues,
                       fv_error *err) {
    *cues = (fv_cues){0};
    FV_SCOPED(free_job) cue_job job = {.cues = cues};
    FV_TRY(fv_resize(picture, width, height, &job.small, err));
    FV_TRY(fv_to_lab(&job.small, &job.lab, err));
    FV_TRY(fv_parallel_try(1 + CHANNELS, make_cue, &job, err));
    FV_TRY(fv_plane_alloc(width, height, &cues->planes[FV_CUE_BARRIER], err));
    FV_TRY(fv_plane_alloc(width, height, &cues->planes[FV_CUE_EDGE], err));
    FV_TRY(fv_image_alloc(width, height, 1, &cues->colours, err));
    join_barriers(job.barriers, &cues->planes[FV_CUE_BARRIER]);
    find_edges(&cues->planes[FV_CUE_L], &job.lab, &cues->planes[FV_CUE_EDGE]);
    bin_colours(job.lab, cues->colours.pixels);
    return FV_OK;
}

void fv_cues_free(fv_cues *cues) {
    for (int i = 0; i < FV_CUE_COUNT; i++) fv_plane_free(&cues->planes[i]);
    fv_image_free(&cues->colours);
}
