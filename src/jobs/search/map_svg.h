/* A search's map as SVG. map.css gives it its colours. */
#pragma once

#include <fovea/search.h>

#include <stdio.h>

enum {
    FV_LAYER_COVERAGE = 1,
    FV_LAYER_VIEWPOINTS = 2,
    FV_LAYER_PATH = 4,
    FV_LAYER_THINGS = 8,
    FV_LAYER_OBJECTS = 16,
    FV_LAYER_BEST_VIEWPOINTS = 32
};

/** One <svg> element with the floor, the walls and these layers. `title` is markup. */
void fv_search_map_svg(const fv_search_view *view, unsigned layers, const char *title, FILE *out);

/** Path data: a ray from the origin toward each bearing from which the thing was seen. `turn` is
 *  the direction, in the map frame, that points right. */
void fv_bearing_rays_svg(const fv_search_thing *thing, double turn, double length, FILE *out);
