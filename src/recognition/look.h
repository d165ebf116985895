/* What a region of a picture looks like. */
#pragma once

#include "features/appearance/appearance.h"
#include "recognition/picture.h"

typedef struct {
    fv_box box;
    uint32_t grey; /**< 1 if its picture has no colour. */
    float outline; /**< From 0 to 1: how much of the silhouette's edge the picture shows. */
    fv_silhouette silhouette;
    fv_appearance appearance;
    fv_histogram histogram;
} fv_look;

/** `mask` has the picture's size. If it is empty, the whole picture counts. */
fv_status fv_look_from_mask(const fv_picture *picture, const fv_image *mask, fv_look *look,
                            fv_error *err);

/** Everything inside a box, as the papers describe a region of interest. */
fv_status fv_look_from_box(const fv_picture *picture, fv_box box, fv_look *look, fv_error *err);

/** What lies under a taught silhouette at `pose`. */
fv_status fv_look_from_pose(const fv_picture *picture, fv_affine pose,
                            const fv_silhouette *silhouette, fv_look *look, fv_error *err);
