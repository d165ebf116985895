#include "base/alloc.h"
#include "base/maths.h"
#include "features/sift_stages.h"
#include "image/image.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_OCTAVE_SIDE = 12,
    MAX_OCTAVES = 12, /* A square of FV_MAX_PIXELS has 11. */
};

typedef struct {
    fv_sift_octave octaves[MAX_OCTAVES];
    int count;
    size_t samples; /* In all layers. */
} pyramid;

fv_sift_options fv_sift_defaults(void) {
    return (fv_sift_options){.enlarge = true, .min_contrast = 0.04f / FV_SIFT_LAYERS};
}

void fv_features_free(fv_features *features) {
    fv_free(features->points);
    fv_free(features->descriptors);
    *features = (fv_features){0};
}

static fv_status check_options(const fv_image *picture, const fv_sift_options *options,
                               fv_error *err) {
    if (!(options->min_contrast >= 0))
        return fv_fail(err, FV_ERR_ARGUMENT, "min_contrast is %g, expected 0 or more",
                       options->min_contrast);
    const fv_image *mask = options->mask;
    if (!mask) return FV_OK;
    if (mask->width != picture->width || mask->height != picture->height || mask->channels != 1)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "the mask is %d x %d with %d channels, expected %d x %d with 1", mask->width,
                       mask->height, mask->channels, picture->width, picture->height);
    return fv_image_check(mask, err);
}

static pyramid plan_pyramid(const fv_image *picture, bool enlarge) {
    int zoom = enlarge && fv_image_area(picture) <= FV_SIFT_ENLARGE_LIMIT ? 2 : 1;
    int width = picture->width * zoom, height = picture->height * zoom;
    float pixel = 1 / (float)zoom, origin = (pixel - 1) / 2;
    pyramid plan = {0};
    for (; FV_MIN(width, height) >= MIN_OCTAVE_SIDE; width /= 2, height /= 2, pixel *= 2) {
        fv_sift_octave *octave = &plan.octaves[plan.count++];
        *octave = (fv_sift_octave){.pixel = pixel, .origin = origin};
        for (int i = 0; i < FV_SIFT_LAYERS; i++)
            octave->layers[i] = (fv_sift_layer){NULL, width, height};
        plan.samples += FV_SIFT_LAYERS * (size_t)width * (size_t)height;
    }
    return plan;
}

static void place_layers(pyramid *plan, uint16_t *samples) {
    for (int octave = 0; octave < plan->count; octave++)
        for (int i = 0; i < FV_SIFT_LAYERS; i++) {
            fv_sift_layer *layer = &plan->octaves[octave].layers[i];
            layer->values = samples;
            samples += (size_t)layer->width * (size_t)layer->height;
        }
}

/* Admits a set number of the strongest items, taken in their own order. */
typedef struct {
    float weakest;
    size_t ties; /* How many of exactly that strength may still pass. */
} quota;

static int stronger_first(const void *a, const void *b) {
    return FV_ORDER(*(const float *)b, *(const float *)a);
}

/* Takes the strengths of `count` items that lie `stride` bytes apart; `wanted` is fewer. */
static fv_status set_quota(const float *first, size_t stride, size_t count, size_t wanted,
                           quota *limit, fv_error *err) {
    FV_OWNED float *strengths = fv_alloc(count, sizeof *strengths);
    if (!strengths) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        memcpy(&strengths[i], (const char *)first + i * stride, sizeof *strengths);
    qsort(strengths, count, sizeof *strengths, stronger_first);
    *limit = (quota){strengths[wanted - 1], 0};
    for (size_t i = 0; i < wanted; i++) limit->ties += strengths[i] == limit->weakest;
    return FV_OK;
}

static bool admits(quota *limit, float strength) {
    if (strength != limit->weakest || limit->ties == 0) return strength > limit->weakest;
    limit->ties--;
    return true;
}

static fv_status keep_strongest_extrema(fv_extrema *extrema, size_t wanted, fv_error *err) {
    if (wanted == 0 || extrema->count <= wanted) return FV_OK;
    quota limit;
    FV_TRY(set_quota(&extrema->items->strength, sizeof *extrema->items, extrema->count, wanted,
                     &limit, err));
    size_t kept = 0;
    for (size_t i = 0; i < extrema->count; i++)
        if (admits(&limit, extrema->items[i].strength)) extrema->items[kept++] = extrema->items[i];
    extrema->count = kept;
    return FV_OK;
}

/* An extremum may have given several features. */
static fv_status keep_strongest_features(fv_features *features, size_t wanted, fv_error *err) {
    if (wanted == 0 || features->count <= wanted) return FV_OK;
    quota limit;
    FV_TRY(set_quota(&features->points->strength, sizeof *features->points, features->count, wanted,
                     &limit, err));
    size_t kept = 0;
    for (size_t i = 0; i < features->count; i++) {
        if (!admits(&limit, features->points[i].strength)) continue;
        memmove(features->descriptors + kept * FV_SIFT_DIMENSIONS,
                features->descriptors + i * FV_SIFT_DIMENSIONS, FV_SIFT_DIMENSIONS);
        features->points[kept++] = features->points[i];
    }
    features->count = kept;
    return FV_OK;
}

static void free_extrema(fv_extrema *extrema) {
    fv_free(extrema->items);
}

fv_status fv_sift(const fv_image *picture, const fv_sift_options *options, fv_features *features,
                  fv_error *err) {
    *features = (fv_features){0};
    FV_TRY(fv_image_check(picture, err));
    FV_TRY(check_options(picture, options, err));

    pyramid plan = plan_pyramid(picture, options->enlarge);
    FV_OWNED uint16_t *samples = fv_alloc(plan.samples, sizeof *samples);
    if (!samples) return fv_out_of_memory(err);
    fv_prefer_huge_pages(samples, plan.samples * sizeof *samples);
    place_layers(&plan, samples);

    FV_SCOPED(free_extrema) fv_extrema extrema = {0};
    for (int i = 0; i < plan.count; i++)
        FV_TRY(fv_sift_scan(picture, options, i ? &plan.octaves[i - 1] : NULL, &plan.octaves[i],
                            &extrema, err));
    FV_TRY(keep_strongest_extrema(&extrema, options->max_features, err));
    FV_TRY(fv_sift_describe(&extrema, features, err));
    fv_status status = keep_strongest_features(features, options->max_features, err);
    if (status != FV_OK) fv_features_free(features);
    return status;
}
