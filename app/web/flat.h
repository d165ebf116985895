/* A generated flat for trying the search without a robot. Its objects are taught into a memory of
 * its own, so the user's stays as it is. */
#pragma once

#include <fovea/jobs.h>

typedef struct web_flat web_flat;

/** It will be made under `folder`. */
fv_status web_flat_create(const char *folder, web_flat **flat, fv_error *err);
/** Accepts NULL. */
void web_flat_destroy(web_flat *flat);

/** Furnishes it from the job's seed, and teaches its objects, unless that has been done. */
fv_status web_flat_furnish(web_flat *flat, const fv_job *job, fv_error *err);

bool web_flat_is_furnished(const web_flat *flat);

/** Gives the job the flat's memory. FV_ERR_NOT_FOUND until it is furnished. */
fv_status web_flat_enter(const web_flat *flat, fv_job *job, fv_error *err);

/** The address of its robot. */
const char *web_flat_robot(const web_flat *flat);
