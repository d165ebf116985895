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
    size_t pose_count, pose_capacity, edge_count, edge_capacity;
} fv_graph;

fv_status fv_graph_add_pose(fv_graph *graph, fv_pose2 pose, fv_error *err);
fv_status fv_graph_add_edge(fv_graph *graph, fv_edge edge, fv_error *err);
void fv_graph_free(fv_graph *graph);

/** Moves all poses but the first to where they best fit the edges, which must connect them. */
fv_status fv_graph_optimise(fv_graph *graph, fv_error *err);
