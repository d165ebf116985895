#include "navigation/fence.h"

#include "base/alloc.h"
#include "mapping/grid.h"

fv_status fv_fence_create(const fv_pilot_options *options, fv_fence *fence, fv_error *err) {
    *fence = (fv_fence){.corner_count = options->area_corners};
    fence->corners = fv_duplicate(options->area, options->area_corners, sizeof *fence->corners);
    if (!fence->corners) return fv_out_of_memory(err);
    if (!options->keep_out) return FV_OK;
    FV_TRY(fv_grid_check(options->keep_out, err));
    return fv_grid_copy(options->keep_out, &fence->mask, err);
}

void fv_fence_free(fv_fence *fence) {
    fv_free(fence->corners);
    fv_grid_free(&fence->mask);
    *fence = (fv_fence){0};
}

bool fv_fence_allows(const fv_fence *fence, fv_point2 point) {
    bool inside = fence->corner_count == 0;
    for (size_t i = 0; i < fence->corner_count; i++) {
        fv_point2 a = fence->corners[i], b = fence->corners[(i + 1) % fence->corner_count];
        if ((a.y > point.y) != (b.y > point.y))
            inside ^= point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x);
    }
    return inside && !(fence->mask.cells && fv_grid_occupancy(&fence->mask, point) == FV_OCCUPIED);
}
