/* Lists of obstacle points. */
#pragma once

#include <fovea/navigation.h>

typedef struct {
    fv_point2 *items;
    size_t count, capacity;
} fv_point_list;

/** False if memory runs out. */
bool fv_point_list_add(fv_point_list *list, fv_point2 point);

/** Adds the scan's obstacles that lie within `reach`, in the base frame, with some of the noise
 *  smoothed away. What is too close to measure is put on the rim of a robot of this radius. */
bool fv_point_list_add_scan(fv_point_list *list, const fv_scan *scan, double radius, double reach);
