/* A saved map that SLAM is tied to: finding the path in it, and then pinning each keyframe that
 * fits it. Elsewhere the path follows the scans alone, so the map may be partial or out of date. */
#pragma once

#include "mapping/graph.h"
#include "mapping/trail.h"
#include "mapping/walls.h"

typedef enum {
    FV_SEEK_NEAR, /**< Only at the start guess, and where odometry has the robot. Quick. */
    FV_SEEK_ALL,  /**< Then in the whole map, which may take seconds. */
    FV_SEEK_LAST  /**< The same, when no more will be seen: a small lead over rivals will do. */
} fv_seek;

typedef enum { FV_FIT_NOWHERE, FV_FIT_AMBIGUOUS, FV_FIT_FOUND } fv_fit;

/** Start from all zeros. */
typedef struct {
    fv_walls walls;
    bool has_start, found;
    fv_pose2 start;
    fv_pose2 frame;  /**< Of the graph, in the grid's own frame: the likeliest so far. */
    int misfits;     /**< Keyframes that were at odds with the map, since one last fitted. */
    float doubt;     /**< Each of those adds one, and each that fits takes some away. */
    size_t fixed_at; /**< The last keyframe that the map held in every direction. */
    fv_surfel_map recent;
} fv_prior;

/** Free `prior` even if this fails. `start` may be NULL. */
fv_status fv_prior_create(const fv_grid *map, const fv_pose2 *start, fv_prior *prior,
                          fv_error *err);
void fv_prior_free(fv_prior *prior);

/** Looks for the whole path, whose graph now lies at `origin` in the map frame. If it is found
 *  (anew), `frame` is set and the graph's pins are replaced. */
fv_status fv_prior_seek(fv_prior *prior, const fv_trail *trail, fv_graph *graph, fv_pose2 origin,
                        fv_seek effort, fv_fit *fit, fv_error *err);

/** Once it is found: pins the newest keyframe if it fits. `moved` says that the graph is due to be
 *  smoothed. */
fv_status fv_prior_follow(fv_prior *prior, const fv_trail *trail, fv_graph *graph, bool *moved,
                          fv_error *err);

/** Whether the scans have been at odds with the map so often that it should be sought again. */
bool fv_prior_is_doubted(const fv_prior *prior);
