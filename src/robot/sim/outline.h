/* What an upright cylinder can run into, seen from above: the outline of each piece of a
 * solid between two heights. */
#pragma once

#include "robot/sim/solid.h"

typedef struct {
    fv_point2 from, to;
} fv_segment;

typedef struct {
    fv_segment *segments;
    size_t count, capacity;
    fv_point2 low, high; /**< Round all of them. */
    int columns, rows;   /**< Of square bins. */
    uint32_t *starts;    /**< Where each bin's entries start, and one more for the end. */
    uint32_t *entries;   /**< Indices of segments. */
} fv_outline;

/** Free the outline even if this fails. */
fv_status fv_outline_create(const fv_solid *solid, float bottom, float top, fv_outline *outline,
                            fv_error *err);
void fv_outline_free(fv_outline *outline);

/** From a point to the nearest outline, or `reach` if that is less. If one is nearer than `reach`,
 *  `nearest`, which may be NULL, gets the place. */
double fv_outline_distance(const fv_outline *outline, fv_point2 point, double reach,
                           fv_point2 *nearest);
