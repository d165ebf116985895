/* Fovea's side of kernels.py. Each call runs one kernel, frees the result, and returns how many
 * things it found, or FAILED. */
#include "base/error.h"

#include <fovea/sift.h>

#include <string.h>

enum { FAILED = -1 };

FV_API int bench_sift(const fv_image *picture, uint8_t *descriptors);
FV_API int bench_match(const uint8_t *first, int first_count, const uint8_t *second,
                       int second_count, float ratio);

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
