#include "features/embedding/embedding.h"

#include "base/box.h"
#include "base/error.h"
#include "base/maths.h"
#include "image/mask.h"
#include "image/resize.h"

#include <string.h>

enum { CUT_OUT_PATCHES = 169, CELLS = 4, LARGEST_CROP = 400 };

fv_box fv_embedding_crop(fv_box box, const fv_image *picture) {
    const float margin = 0.08f;
    return fv_box_clip(fv_box_pad(box, margin * sqrtf(fv_box_area(box))), picture->width,
                       picture->height);
}

void fv_embedding_pool(const fv_token_grid *grid, const fv_image *cover, fv_embedding *embedding) {
    fv_token_sum all = {0}, cells[FV_EMBEDDING_PARTS] = {0};
    float weights[FV_EMBEDDING_PARTS] = {0}, heaviest = 0;
    for (int y = 0; y < grid->height; y++)
        for (int x = 0; x < grid->width; x++) {
            int cell = y * CELLS / grid->height * CELLS + x * CELLS / grid->width;
            float weight = ((float)fv_image_row(cover, y)[x] + 0.01f) / 255;
            fv_token_sum_add(&all, &grid->patches[y * grid->width + x], weight);
            fv_token_sum_add(&cells[cell], &grid->patches[y * grid->width + x], weight);
            weights[cell] += weight;
            heaviest = FV_MAX(heaviest, weights[cell]);
        }
    memset(embedding, 0, sizeof *embedding);
    embedding->whole = grid->whole;
    embedding->mean = fv_token_sum_direction(&all);
    for (int cell = 0; cell < FV_EMBEDDING_PARTS; cell++)
        if (weights[cell] > heaviest / 4)
            embedding->parts[embedding->part_count++] = fv_token_sum_direction(&cells[cell]);
}

static fv_status embed(const fv_model *model, const fv_image *crop, const fv_image *mask,
                       int patches, fv_embedding *embedding, fv_error *err) {
    FV_SCOPED(fv_token_grid_free) fv_token_grid grid = {0};
    FV_SCOPED(fv_image_free) fv_image cover = {0};
    FV_TRY(fv_token_grids_create(model, crop, 1, patches, &grid, err));
    FV_TRY(fv_resize(mask, grid.width, grid.height, &cover, err));
    fv_embedding_pool(&grid, &cover, embedding);
    return FV_OK;
}

static fv_box crop_round(const fv_image *mask) {
    fv_box box = fv_mask_box(mask), whole = {0, 0, (float)mask->width, (float)mask->height};
    return fv_embedding_crop(fv_box_area(box) > 0 ? box : whole, mask);
}

fv_status fv_embed_in_place(const fv_model *model, const fv_image *picture, const fv_image *mask,
                            fv_embedding *embedding, fv_error *err) {
    fv_box crop = crop_round(mask);
    fv_image part = fv_image_window(picture, crop), mask_part = fv_image_window(mask, crop);
    return embed(model, &part, &mask_part, FV_IN_PLACE_PATCHES, embedding, err);
}

fv_status fv_embed_cut_out(const fv_model *model, const fv_image *picture, const fv_image *mask,
                           fv_embedding *embedding, fv_error *err) {
    static const int grey[] = {124, 116, 104}; /* The mean that the network subtracts. */
    fv_box crop = crop_round(mask);
    fv_image part = fv_image_window(picture, crop), mask_part = fv_image_window(mask, crop);
    float factor = FV_MIN(1, LARGEST_CROP / (float)FV_MAX(part.width, part.height));
    FV_SCOPED(fv_image_free) fv_image cut = {0}, kept = {0};
    FV_TRY(fv_resize_by(&part, factor, &cut, err));
    FV_TRY(fv_resize_by(&mask_part, factor, &kept, err));
    /* A little background does less harm than a bite out of the object. */
    FV_TRY(fv_mask_dilate(&kept, FV_MAX(kept.width, kept.height) / 60, err));
    for (size_t p = 0, count = fv_image_area(&cut); p < count; p++)
        for (size_t c = 0; c < 3; c++) {
            uint8_t *value = &cut.pixels[3 * p + c];
            *value = (uint8_t)(grey[c] + (*value - grey[c]) * kept.pixels[p] / 255);
        }
    return embed(model, &cut, &kept, CUT_OUT_PATCHES, embedding, err);
}

float fv_embedding_likeness(const fv_embedding *a, const fv_embedding *b) {
    return (fv_token_cosine(&a->whole, &b->whole) + fv_token_cosine(&a->mean, &b->mean)) / 2;
}

static uint32_t parts_of(const fv_embedding *embedding) {
    return FV_MIN(embedding->part_count, FV_EMBEDDING_PARTS);
}

float fv_embedding_nearest_part(const fv_embedding *embedding, const fv_token *token) {
    float best = 0;
    for (uint32_t i = 0; i < parts_of(embedding); i++) {
        float cosine = fv_token_cosine(&embedding->parts[i], token);
        best = FV_MAX(best, cosine);
    }
    return best;
}

float fv_embedding_parts_cosine(const fv_embedding *a, const fv_embedding *b) {
    float nearest_to_b[FV_EMBEDDING_PARTS] = {0}, total = 0;
    for (uint32_t i = 0; i < parts_of(a); i++) {
        float nearest = 0;
        for (uint32_t j = 0; j < parts_of(b); j++) {
            float cosine = fv_token_cosine(&a->parts[i], &b->parts[j]);
            nearest = FV_MAX(nearest, cosine);
            nearest_to_b[j] = FV_MAX(nearest_to_b[j], cosine);
        }
        total += nearest;
    }
    for (uint32_t j = 0; j < parts_of(b); j++) total += nearest_to_b[j];
    return total / (float)FV_MAX(parts_of(a) + parts_of(b), 1);
}
