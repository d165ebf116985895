/* Finding the object that a picture shows, be it a tight crop or a whole scene. */
#pragma once

#include "image/image.h"

typedef struct {
    const fv_image *picture;
    fv_box box; /**< A box round the object, or all zeros. */
    const fv_plane
        *hint; /**< Log-odds of the object over the whole picture, at any size; or NULL. */
} fv_subject;

/** Makes a mask, never empty, at each picture's size. All the pictures show one object, so what
 *  they have in common counts for it. */
fv_status fv_segment(const fv_subject *subjects, size_t count, fv_image *masks, fv_error *err);
