/* The extremal regions of a grey image: the 4-connected parts of the pixels at or above each level.
 * They nest, so they form a tree. */
#pragma once

#include "image/image.h"

#include <stdbool.h>

typedef struct {
    int32_t parent; /**< The root is its own parent. */
    int32_t area;   /**< In pixels. */
    int32_t level;  /**< Of its dimmest pixel. */
} fv_tree_node;

typedef struct {
    /** From 1 to `root`, children before parents. Node 0 stands for no node. */
    fv_tree_node *nodes;
    int32_t root;
    size_t pixels;
    uint32_t *sorted; /**< The pixels, brightest first, in runs that have the same smallest node. */
    int32_t *run_nodes;
} fv_component_tree;

/** Takes time all but linear in the pixels. With `inverted`, a level is 255 minus the pixel.
 *  `scratch` has room for a number for each pixel. */
fv_status fv_component_tree_build(const fv_image *grey, bool inverted, int32_t *scratch,
                                  fv_component_tree *tree, fv_error *err);

/** Gives each pixel, row by row, the value of the smallest node that holds it. */
void fv_component_tree_paint(const fv_component_tree *tree, const int32_t *values, int32_t *pixels);

void fv_component_tree_free(fv_component_tree *tree);
