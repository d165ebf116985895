/* Taking in one examined picture: identify.c decides what each glimpse is of, absorb.c adds it to
 * that thing's evidence, and findings.c draws the conclusions. */
#pragma once

#include "search/state.h"

/** A glimpse with a lower score is like none of the names. */
#define FV_WORTH_NOTING (-4.5f)

typedef struct {
    fv_search *search;
    const fv_grid *map;
    fv_pose3 camera; /**< In the map frame. */
    fv_point2 from;  /**< Where the base stood. */
    bool answered;   /**< The thing that the picture was for has had its due. */
} fv_intake;

/** The side from which the picture shows a thing. */
static inline int fv_intake_side(const fv_intake *in, const fv_potential *thing) {
    fv_point3 position = thing->place.position;
    return fv_side_of(atan2f((float)in->from.y - position.y, (float)in->from.x - position.x));
}

/** The paper cannot rank a region until it has zoomed on it. */
static inline bool fv_search_ranks_first(const fv_search *search) {
    return !fv_search_is_published(search) && search->options.zoom != FV_ZOOM_AT_RANDOM;
}

fv_sight_line fv_intake_sight_line(const fv_intake *in, const fv_glimpse *glimpse);

/** Merges a glimpse with the thing that it shows, or starts one; then weighs it and concludes. */
fv_status fv_intake_identify(fv_intake *in, const fv_glimpse *glimpse, fv_error *err);

/** Adds a glimpse to the evidence of the thing with this index. */
void fv_intake_weigh(fv_intake *in, size_t index, const fv_glimpse *glimpse);

/** For the one thing that a glimpse is most likely of: keeps its photo, and verifies it if it can.
 */
fv_status fv_intake_conclude(const fv_intake *in, size_t index, const fv_glimpse *glimpse,
                             fv_error *err);
