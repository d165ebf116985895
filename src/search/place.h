/* Where a thing is, from the rays along which it was seen. With depth one ray is enough; without,
 * they must cross. Rays are tied to the robot's path, so the place follows loop closures (V-C). */
#pragma once

#include "robot/space.h"

#include <fovea/navigation.h>

enum { FV_MOST_SIGHT_LINES = 12 };

/** A thing's centre lies behind its surface by this share of its shorter side. */
#define FV_CENTRE_DEPTH 0.3f

typedef struct {
    fv_anchor anchor; /**< The camera's place, heading along the ray. */
    float height, elevation;
    float range, range_error; /**< To the thing's centre; a guess unless it is `measured`. */
    bool measured;
    float angular_width, angular_height;
} fv_sight_line;

/** A symmetric matrix. */
typedef struct {
    fv_point3 x, y, z;
} fv_spread;

/** Start from all zeros. */
typedef struct {
    fv_sight_line lines[FV_MOST_SIGHT_LINES]; /**< The newest last. */
    size_t line_count;
    fv_point3 position;
    fv_spread covariance;
    float doubt; /**< The position's standard error. */
    /** The same without the line that says most, which may belong to something else. */
    float robust_doubt;
    float width, height;
} fv_place;

static inline float fv_place_size(const fv_place *place) {
    return FV_MAX(place->width, place->height);
}

/** It replaces a line from the same spot, or else the oldest if there is no room. */
void fv_place_add(fv_place *place, const fv_pilot *pilot, fv_sight_line line);

/** Solves again, as the path now lies. A place with no line is left alone. */
void fv_place_follow(fv_place *place, const fv_pilot *pilot);

/** Whether a range was measured, or else lines cross there that do not hang on any one of them. */
bool fv_place_is_certain(const fv_place *place);

/** How ill `seen`, which has one line, fits as a view of this place: the lower the likelier, and
 *  INFINITY if it cannot be one. */
float fv_place_misfit(const fv_place *place, const fv_place *seen, const fv_pilot *pilot);
