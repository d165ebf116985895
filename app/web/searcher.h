/* The server's one search, on a thread of its own. It goes on whether or not anyone watches. */
#pragma once

#include "glance.h"

#include <fovea/search_job.h>

#include <limits.h>

typedef struct web_searcher web_searcher;

/** Each search gets a new folder under `folder`, which is borrowed, and made if need be. */
fv_status web_searcher_create(const char *folder, web_searcher **searcher, fv_error *err);

/** Copies the job and the request, and its names; all else that they point to must last. It sets
 *  their callbacks and output. FV_ERR_EXISTS while a search runs. */
fv_status web_searcher_start(web_searcher *searcher, const fv_job *job,
                             const fv_search_request *request, fv_error *err);

/** Tells the search, if there is one, to stop the robot. It does not wait. */
void web_searcher_stop(web_searcher *searcher);

/** The same, and no other can be started. */
void web_searcher_close(web_searcher *searcher);

/** Stops the search, and waits for it. Accepts NULL. */
void web_searcher_destroy(web_searcher *searcher);

/** The search that is running, or else the last. */
typedef struct {
    json_int_t number; /* From 1; 0 before the first. */
    bool running, stopping;
    const char *robot;
    json_t *names, *events, *warnings;
    fv_error failure; /* Empty unless it has failed. */
    web_glance glance;
    char folder[PATH_MAX];
} web_search;

/** Nothing changes until it is given back, so be quick. */
const web_search *web_searcher_borrow(web_searcher *searcher);
void web_searcher_give_back(web_searcher *searcher);
