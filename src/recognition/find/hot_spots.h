/* Boxes of every size that are hotter than their surroundings. */
#pragma once

#include "recognition/find/heat.h"

typedef struct {
    fv_box *items;
    size_t count, capacity;
} fv_boxes;

fv_status fv_boxes_add(fv_boxes *boxes, fv_box box, fv_error *err);
void fv_boxes_free(fv_boxes *boxes);

/** Adds the hottest few of each size. `aspect` is the logarithm of their width over their height.
 */
fv_status fv_hot_spots(const fv_heat *heat, float aspect, fv_boxes *boxes, fv_error *err);
