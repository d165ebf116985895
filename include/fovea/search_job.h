/* The `search` verb from end to end, as docs/search.md describes it; jobs.h says how jobs work.
 *
 *     fv_job job = {.memory = "home.fovea", .on_result = print};
 *     fv_search_request request = {.names = {(const char *[]){"shoe"}, 1},
 *                                  .robot = "sim:flat/world.yaml", .output = "run"};
 *     fv_job_search(&job, &request, &err);
 */
#pragma once

#include <fovea/jobs.h>
#include <fovea/search.h>

#include <stdio.h>

/** Set either `robot` or `driver`. There may be no names if `collect` is set. */
typedef struct {
    fv_strings names;
    const char *list;       /**< A text file with further names, one to a line; or NULL. */
    const char *robot;      /**< Its address. */
    const fv_robot *driver; /**< A robot of the caller's own, in place of an address. */
    const char *output;     /**< A folder for the report; with NULL no file is written. */
    double time_limit;      /**< Seconds by the robot's clock. Default 3600. */
    bool return_home, approach, collect;
    /** If set, it is shown the search a few times a second, and once at the end; `user` is the
     *  job's. The robot drives on meanwhile, so copy what is needed and return. */
    void (*on_view)(void *user, const fv_search_view *view);
    /** If its map is an earlier search's folder, or the map.yaml there, the robot looks first where
     *  that search saw the objects. A robot that has `locate` takes only those sightings. */
    fv_site site;
    /** A file from `fovea calibrate`. NULL takes the one that it saved for this address, if any. */
    const char *calibration;
} fv_search_request;

/** FV_ERR_ARGUMENT if the fields do not go together. It opens nothing. The job checks too. */
FV_API fv_status fv_search_request_check(const fv_search_request *request, fv_error *err);

/** A name that is not taught is FV_ERR_NOT_FOUND, before the robot is opened. If the job is
 *  stopped, or a sensor dies, it stops the base and still writes the report. A missing object is no
 *  failure. */
FV_API fv_status fv_job_search(const fv_job *job, const fv_search_request *request, fv_error *err);

/** The words in the job's JSON, such as "looking_back" and "time_limit". */
FV_API const char *fv_search_phase_name(fv_search_phase phase);
FV_API const char *fv_search_end_name(fv_search_end end);

/** Writes the view as one SVG document, in dark or light colours as its reader prefers: the map,
 *  the path, the robot, the things and the objects. The floor is shaded by the camera's coverage,
 *  and while the robot looks back the best viewpoints are dotted. */
FV_API fv_status fv_search_draw(const fv_search_view *view, FILE *out, fv_error *err);
