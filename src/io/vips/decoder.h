/* What the libvips module exports, as `fv_vips_decoder`. */
#pragma once

#include "io/photo_format.h"

#include <fovea/photo.h>

typedef struct {
    /** As fv_photo_decode, but `photo->mask` gets the alpha channel as it is, if there is one. */
    fv_status (*decode)(const fv_bytes *bytes, fv_photo_format format, int max_side,
                        fv_photo *photo, fv_error *err);
} fv_photo_decoder;
