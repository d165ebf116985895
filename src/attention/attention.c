#include "attention/blobs.h"
#include "attention/mser.h"
#include "attention/parzen.h"
#include "attention/saliency.h"
#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"
#include "image/resize.h"

#include <stdlib.h>

enum { MAP_SIDE = 64, ENLARGEMENT = 2 };
static const float MIN_PEAK = 1, HALF_SCORE = 10;

fv_attention_options fv_attention_defaults(void) {
    return (fv_attention_options){.method = FV_METHOD_DEFAULT};
}

fv_status fv_blobs_add(const fv_image *picture, const fv_attention_options *options,
                       fv_blobs *blobs, fv_error *err) {
    (void)options;
    FV_TRY(fv_image_check(picture, err));
    float width = (float)picture->width, height = (float)picture->height;
    float resolution = fmaxf(fmaxf(width, height) / MAP_SIDE, 1);
    FV_SCOPED(fv_plane_free) fv_plane map = {0};
    FV_SCOPED(fv_plane_free) fv_plane large = {0};
    FV_SCOPED(fv_image_free) fv_image grey = {0};
    FV_SCOPED(fv_msers_free) fv_msers msers = {0};
    FV_TRY(fv_saliency_map(picture, fv_saliency_side(width / resolution),
                           fv_saliency_side(height / resolution), &map, err));
    FV_TRY(fv_resize_plane(&map, ENLARGEMENT * map.width, ENLARGEMENT * map.height, &large, err));
    FV_TRY(fv_image_alloc(large.width, large.height, 1, &grey, err));
    size_t area = fv_plane_area(&large);
    float peak = MIN_PEAK;
    for (size_t i = 0; i < area; i++) peak = FV_MAX(peak, large.values[i]);
    for (size_t i = 0; i < area; i++) grey.pixels[i] = (uint8_t)(large.values[i] * 255 / peak);
    fv_mser_options stable = {false, 3, 16, (int)area / 2, 1, 0.1f};
    FV_TRY(fv_mser_find(&grey, &stable, &msers, err));
    if (!FV_RESERVE(blobs->items, blobs->capacity, blobs->count + msers.count))
        return fv_out_of_memory(err);
    float across = width / (float)grey.width, down = height / (float)grey.height;
    for (size_t i = 0; i < msers.count; i++) {
        fv_mser mser = msers.items[i];
        float level = (float)mser.level * peak / 255;
        if (level < MIN_PEAK) continue;
        blobs->items[blobs->count++] =
            (fv_blob){fv_box_scale(mser.box, across, down), mser.x * across, mser.y * down,
                      (float)mser.area * across * down, level / (level + HALF_SCORE)};
    }
    blobs->pictures++;
    blobs->resolution = resolution;
    return FV_OK;
}

static int best_first(const void *a, const void *b) {
    return FV_ORDER(((const fv_region *)b)->score, ((const fv_region *)a)->score);
}

fv_status fv_blobs_cluster(const fv_blobs *blobs, const fv_attention_options *options,
                           fv_regions *regions, fv_error *err) {
    (void)options;
    FV_TRY(fv_parzen_cluster(blobs, regions, err));
    qsort(regions->items, regions->count, sizeof *regions->items, best_first);
    return FV_OK;
}

void fv_blobs_free(fv_blobs *blobs) {
    fv_free(blobs->items);
    *blobs = (fv_blobs){0};
}

fv_status fv_attend(const fv_image *picture, const fv_attention_options *options,
                    fv_regions *regions, fv_error *err) {
    *regions = (fv_regions){0};
    FV_SCOPED(fv_blobs_free) fv_blobs blobs = {0};
    FV_TRY(fv_blobs_add(picture, options, &blobs, err));
    return fv_blobs_cluster(&blobs, options, regions, err);
}

void fv_regions_free(fv_regions *regions) {
    fv_free(regions->items);
    *regions = (fv_regions){0};
}
