/* The files and limits that a job's robot drives by. */
#pragma once

#include "jobs/run_folder.h"

#include <fovea/jobs.h>
#include <fovea/navigation.h>

/** Start from all zeros. */
typedef struct {
    fv_grid map, keep_out;
    fv_pilot_options options; /**< They point into this struct, and into the fv_site. */
} fv_loaded_site;

/** Reads the site's maps, passes on their warnings, and makes a pilot's options from them and the
 *  job's settings. A failure's message names the file. Free `loaded` after a failure too; it is not
 *  needed once the pilot is made. */
fv_status fv_site_load(const fv_job *job, const fv_site *site, fv_loaded_site *loaded,
                       fv_error *err);
void fv_loaded_site_free(fv_loaded_site *loaded);

/** Refuses a run whose map would take the place of the mask, so that the next one had none. */
fv_status fv_site_spare_mask(const fv_site *site, const fv_run_folder *folder, fv_error *err);

/** If the robot never found itself in the saved map, warns of it and marks a run's last reply. */
void fv_site_tell_if_lost(const fv_job *job, const fv_pilot *pilot, fv_reply *reply);
