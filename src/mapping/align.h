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
    fv_point2 weakest; /**< The direction, in the robot's frame, that the fewest surfels face. */
    float weakest_support; /**< How many do, beyond what noise explains. */
} fv_alignment;

/** False in a bare corridor, where the prior chose the place along it. */
static inline bool fv_alignment_is_pinned(const fv_alignment *alignment) {
    return alignment->weakest_support > 0.5f;
}

/** Whether more holds it in place than a passer-by or two could. */
static inline bool fv_alignment_is_firm(const fv_alignment *alignment) {
    return alignment->weakest_support > 8;
}

/** Starts from the prior's pose, which should be within about 0.2 m and 5 degrees. */
fv_alignment fv_align(fv_target target, const fv_cloud *cloud, const fv_belief *prior);

/** How far a match can be trusted as a step of the path. The errors of its points are not
 *  independent, so this is less than they claim together. */
fv_belief fv_alignment_constraint(const fv_alignment *alignment);
