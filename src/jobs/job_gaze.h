/* The calibration that belongs to a robot. */
#pragma once

#include <fovea/gaze.h>
#include <fovea/jobs.h>

/** The user's own file for the robot at `address`, which need not exist. Free it with fv_free. */
fv_status fv_job_gaze_path(const char *address, char **path, fv_error *err);

/** Reads the calibration at `path`, and fails if it is for other cameras. If `path` is NULL it
 *  looks for the robot's own, if it has an `address`, and only warns of one that will not do.
 * `gaze->learned` is false if there is none, and `gaze` is then not to be used. It may use the
 * robot as fv_gaze_nominal does.
 */
fv_status fv_job_gaze(const fv_job *job, const char *address, const char *path,
                      const fv_robot *robot, fv_gaze *gaze, fv_error *err);
