#include "recognition/look.h"

#include "base/box.h"
#include "base/error.h"
#include "image/mask.h"

fv_status fv_look_from_pose(const fv_picture *picture, fv_affine pose,
                            const fv_silhouette *silhouette, fv_look *look, fv_error *err) {
    FV_SCOPED(fv_patch_free) fv_patch *patch = NULL;
    FV_TRY(fv_patch_create(&picture->pyramid, pose, silhouette, &patch, err));
    look->box = fv_silhouette_box(silhouette, pose);
    look->outline = fv_patch_outline(patch);
    look->grey = picture->grey;
    look->silhouette = *silhouette;
    fv_appearance_describe(patch, &look->appearance, &look->histogram);
    return FV_OK;
}

static fv_status look_upright(const fv_picture *picture, fv_box box, const fv_image *mask,
                              fv_box mask_box, fv_look *look, fv_error *err) {
    fv_silhouette silhouette;
    FV_TRY(fv_silhouette_from_mask(mask, mask_box, &silhouette, err));
    FV_TRY(fv_look_from_pose(picture, fv_affine_onto(box), &silhouette, look, err));
    look->box = box;
    return FV_OK;
}

fv_status fv_look_from_box(const fv_picture *picture, fv_box box, fv_look *look, fv_error *err) {
    uint8_t inside = 255;
    const fv_image full = {&inside, 1, 1, 1, 1};
    return look_upright(picture, box, &full, (fv_box){0, 0, 1, 1}, look, err);
}

fv_status fv_look_from_mask(const fv_picture *picture, const fv_image *mask, fv_look *look,
                            fv_error *err) {
    fv_box box = fv_mask_box(mask), whole = {0, 0, (float)mask->width, (float)mask->height};
    if (fv_box_area(box) <= 0) return fv_look_from_box(picture, whole, look, err);
    return look_upright(picture, box, mask, box, look, err);
}
