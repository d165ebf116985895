#include "recognition/index/regions.h"

#include "base/box.h"
#include "base/maths.h"
#include "base/parallel.h"

#include <fovea/attention.h>

/* In dense clutter an object is often far down the list. One more key is for the whole scene. */
enum { MOST_REGIONS = 6 * FV_KEY_BATCH - 1 };

typedef struct {
    const fv_survey *scene;
    const fv_regions *regions;
    fv_key *keys;
} keying;

static int colour_bin(const fv_patch *patch, int p) {
    int level = (int)(patch->lab.l.values[p] * ((FV_COLOUR_LEVELS - 1) / 100.0f) + 0.5f);
    int chroma = (int)(patch->u[p] + 0.5f) * FV_CHROMA_SIDE + (int)(patch->v[p] + 0.5f);
    return chroma * FV_COLOUR_LEVELS + level;
}

static bool in_box(int x, int y) {
    return FV_MIN(x, y) >= FV_PATCH_MARGIN && FV_MAX(x, y) < FV_PATCH_MARGIN + FV_PATCH_BOX;
}

/* A pixel is the thing's as far as its colour is commoner in the box than round it, and the farther
 * from the middle it lies, the commoner it must be. */
static void guess_silhouette(const fv_patch *patch, fv_silhouette *silhouette) {
    const float middle = (FV_PATCH_SIDE - 1) / 2.0f, doubt_in_middle = 0.1f, doubt_at_side = 1.5f;
    const float doubt_growth = doubt_at_side / fv_square(FV_PATCH_BOX / 2.0f);
    uint16_t bins[FV_PATCH_AREA], inside[FV_COLOUR_BINS] = {0}, around[FV_COLOUR_BINS] = {0};
    for (int p = 0; p < FV_PATCH_AREA; p++) bins[p] = (uint16_t)colour_bin(patch, p);
    for (int p = 0; p < FV_PATCH_AREA; p++)
        (in_box(p % FV_PATCH_SIDE, p / FV_PATCH_SIDE) ? inside : around)[bins[p]]++;
    FV_EACH_PATCH_PIXEL(x, y, p) {
        if (!in_box(x, y)) continue;
        float reach = fv_square((float)x - middle) + fv_square((float)y - middle);
        float own = fv_square(inside[bins[p]]);
        float against =
            fv_square((float)around[bins[p]] * (doubt_in_middle + doubt_growth * reach));
        /* From nothing at even odds to all at five to one. */
        float cover = 1.5f * (own - against) / (own + against);
        silhouette->cover[p] = (uint8_t)(255 * FV_CLAMP(cover, 0, 1));
    }
}

/* The mean of the scene's tokens under the silhouette. */
static fv_token pool_tokens(const fv_survey *scene, fv_box box, const fv_silhouette *silhouette) {
    enum { STEP = 6 };
    const fv_token_grid *grid = &scene->tokens;
    const fv_image *image = fv_picture_image(&scene->coarse);
    box = fv_box_scale(box, (float)grid->width / (float)image->width,
                       (float)grid->height / (float)image->height);
    fv_token_sum sum = {0};
    for (int y = STEP / 2; y < FV_PATCH_BOX; y += STEP)
        for (int x = STEP / 2; x < FV_PATCH_BOX; x += STEP) {
            int column = (int)(box.x + box.w * (float)x / FV_PATCH_BOX);
            int row = (int)(box.y + box.h * (float)y / FV_PATCH_BOX);
            int at = FV_MIN(row, grid->height - 1) * grid->width + FV_MIN(column, grid->width - 1);
            int cover =
                silhouette->cover[(y + FV_PATCH_MARGIN) * FV_PATCH_SIDE + x + FV_PATCH_MARGIN];
            fv_token_sum_add(&sum, &grid->patches[at], (float)(cover + 1));
        }
    return fv_token_sum_direction(&sum);
}

static fv_status key_region(void *context, size_t index, fv_error *err) {
    const keying *work = context;
    const fv_image *image = fv_picture_image(&work->scene->coarse);
    fv_box box = {0, 0, (float)image->width, (float)image->height};
    if (index < work->regions->count) box = work->regions->items[index].box;
    fv_silhouette silhouette = {0};
    FV_SCOPED(fv_patch_free) fv_patch *patch = NULL;
    FV_TRY(fv_patch_create(&work->scene->coarse.pyramid, fv_affine_onto(box), &silhouette, &patch,
                           err));
    guess_silhouette(patch, &silhouette);
    fv_patch_cover(patch, &silhouette);
    fv_appearance appearance;
    fv_histogram histogram;
    fv_appearance_describe(patch, &appearance, &histogram);
    fv_token token = {0};
    if (work->scene->tokens.patches) token = pool_tokens(work->scene, box, &silhouette);
    work->keys[index] = fv_key_create(&appearance, NULL, &token);
    return FV_OK;
}

fv_status fv_region_keys(const fv_survey *scene, fv_key **keys, size_t *count, fv_error *err) {
    fv_attention_options options = fv_attention_defaults();
    options.max_regions = MOST_REGIONS;
    options.min_score = 0;
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    FV_TRY(fv_attend(fv_picture_image(&scene->coarse), &options, &regions, err));
    *count = regions.count + 1;
    *keys = fv_alloc(*count, sizeof **keys);
    if (!*keys) return fv_out_of_memory(err);
    return fv_parallel_try(*count, key_region, &(keying){scene, &regions, *keys}, err);
}
