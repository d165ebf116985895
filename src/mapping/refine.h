/* The last polish of a path whose loops are closed. */
#pragma once

#include "mapping/loops.h"

/** Matches each keyframe with its neighbours from every visit and solves for all their poses at
 *  once (Lu and Milios, 1997). Then fits every scan to the surface that they make together.
 *  Changes the graph's poses and the moments' offsets. */
fv_status fv_refine_path(fv_trail *trail, const fv_loops *loops, fv_graph *graph, fv_error *err);
