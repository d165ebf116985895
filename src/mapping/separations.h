/* How far each keyframe is from the newest through the pose graph, in metres of travel. */
#pragma once

#include "mapping/graph.h"

/** Any farther counts as this far, so a closed loop is felt only in its own neighbourhood. */
#define FV_FARTHEST_SEPARATION 275.0

typedef struct {
    double behind; /**< Its separation, less `travelled`. */
    size_t links;  /**< The first of its list, counting from 1. */
    size_t next_in_queue;
    bool queued;
} fv_separation;

typedef struct {
    size_t to, next;
    double length;
} fv_link;

/** Start from {0}. */
typedef struct {
    fv_separation *items;
    fv_link *links;
    size_t count, capacity, link_count, link_capacity;
    double travelled;
} fv_separations;

void fv_separations_free(fv_separations *separations);

/** Adds the newest keyframe, with the edge that leads to it; that is NULL for the first. */
fv_status fv_separations_extend(fv_separations *all, const fv_edge *step, fv_error *err);

/** Adds a loop that ends at the newest keyframe. Unless it is `lasting`, later ways may take it
 * only from that end, so the old keyframe does not gather a link from every visit. */
fv_status fv_separations_close(fv_separations *all, const fv_edge *loop, bool lasting,
                               fv_error *err);

static inline double fv_separation_of(const fv_separations *separations, size_t keyframe) {
    double metres = separations->items[keyframe].behind + separations->travelled;
    return metres < FV_FARTHEST_SEPARATION ? metres : FV_FARTHEST_SEPARATION;
}
