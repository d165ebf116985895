/* Noticing that the robot is back in a place, and measuring exactly where. */
#pragma once

#include "mapping/separations.h"
#include "mapping/trail.h"

/** Start from {0}, and set `searches`. */
typedef struct {
    bool searches; /**< Also looks for loops that the particles do not propose. */

    fv_separations separations;
    size_t *landmarks; /**< The keyframes that are no repeats, in order. */
    size_t landmark_count, landmark_capacity;
    size_t on_old_ground; /**< The last keyframe to close a loop with one from long ago; or 0. */
    fv_surfel_map here, there;
    fv_edge unconfirmed; /**< A surprising match that waits for a second; `to` is 0 if none. */
} fv_loops;

typedef struct {
    bool closed;
    size_t partner;
    bool surprised_graph, surprised_particles; /**< They had the robot somewhere else. */
} fv_loop_result;

/** Call after each new keyframe has joined the graph. Adds an edge if it closes a loop,
 *  and says in the keyframe whether it is a repeat.
 *  `particle_path` is the best particle's pose at each keyframe. */
fv_status fv_loops_update(fv_loops *loops, fv_trail *trail, const fv_pose2 *particle_path,
                          fv_graph *graph, fv_loop_result *result, fv_error *err);
void fv_loops_free(fv_loops *loops);
