/* Two-dimensional arrays that grow in any direction. */
#pragma once

#include <fovea/mapping.h>

/** No extent reaches farther from cell (0, 0), so that sizes cannot overflow. */
#define FV_FARTHEST_CELL ((double)(1 << 29))

/** The cells from (left, bottom), where cell (0, 0) covers the unit square. */
typedef struct {
    int left, bottom, width, height;
} fv_extent;

/** `extent` if it holds the rectangle between two corners, and else one that holds both, with
 *  `spare` more cells on each side that had to move. */
fv_extent fv_extent_cover(fv_extent extent, fv_point2 low, fv_point2 high, int spare);

static inline bool fv_extent_has_grown(fv_extent before, fv_extent after) {
    return after.width != before.width || after.height != before.height;
}

static inline size_t fv_extent_area(fv_extent extent) {
    return (size_t)extent.width * (size_t)extent.height;
}

/** A copy of the items in a larger array, with zeros around them; NULL if memory runs out. */
void *fv_extent_regrow(const void *items, fv_extent before, fv_extent after, size_t size);
