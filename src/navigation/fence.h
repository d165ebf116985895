/* Where the user lets the robot go: inside an area, and off a keep-out mask. */
#pragma once

#include <fovea/navigation.h>

/** All zeros allows everything. */
typedef struct {
    fv_point2 *corners;
    size_t corner_count;
    fv_grid mask;
} fv_fence;

/** Copies the options' area and mask. Free it after a failure too. */
fv_status fv_fence_create(const fv_pilot_options *options, fv_fence *fence, fv_error *err);
void fv_fence_free(fv_fence *fence);

bool fv_fence_allows(const fv_fence *fence, fv_point2 point);
