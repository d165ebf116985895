/* Which colours belong to the object, and which to its surroundings. Unlike a template, this
 * survives turning, bending and blur. */
#pragma once

#include "pursuit/filter.h"

enum {
    FV_COLOUR_LEVELS = 16,
    FV_COLOUR_BINS = FV_COLOUR_LEVELS * FV_COLOUR_LEVELS * FV_COLOUR_LEVELS
};

static inline int fv_colour_bin(int red, int green, int blue) {
    const int step = 256 / FV_COLOUR_LEVELS;
    return (red / step * FV_COLOUR_LEVELS + green / step) * FV_COLOUR_LEVELS + blue / step;
}

typedef struct {
    float object[FV_COLOUR_BINS], surround[FV_COLOUR_BINS];
    float belief[FV_COLOUR_BINS]; /**< From 0 to 1: that a pixel of this colour is the object. */
} fv_colours;

/** `box` is in the patch's cells. `rate` 1 forgets all before. */
void fv_colours_learn(fv_colours *colours, const fv_patch *patch, fv_box box, float rate);

enum { FV_BELIEF_SIDE = 2 * FV_GRID };

/** Running sums of belief over a grid of points, from which any box's mean follows at once. */
typedef struct {
    float sums[FV_BELIEF_SIDE + 1][FV_BELIEF_SIDE + 1];
} fv_belief_map;

void fv_colours_map(const fv_colours *colours, const fv_patch *patch, fv_belief_map *map);

/** How much more the inside of `box`, in cells, looks like the object than a band round it. */
float fv_belief_contrast(const fv_belief_map *map, fv_box box);

/** That contrast at each shift of `box`, laid out as by fv_filter_respond. */
void fv_belief_respond(const fv_belief_map *map, fv_box box, fv_cell_map *response);

/** The box near `box` that best parts the object's colours from the others. */
fv_box fv_belief_fit(const fv_belief_map *map, fv_box box);
