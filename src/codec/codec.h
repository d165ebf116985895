/* Pictures to and from JPEG and PNG bytes. The decoders give the samples as they are stored, grey
 * or RGB, and apply no orientation, profile or alpha: users' files go through fovea/photo.h.
 * Bytes that are damaged or cut short are FV_ERR_FORMAT. */
#pragma once

#include "base/alloc.h"

#include <fovea/image.h>

/** `quality` is from 1 to 100. Colour is kept at full resolution (4:4:4). */
fv_status fv_jpeg_encode(const fv_image *image, int quality, fv_bytes *bytes, fv_error *err);
fv_status fv_jpeg_decode(const fv_bytes *bytes, fv_image *image, fv_error *err);

/** What a camera notes beside the samples. */
typedef struct {
    unsigned orientation; /**< EXIF's, or 0. */
    uint8_t *profile;     /**< ICC's, or NULL. */
    unsigned profile_size;
} fv_jpeg_notes;

/** By how much, of 1, 2, 4 and 8, to shrink a JPEG that is to end at most `max_side` long. */
int fv_jpeg_shrink_for(int side, int max_side);
/** `notes` is zeroed, or NULL, and is to be freed even on failure. */
fv_status fv_jpeg_decode_shrunk(const fv_bytes *bytes, int shrink, fv_image *image,
                                fv_jpeg_notes *notes, fv_error *err);
void fv_jpeg_notes_free(fv_jpeg_notes *notes);

fv_status fv_png_encode(const fv_image *image, fv_bytes *bytes, fv_error *err);
fv_status fv_png_decode(const fv_bytes *bytes, fv_image *image, fv_error *err);
/** Of 16-bit grey. `pairs` is twice as wide as the picture: a high byte, then a low one. */
fv_status fv_png_decode_deep(const fv_bytes *bytes, fv_image *pairs, fv_error *err);
/** Each pixel's opacity, in one channel; `alpha` stays zeroed if the file stores none. */
fv_status fv_png_decode_alpha(const fv_bytes *bytes, fv_image *alpha, fv_error *err);

typedef struct {
    int width, height;
    bool plain; /**< The samples, with a JPEG's notes, are all there is to the picture. */
} fv_codec_header;

fv_status fv_jpeg_header(const fv_bytes *bytes, fv_codec_header *header, fv_error *err);
fv_status fv_png_header(const fv_bytes *bytes, fv_codec_header *header, fv_error *err);
