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
    fv_tree_node *nodes; /**< Not every index below `node_limit` is in use. */
    int32_t *order;      /**< The `count` that are, children before parents. */
    size_t count, node_limit;
    int32_t *cells; /**< Read through fv_tree_row. */
    int width, height;
} fv_component_tree;

/** For each pixel of a row, the complement (~) of the smallest node that holds it. */
static inline int32_t *fv_tree_row(const fv_component_tree *tree, int y) {
    return tree->cells + (size_t)(y + 1) * (size_t)(tree->width + 1);
}

/** Takes time linear in the pixels. With `inverted`, a level is 255 minus the pixel. */
fv_status fv_component_tree_build(const fv_image *grey, bool inverted, fv_component_tree *tree,
                                  fv_error *err);
void fv_component_tree_free(fv_component_tree *tree);
