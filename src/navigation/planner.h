/* The planner's grids, for those who choose goals on them. */
#pragma once

#include "mapping/grid.h"

#include <fovea/navigation.h>

#define FV_UNREACHED UINT32_MAX

/** The room that routes and steering leave beside the robot, at the least. */
#define FV_LEAST_GAP 0.03

/* A step into a cell costs its weight times one of these, whose ratio is nearly the root of 2. */
enum { FV_STRAIGHT = 5, FV_DIAGONAL = 7 };
enum { FV_BLOCKED = 0, FV_OPEN_WEIGHT = 4, FV_HEAVIEST = 20 };

typedef struct {
    uint32_t cell, cost, next;
} fv_queued;

struct fv_planner {
    double radius;
    fv_grid map;      /**< A copy, with the further obstacles drawn in. */
    uint8_t *weights; /**< The outermost cells are blocked, so every open one has 8 neighbours. */
    int16_t *squares; /**< The squared distance to an obstacle in cells, as far as weights vary. */
    uint32_t *costs;
    size_t capacity; /**< Of each of those four. */

    fv_queued *queue;
    size_t queue_capacity;
    fv_point2 *route;
    size_t route_capacity;
};

/** The cost of a cell inside the map, as fv_planner_cost gives it. */
static inline double fv_planner_metres(const fv_planner *planner, uint32_t cost) {
    return cost * planner->map.resolution / (FV_STRAIGHT * FV_OPEN_WEIGHT);
}

/** Whether no occupied cell lies between two cells. */
bool fv_is_in_view(const fv_grid *map, fv_cell from, fv_cell to);

/** Opens the cells about a place where the robot has been, if they are only just blocked. A map's
 *  walls thicken with noise, and must not close the way that the robot came by. */
void fv_planner_trust(fv_planner *planner, fv_point2 place);
