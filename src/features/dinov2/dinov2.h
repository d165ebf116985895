/* DINOv2's tokens for a batch of crops. The crops share the matrix products, but a crop's tokens
 * depend neither on the rest of its batch nor on the thread count. Any thread may call this, a
 * task of the pool included. */
#pragma once

#include <fovea/model.h>

typedef struct {
    fv_image image; /**< RGB. Each side is a multiple of FV_MODEL_PATCH. */
    /** NULL, or a byte for each patch, row by row. A patch with 0 is dropped before the first
     *  layer, so it costs no time and has no effect on the others. */
    const uint8_t *keep;
} fv_dinov2_crop;

/** Tokens have FV_MODEL_WIDTH floats, after the final norm. They are not of unit length. */
typedef struct {
    const float *class_token;
    const float *patches; /**< The kept ones, in order. They follow the class token in memory. */
    size_t patch_count;
} fv_dinov2_tokens;

typedef struct {
    fv_dinov2_tokens *crops;
    size_t count;
    float *values; /**< What the tokens point into. */
} fv_dinov2_batch;

/** FV_ERR_ARGUMENT for a crop of the wrong shape, FV_ERR_LIMIT past FV_MODEL_MAX_PATCHES. */
fv_status fv_dinov2_describe(const fv_model *model, const fv_dinov2_crop *crops, size_t count,
                             fv_dinov2_batch *batch, fv_error *err);

/** Accepts a zeroed batch. */
void fv_dinov2_batch_free(fv_dinov2_batch *batch);
