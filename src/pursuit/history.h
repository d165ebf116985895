/* The motion-history image of paper A, II-B (Bobick and Davis, TPAMI 2001). */
#pragma once

#include "image/image.h"

/** Start from all zeros. */
typedef struct {
    fv_plane previous;
    fv_image history;    /* Frames left until a pixel's last motion is forgotten. */
    fv_image silhouette; /**< The largest part that has moved lately. */
    fv_box box;          /**< Round the silhouette; all zeros if nothing has moved. */
} fv_motion_history;

/** All the pictures have one size. */
fv_status fv_motion_history_add(fv_motion_history *motion, const fv_image *picture, fv_error *err);

void fv_motion_history_free(fv_motion_history *motion);

enum { FV_MOTION_SIDE = 320 };

/** Motion is worked out on a small copy of a frame, which also averages noise away. This makes
 *  that copy, in colour, with no side over FV_MOTION_SIDE. */
fv_status fv_shrink_for_motion(const fv_image *frame, fv_image *small, fv_error *err);
