/* A pose graph: poses, and measurements of one from another. */
#pragma once

#include "mapping/belief.h"

typedef struct {
    size_t from, to;
    fv_belief measured; /**< `to`, as seen from `from`. */
    bool doubted;       /**< It may be a false match, so it loses weight where others disagree. */
} fv_edge;

/** Start from {0}. */
typedef struct {
    fv_pose2 *poses;
    fv_edge *edges;
    fv_edge *pins; /**< Measurements of a pose in the graph's own frame. They have no `from`. */
    size_t pose_count, pose_capacity, edge_count, edge_capacity, pin_count, pin_capacity;
} fv_graph;

fv_status fv_graph_add_pose(fv_graph *graph, fv_pose2 pose, fv_error *err);
fv_status fv_graph_add_edge(fv_graph *graph, fv_edge edge, fv_error *err);
fv_status fv_graph_add_pin(fv_graph *graph, fv_edge pin, fv_error *err);
void fv_graph_free(fv_graph *graph);

/** Moves the poses to where they best fit the pins, and the edges, which must connect them. With no
 *  pins, the first pose stays. */
fv_status fv_graph_optimise(fv_graph *graph, fv_error *err);

typedef struct {
    size_t first;     /**< If above 0, each edge's `to` must be its newer end, and they must be in
                         order. */
    const bool *held; /**< For each pose, whether it stays all the same; or NULL. */
} fv_graph_part;

/** The same for the poses from `first` on, while the others stay. */
fv_status fv_graph_optimise_part(fv_graph *graph, fv_graph_part part, fv_error *err);
