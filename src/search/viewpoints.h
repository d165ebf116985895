/* Where to look from next: the reachable cell with the best value for its cost (paper B, V-C). */
#pragma once

#include "navigation/points.h"
#include "search/coverage.h"
#include "search/potentials.h"

/** Metres between the places that are weighed. */
#define FV_VIEWPOINT_SPACING 0.2

/** The least that a picture must add to the coverage, as fv_prospect counts. On the move, or
 *  while there is more to explore, it is the second: a better picture may yet come for nothing. */
#define FV_LEAST_GAIN 0.25f
#define FV_LEAST_GAIN_IN_PASSING 0.8f

typedef struct {
    fv_point2 place;
    float value, cost;
} fv_viewpoint;

/** Places with a value above 0. */
typedef struct {
    fv_viewpoint *items;
    size_t count;
} fv_votes;

/** Set the first three, and leave the rest zero. */
typedef struct {
    fv_pilot *pilot;
    const fv_optics *optics;
    fv_potentials *things;
    fv_point_list shunned; /**< Places that could not be reached, or were looked round from. */
    fv_point_list failed;  /**< The first kind alone. */
    bool recalling;        /**< In the last ballot, a place where an object once was had a vote. */
    fv_votes latest, widest; /**< For showing: the last ballot, and the one with most places. */
} fv_viewpoints;

void fv_viewpoints_free(fv_viewpoints *viewpoints);

/** From 0 to 1: how new and how good a view of the thing would be, if nothing were in the way. */
float fv_view_merit(const fv_viewpoints *viewpoints, const fv_potential *thing, fv_point2 from);

/** The thing's vote for a place: that merit times its worth, or 0 if the map hides it. */
float fv_view_vote(const fv_viewpoints *viewpoints, const fv_grid *map, const fv_potential *thing,
                   fv_point2 from);

/** Notes that this view was tried for, so that it is no longer new. */
void fv_view_try(const fv_viewpoints *viewpoints, fv_potential *thing, fv_point2 from);

/* Each gives a value of 0 if there is no such place. */

fv_status fv_viewpoint_for_things(fv_viewpoints *viewpoints, fv_viewpoint *best, fv_error *err);

/** Its yield is above `least_yield`, so places that are too far off for that are not weighed. */
fv_status fv_viewpoint_for_coverage(fv_viewpoints *viewpoints, const fv_coverage *coverage,
                                    float least_gain, float least_yield, fv_viewpoint *best,
                                    fv_error *err);

/** Close in front of the thing, on a side that it was seen from. */
fv_status fv_viewpoint_before(fv_viewpoints *viewpoints, const fv_potential *thing,
                              fv_viewpoint *best, fv_error *err);

/** The paper's value for its cost. */
float fv_viewpoint_yield(fv_viewpoint viewpoint);
