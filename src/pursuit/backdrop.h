/* What a camera usually sees, and what in its view is new or moving.
 *
 * The paper's motion history alone leaves a trail behind the object and holes in a plain one, and
 * takes a change of exposure for motion. Here it decides what may join a model of the background,
 * and the outline comes from that model. */
#pragma once

#include "image/image.h"
#include "pursuit/backdrop_kernels.h"

#include <stdbool.h>

/** Start from all zeros. */
typedef struct {
    fv_backdrop_group *groups;
    int groups_per_row;
    unsigned frames;
    fv_image flags;       /**< FV_PIXEL_* bits. */
    bool camera_moves;    /**< Then there is no background, and only FV_PIXEL_MOVING means much. */
    float moving_seconds; /**< For how long it has. */
} fv_backdrop;

/** `picture` is from fv_shrink_for_motion, and comes `seconds` after the last. Nothing inside
 * `kept` joins the background. */
fv_status fv_backdrop_add(fv_backdrop *backdrop, const fv_image *picture, float seconds,
                          fv_box kept, fv_error *err);

/** The background's colour at a pixel. */
float fv_backdrop_colour(const fv_backdrop *backdrop, int x, int y, int channel);

/** The levels of the background's brightest places, which show the light's colour. All zeros before
 *  the first picture. */
void fv_backdrop_white(const fv_backdrop *backdrop, float white[3]);

/** Takes what a pixel shows now for its background. The old one can come back for a while. */
void fv_backdrop_absorb(fv_backdrop *backdrop, int x, int y);

/** Fills a mask of the scene's size with the pixels round which most have any of these bits. */
void fv_backdrop_mask(const fv_backdrop *backdrop, uint8_t bits, const fv_image *mask);

void fv_backdrop_free(fv_backdrop *backdrop);
