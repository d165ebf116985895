/* Where the camera has looked (paper B, V-B), at three heights. The paper marks a place as seen or
 * not. The default keeps the chance that a thing there has been missed, which falls with each new
 * side that it is seen from, and faster from close by. */
#pragma once

#include "search/optics.h"

enum { FV_LEVEL_COUNT = 3, FV_PROSPECT_RAYS = 72, FV_MARKING_RAYS = 5 * FV_PROSPECT_RAYS };

/** One wide picture. */
typedef struct {
    fv_anchor anchor; /**< The base, heading along the camera's axis. */
    float tilt;
    fv_point2 drawn_at; /**< Set by the coverage. */
} fv_sweep_shot;

typedef struct {
    uint8_t ground;
    uint8_t far[FV_LEVEL_COUNT], near[FV_LEVEL_COUNT]; /**< A bit for each side it was seen from. */
} fv_patch_seen;

/** Set `optics` and `as_published`, and leave the rest zero. */
typedef struct {
    const fv_optics *optics;
    bool as_published;
    fv_sweep_shot *shots;
    size_t shot_count, shot_capacity;
    fv_patch_seen *cells;
    size_t capacity;
    int width, height;
    fv_point2 origin;
    fv_point2 steps[FV_MARKING_RAYS]; /**< One cell's length along each ray. */
    double area;                      /**< Of the floor that may be searched. */
    double covered;                   /**< The weighted share that is seen well enough. */
    double unseen;                    /**< And that which has never been in view. */
} fv_coverage;

void fv_coverage_free(fv_coverage *coverage);

/** Draws it anew, from the pilot's map, hazards and path as they now are. */
fv_status fv_coverage_refresh(fv_coverage *coverage, fv_pilot *pilot, fv_error *err);

/** The same for the robot's surroundings alone, and the totals stay as they were. If the map has
 *  grown, it draws all. */
fv_status fv_coverage_refresh_nearby(fv_coverage *coverage, fv_pilot *pilot, fv_error *err);

/** About how many times more work a whole refresh is than one of the surroundings; 1 at least. */
double fv_coverage_load(const fv_coverage *coverage);

fv_status fv_coverage_add(fv_coverage *coverage, const fv_pilot *pilot, fv_sweep_shot shot,
                          fv_error *err);

/** From 0 to 1. */
float fv_coverage_at(const fv_coverage *coverage, fv_point2 point);

/** What looking from one place would add, by tilt and by bearing from the map's x axis. It is in
 *  weighted square metres, scaled as if the camera's range were 3 m. */
typedef struct {
    float gains[FV_MOST_TILTS][FV_PROSPECT_RAYS];
} fv_prospect;

void fv_coverage_prospect(const fv_coverage *coverage, fv_point2 place, fv_prospect *prospect);

/** Of one picture, with the tilt of this index. */
float fv_prospect_gain(const fv_prospect *prospect, const fv_optics *optics, size_t tilt,
                       float bearing);

/** Of all the pictures from there that would each add `least`. */
float fv_prospect_total(const fv_prospect *prospect, const fv_optics *optics, float least);
