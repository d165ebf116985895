/* Where objects were last seen in a map: the sightings.json of a run's folder. */
#pragma once

#include "base/alloc.h"

#include <fovea/search.h>

#include <jansson.h>
#include <time.h>

/** Start from all zeros. */
typedef struct {
    json_t *by_name; /**< Each name's {"position", "seen"}. NULL until there is one. */
} fv_sightings;

fv_status fv_sightings_parse(const fv_bytes *text, fv_sightings *sightings, fv_error *err);

/** Those that belong to `map`, which is a run's folder or the map.yaml in one. Any other map has
 *  none, and that is no failure. */
fv_status fv_sightings_load(const char *map, fv_sightings *sightings, fv_error *err);

/** False if `name` has none. `date`, which may be NULL, gets YYYY-MM-DD and a time in UTC. */
bool fv_sightings_find(const fv_sightings *sightings, const char *name, fv_point3 *position,
                       const char **date);

/** Replaces the name's sighting. */
fv_status fv_sightings_note(fv_sightings *sightings, const char *name, fv_point3 position,
                            time_t when, fv_error *err);

fv_status fv_sightings_save(const char *path, const fv_sightings *sightings, fv_error *err);
void fv_sightings_free(fv_sightings *sightings);
