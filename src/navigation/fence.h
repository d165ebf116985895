/* Where the user lets the robot go: inside an area, and off a keep-out mask. The planner and the
 * steering take the outlines of both for walls. */
#pragma once

#include "navigation/points.h"

typedef enum { FV_FENCE_MASK, FV_FENCE_AREA, FV_FENCE_PARTS } fv_fence_part;

typedef struct {
    fv_point2 from, to;
} fv_stretch;

typedef struct {
    fv_stretch *items;
    size_t count, capacity;
} fv_stretches;

/** All zeros allows everything. */
typedef struct {
    fv_stretches outlines[FV_FENCE_PARTS];
    fv_grid mask;
} fv_fence;

/** From the options' area and mask. Free it after a failure too. */
fv_status fv_fence_create(const fv_pilot_options *options, fv_fence *fence, fv_error *err);
void fv_fence_free(fv_fence *fence);

static inline bool fv_fence_exists(const fv_fence *fence) {
    return fence->outlines[FV_FENCE_MASK].count || fence->outlines[FV_FENCE_AREA].count;
}

bool fv_fence_allows(const fv_fence *fence, fv_fence_part part, fv_point2 point);

/** The distance to that part's outline: negative on its wrong side, and INFINITY if it has none. */
double fv_fence_clearance(const fv_fence *fence, fv_fence_part part, fv_point2 point);

/** Adds points along the outline, at most `spacing` apart, as far as it lies within `reach` of
 *  `centre`. False if memory runs out. */
bool fv_fence_trace(const fv_fence *fence, fv_fence_part part, fv_point2 centre, double reach,
                    double spacing, fv_point_list *points);
