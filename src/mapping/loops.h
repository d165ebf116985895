/* Noticing that the robot is back in a place, and measuring exactly where. */
#pragma once

#include "mapping/graph.h"
#include "mapping/trail.h"

/** Start from {0}, and set `searches`. */
typedef struct {
    bool searches; /**< Also looks for loops that the particles do not propose. */

    double *separation; /**< Metres through the graph from the newest keyframe to each. */
    size_t separation_capacity;
    fv_surfel_map here, there;
    fv_edge unconfirmed; /**< A surprising match that waits for a second; `to` is 0 if none. */
} fv_loops;

typedef struct {
    bool closed;
    bool surprised_graph, surprised_particles; /**< They had the robot somewhere else. */
} fv_loop_result;

/** Call after each new keyframe has joined the graph. Adds an edge if it closes a loop.
 *  `particle_path` is the best particle's pose at each keyframe. */
fv_status fv_loops_update(fv_loops *loops, const fv_trail *trail, const fv_pose2 *particle_path,
                          fv_graph *graph, fv_loop_result *result, fv_error *err);
void fv_loops_free(fv_loops *loops);
