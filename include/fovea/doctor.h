/* The `doctor` verb: what a ROS 2 network offers, and what it lacks. It only listens. */
#pragma once

#include <fovea/jobs.h>

/** Listens for the job's `seconds`, or for 3. It gives a result for each topic, one for each
 * finding, and then a summary; see docs/ros2-reference.md. A finding is no failure. `space` is the
 * namespace of the robot to examine, or NULL for the plainest. */
FV_API fv_status fv_job_doctor(const fv_job *job, const char *space, fv_error *err);
