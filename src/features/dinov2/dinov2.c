#include "features/dinov2/dinov2.h"

#include "features/dinov2/forward.h"
#include "features/dinov2/patches.h"
#include "image/image.h"

#include <string.h>

static fv_status check_picture(const fv_image *image, fv_error *err) {
    FV_TRY(fv_image_check(image, err));
    if (image->channels != 3) return fv_fail(err, FV_ERR_ARGUMENT, "DINOv2 needs an RGB picture");
    if (image->width % FV_MODEL_PATCH || image->height % FV_MODEL_PATCH)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "DINOv2 needs sides that are multiples of %d, not %dx%d", FV_MODEL_PATCH,
                       image->width, image->height);
    if (fv_patch_count(image) > FV_MODEL_MAX_PATCHES)
        return fv_fail(err, FV_ERR_LIMIT,
                       "a %dx%d picture has %zu patches, and DINOv2's limit is %d; shrink it",
                       image->width, image->height, fv_patch_count(image), FV_MODEL_MAX_PATCHES);
    return FV_OK;
}

fv_status fv_dinov2_describe(const fv_model *model, const fv_dinov2_crop *crops, size_t count,
                             fv_dinov2_batch *batch, fv_error *err) {
    *batch = (fv_dinov2_batch){0};
    if (count == 0) return FV_OK;
    for (size_t i = 0; i < count; i++) FV_TRY(check_picture(&crops[i].image, err));
    fv_status status = fv_dinov2_forward(model, crops, count, NULL, batch, err);
    if (status != FV_OK) fv_dinov2_batch_free(batch);
    return status;
}

void fv_dinov2_batch_free(fv_dinov2_batch *batch) {
    fv_free(batch->crops);
    fv_free(batch->values);
    *batch = (fv_dinov2_batch){0};
}

fv_status fv_model_describe(const fv_model *model, const fv_image *picture, float *tokens,
                            fv_error *err) {
    fv_dinov2_batch batch;
    FV_TRY(fv_dinov2_describe(model, &(fv_dinov2_crop){.image = *picture}, 1, &batch, err));
    memcpy(tokens, batch.values, (1 + fv_patch_count(picture)) * FV_MODEL_WIDTH * sizeof *tokens);
    fv_dinov2_batch_free(&batch);
    return FV_OK;
}
