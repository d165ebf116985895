/* The few views of a showing that are worth keeping: sharp, and different from each other. It
 * takes any number of frames and holds a fixed number, by always dropping the more blurred of the
 * two that are most alike. */
#pragma once

#include "pursuit/signature.h"

enum { FV_THUMB_SIDE = 10 };

typedef struct {
    fv_image picture, mask; /**< A padded crop of the frame. There may be no mask. */
    fv_box box;             /**< The object, in the crop. */
    fv_box in_frame;
    int64_t frame;
    float sharpness, area;
    float support; /* How many frames it stands for. A faulty outline is like no other. */
    float thumb[FV_THUMB_SIDE * FV_THUMB_SIDE][3];
} fv_album_view;

/** Start from all zeros, but for `wanted`. */
typedef struct {
    size_t wanted;
    fv_album_view *views; /**< In the order of their frames. */
    size_t count;
    float *differences; /* Between each two views. */
    size_t offered;
} fv_album;

/** `outline` is in a smaller copy of the frame. */
fv_status fv_album_offer(fv_album *album, const fv_image *frame, int64_t index, fv_outline outline,
                         fv_error *err);

/** Leaves at most `wanted` views, without the blurred ones and the freaks. */
void fv_album_choose(fv_album *album);

void fv_album_free(fv_album *album);
