/* Calling users' descriptors. */
#pragma once

#include "recognition/custom/registry.h"
#include "recognition/look.h"

/** One thing's floats, by slot. Those of descriptors that are not in use are empty. */
typedef struct {
    fv_bytes slots[FV_MAX_DESCRIPTORS];
} fv_vectors;

static inline const float *fv_vector_in(const fv_vectors *vectors, int slot) {
    return (const float *)vectors->slots[slot].data;
}

void fv_vectors_free(fv_vectors *vectors);

/* These fill the empty vectors of the custom `features`. Free them even if that fails. */

/** `mask` has the picture's size. If it is empty, the whole picture counts. */
fv_status fv_vectors_from_mask(unsigned features, const fv_picture *picture, const fv_image *mask,
                               fv_vectors *vectors, fv_error *err);

fv_status fv_vectors_from_box(unsigned features, const fv_picture *picture, fv_box box,
                              fv_vectors *vectors, fv_error *err);

/** Of what lies under a taught silhouette at `pose`. */
fv_status fv_vectors_from_pose(unsigned features, const fv_picture *picture, fv_affine pose,
                               const fv_silhouette *silhouette, fv_vectors *vectors, fv_error *err);
