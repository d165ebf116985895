/* What the page shows of a search, copied out of its view so that requests never hold the robot up.
 */
#pragma once

#include <fovea/photo.h>
#include <fovea/search.h>

#include <jansson.h>

/** A photo's place: the two cameras, and then each sought object's best guess. */
enum { WEB_WIDE_PHOTO, WEB_CLOSE_PHOTO, WEB_FIRST_GUESS };

typedef struct {
    fv_jpeg jpeg;
    double time;
    fv_box box;
    json_int_t version; /* Changes when the picture does. */
} web_photo;

/** Start from all zeros. */
typedef struct {
    json_t *summary;
    char *map; /* SVG. */
    size_t map_size;
    web_photo photos[WEB_FIRST_GUESS + FV_SEARCH_MAX_NAMES];
    json_int_t version;
} web_glance;

/** If memory runs out, parts of it stay as they were, or are left empty. */
void web_glance_update(web_glance *glance, const fv_search_view *view);

/** Zeroes it. */
void web_glance_free(web_glance *glance);
