#include "mapping/extent.h"

#include "base/alloc.h"
#include "base/maths.h"

#include <string.h>

static void cover_axis(int *start, int *length, double low, double high, int spare) {

    int first = (int)floor(FV_CLAMP(low, -FV_FARTHEST_CELL, FV_FARTHEST_CELL));
    int end = (int)floor(FV_CLAMP(high, -FV_FARTHEST_CELL, FV_FARTHEST_CELL)) + 1;
    bool empty = *length == 0;
    end = empty || end > *start + *length ? end + spare : *start + *length;
    if (empty || first < *start) *start = first - spare;
    *length = end - *start;
}

fv_extent fv_extent_cover(fv_extent extent, fv_point2 low, fv_point2 high, int spare) {
    cover_axis(&extent.left, &extent.width, low.x, high.x, spare);
    cover_axis(&extent.bottom, &extent.height, low.y, high.y, spare);
    return extent;
}

void *fv_extent_regrow(const void *items, fv_extent before, fv_extent after, size_t size) {
    char *grown = fv_alloc_zero(fv_extent_area(after), size);
    size_t row_size = (size_t)before.width * size;
    for (int y = 0; grown && y < before.height; y++) {
        size_t start = (size_t)(y + before.bottom - after.bottom) * (size_t)after.width +
                       (size_t)(before.left - after.left);
        memcpy(grown + start * size, (const char *)items + (size_t)y * row_size, row_size);
    }
    return grown;
}
