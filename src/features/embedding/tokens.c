#include "features/embedding/tokens.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "features/appearance/appearance_kernels.h"
#include "features/dinov2/dinov2.h"
#include "image/colour.h"
#include "image/resize.h"

static void to_token(const float *values, fv_token *token) {
    FV_KERNELS(fv_appearance_kernels)->to_cue(values, FV_MODEL_WIDTH, token->values);
}

static fv_status fit_to_patches(const fv_image *picture, int patches, fv_token_grid *grid,
                                fv_image *fitted, fv_error *err) {
    const float most_widening = 3; /* A thin thing is squeezed, or its side would be one patch. */
    float widening = sqrtf((float)picture->width / (float)picture->height);
    widening = FV_CLAMP(widening, 1 / most_widening, most_widening);
    grid->width = fv_round(sqrtf((float)patches) * widening);
    grid->height = fv_round(sqrtf((float)patches) / widening);
    grid->patches = fv_alloc(fv_token_grid_area(grid), sizeof *grid->patches);
    if (!grid->patches) return fv_out_of_memory(err);
    FV_SCOPED(fv_image_free) fv_image resized = {0};
    FV_TRY(fv_resize(picture, grid->width * FV_MODEL_PATCH, grid->height * FV_MODEL_PATCH, &resized,
                     err));
    return fv_to_rgb(&resized, fitted, err);
}

static fv_status run_network(const fv_model *model, const fv_dinov2_crop *crops, size_t count,
                             fv_token_grid *grids, fv_error *err) {
#ifdef FV_HAVE_DINOV2
    FV_SCOPED(fv_dinov2_batch_free) fv_dinov2_batch batch = {0};
    FV_TRY(fv_dinov2_describe(model, crops, count, &batch, err));
    for (size_t i = 0; i < count; i++) {
        to_token(batch.crops[i].class_token, &grids[i].whole);
        for (size_t p = 0; p < batch.crops[i].patch_count; p++)
            to_token(batch.crops[i].patches + p * FV_MODEL_WIDTH, &grids[i].patches[p]);
    }
    return FV_OK;
#else
    (void)model, (void)crops, (void)count, (void)grids;
    return fv_fail(err, FV_ERR_UNSUPPORTED, "this build of Fovea has no DINOv2");
#endif
}

fv_status fv_token_grids_create(const fv_model *model, const fv_image *pictures, size_t count,
                                int patches, fv_token_grid *grids, fv_error *err) {
    FV_OWNED fv_dinov2_crop *crops = fv_alloc_zero(count, sizeof *crops);
    if (!crops) return fv_out_of_memory(err);
    fv_status status = FV_OK;
    for (size_t i = 0; i < count && status == FV_OK; i++)
        status = fit_to_patches(&pictures[i], patches, &grids[i], &crops[i].image, err);
    if (status == FV_OK && count) status = run_network(model, crops, count, grids, err);
    for (size_t i = 0; i < count; i++) fv_image_free(&crops[i].image);
    return status;
}

void fv_token_grid_free(fv_token_grid *grid) {
    fv_free(grid->patches);
    grid->patches = NULL;
}

float fv_token_cosine(const fv_token *a, const fv_token *b) {
    return FV_KERNELS(fv_appearance_kernels)->cosine(a->values, b->values, FV_MODEL_WIDTH);
}

void fv_token_sum_add(fv_token_sum *sum, const fv_token *token, float weight) {
    for (int i = 0; i < FV_MODEL_WIDTH; i++) sum->values[i] += weight * (float)token->values[i];
}

fv_token fv_token_sum_direction(const fv_token_sum *sum) {
    fv_token token;
    to_token(sum->values, &token);
    return token;
}
