/* `fovea calibrate` from end to end. See jobs.h for what all jobs share. */
#pragma once

#include <fovea/jobs.h>

typedef struct {
    const char *robot; /**< As for fv_job_explore. */
    /** The YAML file to write. NULL: the user's own file for this robot, which a search finds by
     *  itself. Only an earlier calibration is replaced. */
    const char *output;
    const fv_robot *driver; /**< A robot of your own, in place of `robot`. It needs `output`. */
} fv_calibrate_request;

/** Runs fv_gaze_calibrate, and saves what it learned. If it is told to stop, it saves nothing. */
FV_API fv_status fv_job_calibrate(const fv_job *job, const fv_calibrate_request *request,
                                  fv_error *err);
