/* The learned features: DINOv2-small (Oquab et al., 2023), run on the CPU.
 *
 *     fv_model *model;
 *     if (fv_model_open_default(NULL, &model, &err) != FV_OK)
 *         fprintf(stderr, "%s; going on without DINOv2\n", err.message);
 *     ...
 *     fv_model_destroy(model);
 *
 * An open model never changes, so any number of threads may use it at once. In a build without
 * DINOv2, opening fails with FV_ERR_UNSUPPORTED. */
#pragma once

#include <fovea/image.h>

enum {
    FV_MODEL_PATCH = 14,         /**< The side of a patch, in pixels. */
    FV_MODEL_WIDTH = 384,        /**< Floats in a token. */
    FV_MODEL_MAX_PATCHES = 16384 /**< In one picture. Time grows with the square of the count. */
};

typedef struct fv_model fv_model;

typedef enum {
    FV_PRECISION_INT8 = 0, /**< The class token has a cosine above 0.99 with the exact one. */
    FV_PRECISION_F32       /**< Exact, and takes over twice as long. */
} fv_precision;

/** Opens `folder`/model.safetensors, which must be the published file of facebook/dinov2-small:
 *  FV_ERR_FORMAT for a damaged or different one, FV_ERR_NOT_FOUND for none.
 *
 *  The first call packs the weights for this CPU and keeps them in the user's cache, which is
 *  fovea/ under $XDG_CACHE_HOME or ~/.cache. Later calls map them in milliseconds. If the cache
 *  cannot be written, every call packs. */
FV_API fv_status fv_model_open(const char *folder, fv_precision precision, fv_model **model,
                               fv_error *err);

/** All zeros are the defaults. */
typedef struct {
    fv_precision precision;
    /** Called on the caller's thread as a download advances, with counts of bytes. May be NULL. */
    void (*progress)(void *context, size_t done, size_t total);
    void *context;
} fv_model_options;

/** Opens the folder that $FOVEA_MODEL names, else the copy in the user's cache. If that copy is
 *  missing or damaged, downloads it (88 MB) from $HF_ENDPOINT or Hugging Face, through the usual
 *  proxy variables. `options` may be NULL.
 *
 *  FV_ERR_IO if it cannot be downloaded: at once under $HF_HUB_OFFLINE, and within seconds if the
 *  server does not answer. FV_ERR_FORMAT if the server sends some other file. */
FV_API fv_status fv_model_open_default(const fv_model_options *options, fv_model **model,
                                       fv_error *err);

/** Accepts NULL. */
FV_API void fv_model_destroy(fv_model *model);

/** Describes an RGB picture whose sides are whole patches. `tokens` receives 1 + patches tokens:
 *  the class token, then each patch's, row by row. They are not of unit length. */
FV_API fv_status fv_model_describe(const fv_model *model, const fv_image *picture, float *tokens,
                                   fv_error *err);
