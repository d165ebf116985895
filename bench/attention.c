/* Fovea's side of the attention and image contests in kernels.py. Each call returns a count, or
 * FAILED. */
#include "attention/mser.h"
#include "attention/saliency.h"
#include "base/error.h"
#include "base/parallel.h"
#include "image/colour.h"
#include "image/resize.h"

enum { FAILED = -1 };

FV_API int bench_mser(const fv_image *grey, int delta, int min_area, int max_area,
                      float max_variation);
FV_API int bench_saliency(const fv_image *picture, int side);
FV_API int bench_resize(const fv_image *picture, int width, int height);
FV_API int bench_lab(const fv_image *picture);

typedef struct {
    const fv_image *grey;
    fv_mser_options options;
    size_t counts[2];
} both_polarities;

static fv_status find_polarity(void *context, size_t dark, fv_error *err) {
    both_polarities *job = context;
    fv_mser_options options = job->options;
    options.dark = dark;
    FV_SCOPED(fv_msers_free) fv_msers msers = {0};
    FV_TRY(fv_mser_find(job->grey, &options, &msers, err));
    job->counts[dark] = msers.count;
    return FV_OK;
}

int bench_mser(const fv_image *grey, int delta, int min_area, int max_area, float max_variation) {
    both_polarities job = {grey, {false, delta, min_area, max_area, max_variation, 0}, {0}};
    if (fv_parallel_try(2, find_polarity, &job, NULL) != FV_OK) return FAILED;
    return (int)(job.counts[0] + job.counts[1]);
}

/* Enlarges the map to the picture's size, which attention never needs, because OpenCV does. */
int bench_saliency(const fv_image *picture, int side) {
    FV_SCOPED(fv_plane_free) fv_plane map = {0}, large = {0};
    if (fv_saliency_map(picture, side, side, &map, NULL) != FV_OK) return FAILED;
    if (fv_resize_plane(&map, picture->width, picture->height, &large, NULL) != FV_OK)
        return FAILED;
    return (int)fv_plane_area(&large);
}

int bench_resize(const fv_image *picture, int width, int height) {
    FV_SCOPED(fv_image_free) fv_image resized = {0};
    if (fv_resize(picture, width, height, &resized, NULL) != FV_OK) return FAILED;
    return (int)fv_image_area(&resized);
}

int bench_lab(const fv_image *picture) {
    FV_SCOPED(fv_lab_free) fv_lab lab = {0};
    if (fv_to_lab(picture, &lab, NULL) != FV_OK) return FAILED;
    return (int)fv_plane_area(&lab.l);
}
