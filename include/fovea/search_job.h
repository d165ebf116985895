/* The `search` verb from end to end, as docs/search.md describes it. See jobs.h for how jobs work.
 */
#pragma once

#include <fovea/jobs.h>
#include <fovea/search.h>

typedef struct {
    fv_strings names;
    const char *list;       /**< A text file with further names, one to a line; or NULL. */
    const char *robot;      /**< Its address. */
    const fv_robot *driver; /**< A robot of the caller's own, in place of an address. */
    const char *output;     /**< A folder for the report. */
    double time_limit;      /**< Seconds by the robot's clock. Default 3600. */
    bool return_home, approach, collect;
    /** If set, it is shown the search a few times a second, and once at the end; `user` is the
     *  job's. The robot drives on meanwhile, so copy what is needed and return. */
    void (*on_view)(void *user, const fv_search_view *view);
} fv_search_request;

/** If it is stopped, or a sensor dies, it stops the base and still writes the report. */
FV_API fv_status fv_job_search(const fv_job *job, const fv_search_request *request, fv_error *err);
