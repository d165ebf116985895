/* Masks: one-channel images that are 0 outside and 255 inside. */
#pragma once

#include "image/image.h"

/** In place, with a square of side 2 * radius + 1. Pixels past the edge have no effect. */
fv_status fv_mask_dilate(fv_image *mask, int radius, fv_error *err);
fv_status fv_mask_erode(fv_image *mask, int radius, fv_error *err);

/** Makes a mask of soft values a true one, split at half of its highest. */
void fv_mask_harden(fv_image *mask);

/** Makes a mask of the picture's size, with `shape` stretched over `box` and hardened. */
fv_status fv_mask_place(const fv_image *shape, fv_box box, const fv_image *picture, fv_image *mask,
                        fv_error *err);

/** The smallest box that holds every pixel that is not 0; all zeros if there is none. */
fv_box fv_mask_box(const fv_image *mask);

/** The share of the pixels in `box` that have any of these bits; 0 if it lies outside. */
float fv_mask_share(const fv_image *mask, fv_box box, uint8_t bits);

typedef struct {
    fv_box box;
    size_t area;
} fv_component;

typedef struct {
    int32_t *labels; /**< For each pixel, row by row: its index in `items`, or -1 outside. */
    fv_component *items;
    size_t count;
} fv_components;

/** The 8-connected parts of a mask, in the order of their first pixels. */
fv_status fv_mask_components(const fv_image *mask, fv_components *components, fv_error *err);
void fv_components_free(fv_components *components);
