#include "recognition/index/regions.h"

#include "base/maths.h"
#include "base/parallel.h"

#include <fovea/attention.h>

typedef struct {
    const fv_picture *picture;
    const fv_regions *regions;
    fv_key *keys;
} keying;

static int colour_bin(const fv_patch *patch, int p) {
    int level = (int)(patch->lab.l.values[p] * ((FV_COLOUR_LEVELS - 1) / 100.0f) + 0.5f);
    int chroma = (int)(patch->u[p] + 0.5f) * FV_CHROMA_SIDE + (int)(patch->v[p] + 0.5f);
    return chroma * FV_COLOUR_LEVELS + level;
}

/* From 0 at the box's middle to 1 at the middle of each side. */
static float squared_reach(int p) {
    const float middle = (FV_PATCH_SIDE - 1) / 2.0f;
    int x = p % FV_PATCH_SIDE, y = p / FV_PATCH_SIDE;
    return (fv_square((float)x - middle) + fv_square((float)y - middle)) /
           fv_square(FV_PATCH_BOX / 2.0f);
}

static bool in_box(int p) {
    int x = p % FV_PATCH_SIDE - FV_PATCH_MARGIN, y = p / FV_PATCH_SIDE - FV_PATCH_MARGIN;
    return x >= 0 && x < FV_PATCH_BOX && y >= 0 && y < FV_PATCH_BOX;
}

/* A pixel is the thing's as far as its colour is commoner in the box than round it, and as it lies
 * near the middle. */
static void guess_silhouette(const fv_patch *patch, fv_silhouette *silhouette) {
    float inside[FV_COLOUR_BINS] = {0}, around[FV_COLOUR_BINS] = {0};
    float a = 2, b = 0.1f;
    uint16_t bins[FV_PATCH_AREA];
    for (int p = 0; p < FV_PATCH_AREA; p++) {
        bins[p] = (uint16_t)colour_bin(patch, p);
        (in_box(p) ? inside : around)[bins[p]]++;
    }
    for (int p = 0; p < FV_PATCH_AREA; p++) {
        float against = around[bins[p]] * (a * squared_reach(p) + b);
        float share =
            fv_square(inside[bins[p]]) / (fv_square(inside[bins[p]]) + fv_square(against) + 1e-3f);
        silhouette->cover[p] = in_box(p) ? (uint8_t)(255 * FV_CLAMP(3 * share - 1.5f, 0, 1)) : 0;
    }
}

static fv_status key_region(void *context, size_t index, fv_error *err) {
    const keying *work = context;
    const fv_image *image = fv_picture_image(work->picture);
    fv_box box = {0, 0, (float)image->width, (float)image->height};
    if (index < work->regions->count) box = work->regions->items[index].box;
    fv_silhouette silhouette = {0};
    FV_SCOPED(fv_patch_free) fv_patch *patch = NULL;
    FV_TRY(fv_patch_create(&work->picture->pyramid, fv_affine_onto(box), &silhouette, &patch, err));
    guess_silhouette(patch, &silhouette);
    fv_look look;
    FV_TRY(fv_look_from_pose(work->picture, fv_affine_onto(box), &silhouette, &look, err));
    work->keys[index] = fv_key_of_look(&look);
    return FV_OK;
}

fv_status fv_region_keys(const fv_survey *scene, fv_key **keys, size_t *count, fv_error *err) {
    fv_attention_options options = fv_attention_defaults();
    options.max_regions = 95;
    options.min_score = 0;
    options.detail = 240;
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    FV_TRY(fv_attend(fv_picture_image(&scene->coarse), &options, &regions, err));
    *count = regions.count + 1;
    *keys = fv_alloc(*count, sizeof **keys);
    if (!*keys) return fv_out_of_memory(err);
    return fv_parallel_try(*count, key_region, &(keying){&scene->coarse, &regions, *keys}, err);
}
