/* DINOv2's tokens for a picture of any size, as unit vectors that compare by cosine. */
#pragma once

#include "image/image.h"

#include <fovea/model.h>

/** In the fixed point of an appearance's cues. */
typedef struct {
    int16_t values[FV_MODEL_WIDTH];
} fv_token;

typedef struct {
    fv_token whole;    /**< The class token. */
    fv_token *patches; /**< Row by row. They cover the whole picture. */
    int width, height;
} fv_token_grid;

static inline size_t fv_token_grid_area(const fv_token_grid *grid) {
    return (size_t)grid->width * (size_t)grid->height;
}

/** Describes each picture with about `patches` patches. Free the grids even if this fails. */
fv_status fv_token_grids_create(const fv_model *model, const fv_image *pictures, size_t count,
                                int patches, fv_token_grid *grids, fv_error *err);
void fv_token_grid_free(fv_token_grid *grid);

float fv_token_cosine(const fv_token *a, const fv_token *b);

/** A weighted sum of tokens, which starts as all zeros. */
typedef struct {
    float values[FV_MODEL_WIDTH];
} fv_token_sum;

void fv_token_sum_add(fv_token_sum *sum, const fv_token *token, float weight);
fv_token fv_token_sum_direction(const fv_token_sum *sum);
