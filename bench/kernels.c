/* Fovea's side of the contests in contests.py that find things. Each call runs one kernel, frees
 * the result, and returns how many things it found, or FAILED. */
#include "attention/mser.h"
#include "base/error.h"
#include "base/parallel.h"

#include <fovea/sift.h>

#include <string.h>

enum { FAILED = -1 };

FV_API int bench_sift(const fv_image *picture, uint8_t *descriptors);
FV_API int bench_match(const uint8_t *first, int first_count, const uint8_t *second,
                       int second_count, float ratio);
FV_API int bench_mser(const fv_image *grey, int delta, int min_area, int max_area,
                      float max_variation);

/* `descriptors` is NULL, or has room for as many as an earlier call found. */
int bench_sift(const fv_image *picture, uint8_t *descriptors) {
    fv_sift_options options = fv_sift_defaults();
    FV_SCOPED(fv_features_free) fv_features features = {0};
    if (fv_sift(picture, &options, &features, NULL) != FV_OK) return FAILED;
    if (descriptors) memcpy(descriptors, features.descriptors, features.count * FV_SIFT_DIMENSIONS);
    return (int)features.count;
}

int bench_match(const uint8_t *first, int first_count, const uint8_t *second, int second_count,
                float ratio) {
    fv_features queries = {.descriptors = (uint8_t *)first, .count = (size_t)first_count};
    fv_features known = {.descriptors = (uint8_t *)second, .count = (size_t)second_count};
    FV_SCOPED(fv_matches_free) fv_matches matches = {0};
    if (fv_match_features(&queries, &known, ratio, &matches, NULL) != FV_OK) return FAILED;
    return (int)matches.count;
}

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
