#include "io/photo_jpeg.h"

#include "base/error.h"
#include "base/maths.h"
#include "image/resize.h"
#include "image/rows.h"
#include "image/turn.h"

#include <lcms2.h>

/* By EXIF orientation. */
static const fv_turning turnings[] = {
    [2] = {.mirror_x = true},
    [3] = {.mirror_x = true, .mirror_y = true},
    [4] = {.mirror_y = true},
    [5] = {.transpose = true},
    [6] = {.transpose = true, .mirror_y = true},
    [7] = {.transpose = true, .mirror_x = true, .mirror_y = true},
    [8] = {.transpose = true, .mirror_x = true},
};

static fv_status fit_within(fv_image *picture, int max_side, fv_error *err) {
    int side = FV_MAX(picture->width, picture->height);
    if (side <= max_side) return FV_OK;
    fv_image smaller;
    FV_TRY(fv_resize_by(picture, (float)max_side / (float)side, &smaller, err));
    fv_image_free(picture);
    *picture = smaller;
    return FV_OK;
}

typedef struct {
    cmsHTRANSFORM transform;
    const fv_image *picture;
} conversion;

static void convert_row(void *context, int y) {
    const conversion *work = context;
    uint8_t *row = fv_image_row(work->picture, y);
    cmsDoTransform(work->transform, row, row, (cmsUInt32Number)work->picture->width);
}

/* A profile that cannot be used is ignored, as viewers do. */
static void convert_to_srgb(const fv_jpeg_notes *notes, const fv_image *picture) {
    cmsHPROFILE own = cmsOpenProfileFromMem(notes->profile, notes->profile_size);
    cmsHPROFILE srgb = cmsCreate_sRGBProfile();
    conversion work = {.picture = picture};
    if (own && srgb)
        work.transform = cmsCreateTransform(own, TYPE_RGB_8, srgb, TYPE_RGB_8,
                                            INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_NOCACHE);
    if (work.transform) {
        fv_for_each_row(picture, convert_row, &work);
        cmsDeleteTransform(work.transform);
    }
    cmsCloseProfile(own);
    cmsCloseProfile(srgb);
}

fv_status fv_photo_decode_jpeg(const fv_bytes *bytes, const fv_codec_header *header, int max_side,
                               fv_photo *photo, fv_error *err) {
    FV_TRY(fv_image_check_shape(header->width, header->height, 1, err));
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    FV_SCOPED(fv_jpeg_notes_free) fv_jpeg_notes notes = {0};
    int shrink = fv_jpeg_shrink_for(FV_MAX(header->width, header->height), max_side);
    FV_TRY(fv_jpeg_decode_shrunk(bytes, shrink, &picture, &notes, err));
    FV_TRY(fit_within(&picture, max_side, err));
    if (notes.profile && picture.channels == 3) convert_to_srgb(&notes, &picture);
    fv_turning turning = turnings[notes.orientation < FV_COUNT(turnings) ? notes.orientation : 0];
    if (fv_is_turned(turning)) {
        FV_TRY(fv_turn(&picture, turning, &photo->picture, err));
    } else {
        photo->picture = picture;
        picture = (fv_image){0};
    }
    photo->full_width = turning.transpose ? header->height : header->width;
    photo->full_height = turning.transpose ? header->width : header->height;
    return FV_OK;
}
