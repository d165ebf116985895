/* The things that are being moved before a still camera, without the hand that moves them. */
#pragma once

#include "image/mask.h"
#include "pursuit/hand.h"

enum { FV_MAX_THINGS = 8 };

typedef struct {
    fv_box box;
    float area;
    float moving; /**< The share of its pixels that have just changed. */
    int32_t label;
} fv_thing;

/** Start from all zeros. */
typedef struct {
    fv_thing items[FV_MAX_THINGS]; /**< The largest. */
    size_t count;
    bool deserted; /**< Neither a thing nor a moving hand is in view. */
    fv_hand hand;
    fv_image mask;
    fv_components parts;
} fv_things;

/** A thing is new to the scene, lies wholly inside the picture, and is not hand or sleeve. Ghosts
 *  that are met on the way join the backdrop. */
fv_status fv_things_find(fv_things *things, fv_backdrop *backdrop, const fv_image *picture,
                         fv_error *err);

/** One thing's pixels, in a mask of the picture's size that lasts until the next call. */
const fv_image *fv_things_mask(fv_things *things, const fv_thing *thing);

void fv_things_free(fv_things *things);
