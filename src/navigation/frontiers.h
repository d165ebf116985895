/* Frontiers (Yamauchi, 1997), and the choice of the next one to visit. */
#pragma once

#include "navigation/planner.h"

/** Where a frontier can be overlooked from, and the cost of getting there. */
typedef struct {
    fv_point2 place;
    double cost;
} fv_lookout;

/** Start from all zeros. */
typedef struct {
    fv_frontier *items;
    fv_lookout *lookouts; /**< Set for those that are reachable. */
    size_t count, capacity, lookout_capacity;
} fv_frontiers;

void fv_frontiers_free(fv_frontiers *frontiers);

/** In square metres. */
double fv_free_area(const fv_grid *map);

/** Cuts the frontiers of the planner's map into stretches of a metre or two, and finds each one's
 *  lookout for a robot at `from`. */
fv_status fv_frontiers_find(fv_planner *planner, fv_point2 from, fv_frontiers *frontiers,
                            fv_error *err);

/** Whether the planner's map still has a frontier about this point. */
bool fv_frontier_remains(const fv_planner *planner, fv_point2 position);

/** A frontier that was visited to no avail, so many times. */
typedef struct {
    fv_point2 position;
    int count;
} fv_attempt;

enum { FV_MAX_ATTEMPTS = 2 };

/** The index of the frontier to head for, or SIZE_MAX if none is worth it. `current`, which may be
 *  NULL, is where the present goal is: that one is kept unless another is clearly better. */
size_t fv_frontiers_choose(const fv_frontiers *frontiers, fv_pose2 pose, const fv_point2 *current,
                           const fv_attempt *attempts, size_t attempt_count);

/** Frontiers that are nearer to each other than this count as the same. */
#define FV_SAME_FRONTIER 0.5
