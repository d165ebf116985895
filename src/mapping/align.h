/* Scan matching: the pose at which a cloud lies best on a map, from a start that is near it. */
#pragma once

#include "mapping/belief.h"
#include "mapping/cloud.h"

/** Any map that can say which of its surfels a placed one belongs to. */
typedef struct {
    const void *map;
    bool (*find)(const void *map, const fv_surfel *placed, fv_surfel *match);
} fv_target;

typedef struct {
    fv_belief belief;      /**< The information is the scan's alone, without the prior's. */
    float overlap;         /**< The share of the cloud that lies on the map. */
    float forward_support; /**< How many surfels on the map face along the robot's x axis. */
    bool pinned;           /**< False in a bare corridor: the prior chose the place along it. */
} fv_alignment;

/** Starts from the prior's pose, which should be within about 0.2 m and 5 degrees. */
fv_alignment fv_align(fv_target target, const fv_cloud *cloud, const fv_belief *prior);

/** How far a match can be trusted as a step of the path. The errors of its points are not
 *  independent, so this is less than they claim together. */
fv_belief fv_alignment_constraint(const fv_alignment *alignment);
