#include "attention/cues.h"

#include "attention/barrier.h"
#include "attention/saliency.h"
#include "base/alloc.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "image/blur.h"
#include "image/colour.h"
#include "image/resize.h"

#include <string.h>

enum { CHANNELS = 3 };

static const float COLOUR_SIGMA = 0.8f;   /* In pixels. */
static const float SALIENCY_SCALE = 0.8f; /* Of the other cues' size. */

static const float LIGHTNESS_STEPS[] = {20, 40, 60, 80};
static const float CHROMA_STEPS[] = {-30, -14, -4, 4, 14, 30};
_Static_assert((FV_COUNT(LIGHTNESS_STEPS) + 1) * (FV_COUNT(CHROMA_STEPS) + 1) *
                       (FV_COUNT(CHROMA_STEPS) + 1) ==
                   FV_CUE_COLOURS,
               "each combination of steps is one colour");

typedef struct {
    fv_image small;
    fv_lab lab;
    fv_cues *cues;
} cue_job;

static void free_job(cue_job *job) {
    fv_image_free(&job->small);
    fv_lab_free(&job->lab);
}

static fv_status find_saliency(const fv_image *small, fv_plane *cue, fv_error *err) {
    FV_SCOPED(fv_plane_free) fv_plane map = {0};
    int width = fv_saliency_side(fv_round(SALIENCY_SCALE * (float)small->width));
    int height = fv_saliency_side(fv_round(SALIENCY_SCALE * (float)small->height));
    FV_TRY(fv_saliency_map(small, width, height, &map, err));
    for (size_t i = 0; i < fv_plane_area(&map); i++) map.values[i] = sqrtf(map.values[i]);
    return fv_resize_plane(&map, small->width, small->height, cue, err);
}

/* Adds the squared gradient of one row. At the picture's edge a pixel is its own neighbour. */
static void add_gradients(const fv_plane *plane, int y, float *restrict sums) {
    const float *row = fv_plane_row(plane, y), *up = fv_plane_row(plane, FV_MAX(y - 1, 0));
    const float *down = fv_plane_row(plane, FV_MIN(y + 1, plane->height - 1));
    int last = plane->width - 1;
    sums[0] += fv_square(row[FV_MIN(1, last)] - row[0]) + fv_square(down[0] - up[0]);
    for (int x = 1; x < last; x++)
        sums[x] += fv_square(row[x + 1] - row[x - 1]) + fv_square(down[x] - up[x]);
    if (last) sums[last] += fv_square(row[last] - row[last - 1]) + fv_square(down[last] - up[last]);
}

/* The blurred channels are free of noise and the sharp ones are precise, so the lesser counts. */
static fv_status find_edges(const fv_plane blurred[CHANNELS], const fv_lab *lab, fv_plane *cue,
                            fv_error *err) {
    const fv_plane *sharp[CHANNELS] = {&lab->l, &lab->a, &lab->b};
    size_t width = (size_t)lab->l.width;
    FV_OWNED float *sums = fv_alloc(2 * width, sizeof *sums);
    if (!sums) return fv_out_of_memory(err);
    FV_TRY(fv_plane_alloc(lab->l.width, lab->l.height, cue, err));
    for (int y = 0; y < cue->height; y++) {
        memset(sums, 0, 2 * width * sizeof *sums);
        for (int c = 0; c < CHANNELS; c++) {
            add_gradients(&blurred[c], y, sums);
            add_gradients(sharp[c], y, sums + width);
        }
        float *row = fv_plane_row(cue, y);
        for (size_t x = 0; x < width; x++) row[x] = sqrtf(FV_MIN(sums[x], sums[width + x]));
    }
    return FV_OK;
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

/* Task 0 is the barrier, and task 1, which takes about as long, is the rest. */
static fv_status make_cues(void *context, size_t task, fv_error *err) {
    const cue_job *job = context;
    fv_plane *planes = job->cues->planes;
    if (task == 0) return fv_barrier_map(&planes[FV_CUE_L], &planes[FV_CUE_BARRIER], err);
    FV_TRY(fv_image_alloc(job->small.width, job->small.height, 1, &job->cues->colours, err));
    FV_TRY(find_edges(&planes[FV_CUE_L], &job->lab, &planes[FV_CUE_EDGE], err));
    bin_colours(job->lab, job->cues->colours.pixels);
    return find_saliency(&job->small, &planes[FV_CUE_SALIENCY], err);
}

fv_status fv_cues_make(const fv_image *picture, int width, int height, fv_cues *cues,
                       fv_error *err) {
    *cues = (fv_cues){0};
    FV_SCOPED(free_job) cue_job job = {.cues = cues};
    FV_TRY(fv_resize(picture, width, height, &job.small, err));
    FV_TRY(fv_to_lab(&job.small, &job.lab, err));
    const fv_plane *sharp[CHANNELS] = {&job.lab.l, &job.lab.a, &job.lab.b};
    for (int c = 0; c < CHANNELS; c++)
        FV_TRY(fv_blur(sharp[c], COLOUR_SIGMA, &cues->planes[FV_CUE_L + c], err));
    return fv_parallel_try(2, make_cues, &job, err);
}

void fv_cues_free(fv_cues *cues) {
    for (int i = 0; i < FV_CUE_COUNT; i++) fv_plane_free(&cues->planes[i]);
    fv_image_free(&cues->colours);
}
