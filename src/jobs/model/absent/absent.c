/* A build without DINOv2 has the same calls, so that their callers need no conditions. */
#include "base/error.h"
#include "features/dinov2/dinov2.h"

static fv_status refuse(fv_error *err) {
    return fv_fail(err, FV_ERR_UNSUPPORTED, "this Fovea was built with FOVEA_DINOV2 off");
}

fv_status fv_model_open(const char *folder, fv_precision precision, fv_model **model,
                        fv_error *err) {
    (void)folder, (void)precision;
    *model = NULL;
    return refuse(err);
}

fv_status fv_model_open_default(const fv_model_options *options, fv_model **model, fv_error *err) {
    (void)options;
    *model = NULL;
    return refuse(err);
}

void fv_model_destroy(fv_model *model) {
    (void)model;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is the public one. */
fv_status fv_model_describe(const fv_model *model, const fv_image *picture, float *tokens,
                            fv_error *err) {
    (void)model, (void)picture, (void)tokens;
    return refuse(err);
}

fv_status fv_dinov2_describe(const fv_model *model, const fv_dinov2_crop *crops, size_t count,
                             fv_dinov2_batch *batch, fv_error *err) {
    (void)model, (void)crops, (void)count;
    *batch = (fv_dinov2_batch){0};
    return refuse(err);
}

void fv_dinov2_batch_free(fv_dinov2_batch *batch) {
    (void)batch;
}
