/* What the laser's map does not show: low things, overhangs and drops. Each is a point that is tied
 * to the robot's path, so it stays in place when a loop closes. */
#pragma once

#include "navigation/locator.h"
#include "navigation/points.h"

typedef enum {
    FV_HAZARD_SEEN,     /**< By a depth camera. It lasts until that camera finds it gone. */
    FV_HAZARD_FLEETING, /**< The same, where the laser has something too; it soon expires. */
    FV_HAZARD_FELT,     /**< By the bumper or a cliff sensor. It may be glass, so it stays. */
    FV_HAZARD_JAM       /**< Where the robot could not get on. It turns routes away for a while. */
} fv_hazard_kind;

typedef struct {
    fv_point2 position; /**< In the map frame. */
    size_t scan;
    fv_point3 offset; /**< From the robot at that scan. */
    fv_hazard_kind kind;
    double expires;
} fv_hazard;

/** Start from all zeros. */
typedef struct {
    fv_hazard *items;
    size_t count, capacity;
    uint8_t *marks; /**< Scratch: a fine grid about the robot. */
} fv_hazards;

/** What the robot knows at the moment. */
typedef struct {
    const fv_robot_body *body;
    const fv_robot_state *state;
    const fv_locator *locator;
    double clock;
} fv_situation;

void fv_hazards_free(fv_hazards *hazards);

/** Call after each scan: moves them with the path, and drops those that have expired. */
void fv_hazards_follow(fv_hazards *hazards, const fv_situation *now);

/** `point` is in the base frame. False if memory runs out. */
bool fv_hazards_add(fv_hazards *hazards, const fv_situation *now, fv_point3 point,
                    fv_hazard_kind kind);

/** Replaces what was known of the space that a depth picture shows. `tolerance` is the pilot's
 *  floor_tolerance. */
fv_status fv_hazards_look(fv_hazards *hazards, const fv_situation *now, const fv_shot *shot,
                          double tolerance, fv_error *err);

/** Drops the jams, and all that lie farther than `radius` from a point. */
void fv_hazards_forget(fv_hazards *hazards, fv_point2 centre, double radius);
