/* Telling the hand from what it holds.
 *
 * An arm comes in from the edge of the picture, so the skin nearest to the edge, measured along
 * the arm, is surely not the object. It gives the colour of this hand in this light. */
#pragma once

#include "pursuit/backdrop.h"

/** Start from all zeros. */
typedef struct {
    bool in_view;
    int brown_frames; /**< With a brown thing and no arm. Zero it when the scene is empty. */
    bool doubtful;    /**< What is taken for the hand may be that brown thing. */
    fv_image mask;    /**< The hand, and the bare arm. */
    int32_t *reach;   /**< For each pixel: steps from the edge through what is new, from 1; or 0. */
    int32_t *queue;
    int fingertips; /**< The hand's greatest reach, or 0 if no arm is in view. */
} fv_hand;

/** `picture` is the one that was last added to the scene. */
fv_status fv_hand_find(fv_hand *hand, const fv_backdrop *backdrop, const fv_image *picture,
                       fv_error *err);

void fv_hand_free(fv_hand *hand);
