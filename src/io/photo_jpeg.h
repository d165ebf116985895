/* The photos that phones and cameras save. They are shrunk while they are decoded, converted to
 * sRGB and turned upright. */
#pragma once

#include "codec/codec.h"

#include <fovea/photo.h>

/** For a JPEG whose header is `plain`. */
fv_status fv_photo_decode_jpeg(const fv_bytes *bytes, const fv_codec_header *header, int max_side,
                               fv_photo *photo, fv_error *err);
