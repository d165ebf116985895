/* Where an object is, and the patches of a frame that are read round it. */
#pragma once

#include "pursuit/patch_kernels.h"

#include <math.h>

typedef struct {
    float x, y;          /**< The centre, in the frame's pixels. */
    float width, height; /**< Along the object's own axes. */
    float angle;         /**< Radians, from +x toward +y. */
} fv_object_pose;

static inline float fv_object_size(fv_object_pose pose) {
    return sqrtf(pose.width * pose.height);
}

/** The upright box round the turned object. */
fv_box fv_object_box(fv_object_pose pose);

/** How patches are laid over an object. It stays the same as the object grows and turns. */
typedef struct {
    fv_box cells;       /**< The object's place in a straight patch. */
    float polar_extent; /**< The object ends about so many cells along a log-polar patch's rows. */
    float offsets[FV_PATCH_SIDE], radii[FV_PATCH_SIDE];
} fv_patch_layout;

void fv_patch_layout_init(fv_patch_layout *layout, float width, float height);

/** The pose after a shift by so many cells of its straight patch, or of its log-polar one. */
fv_object_pose fv_shift_straight(const fv_patch_layout *layout, fv_object_pose pose, float x,
                                 float y);
fv_object_pose fv_shift_polar(fv_object_pose pose, float x, float y);

/** A frame, shrunk if need be so that a patch skips few of its pixels. */
typedef struct {
    fv_image picture, shrunk;
    float x_factor, y_factor;
} fv_patch_source;

/** Borrows the colour `frame`. It suits objects of about this pose's size. */
fv_status fv_patch_source_make(const fv_image *frame, fv_object_pose pose, fv_patch_source *source,
                               fv_error *err);
void fv_patch_source_free(fv_patch_source *source);

/** The object and its surroundings, along the object's axes. */
void fv_sample_straight(const fv_patch_source *source, const fv_patch_layout *layout,
                        fv_object_pose pose, fv_patch *patch);

/** Each row is a ray from the centre, on which the logarithm of the radius grows evenly. */
void fv_sample_polar(const fv_patch_source *source, const fv_patch_layout *layout,
                     fv_object_pose pose, fv_patch *patch);
