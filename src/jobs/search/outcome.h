/* How a search ended, and the reports of it. */
#pragma once

#include "jobs/run_folder.h"
#include "jobs/search/collect.h"
#include "jobs/search/sightings.h"

#include <fovea/search_job.h>

typedef struct {
    const fv_search_request *request;
    fv_method method;
    fv_search_view view;
    size_t collisions;
    const char *failure; /**< Why it failed, or NULL. */
    const fv_gains *gains;
    const fv_sightings *sightings;
} fv_search_outcome;

/** The `done` line. With a folder, it names the files there. */
void fv_outcome_describe(const fv_search_outcome *outcome, const fv_run_folder *folder,
                         fv_reply *reply);

/** Writes the photos, the drawing and the page. */
fv_status fv_outcome_save_pictures(const fv_search_outcome *outcome, const fv_run_folder *folder,
                                   fv_error *err);

/** The whole report as one HTML page, which needs no other file and runs no script. */
fv_status fv_outcome_page(const fv_search_outcome *outcome, FILE *out, fv_error *err);

/** The page's chart of the paper's Fig. 9. */
void fv_outcome_timeline(const fv_search_view *view, FILE *out);
