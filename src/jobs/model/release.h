/* A published file of weights, and how it is found and opened. */
#pragma once

#include "base/alloc.h"

#include <fovea/model.h>

#define FV_WEIGHTS_FILE "model.safetensors"

enum { FV_SHA256_DIGITS = 64 };

typedef struct {
    const char *repository, *revision; /**< On Hugging Face. */
    char sha256[FV_SHA256_DIGITS + 1];
    size_t size, layers;
} fv_release;

/** The one that the public calls open. */
extern const fv_release fv_dinov2_small;

/** In lower-case hexadecimal. */
void fv_sha256(const fv_bytes *bytes, char digits[FV_SHA256_DIGITS + 1]);

/** FV_ERR_FORMAT unless these are the release's bytes. */
fv_status fv_release_check(const fv_release *release, const fv_bytes *file, fv_error *err);

/** The release's folder in the user's cache, which may not exist yet. Free it with fv_free. */
fv_status fv_release_cache(const fv_release *release, char **folder, fv_error *err);

/** As fv_model_open. */
fv_status fv_release_open(const fv_release *release, const char *folder, fv_precision precision,
                          fv_model **model, fv_error *err);

/** As fv_model_open_default. */
fv_status fv_release_open_default(const fv_release *release, const fv_model_options *options,
                                  fv_model **model, fv_error *err);
