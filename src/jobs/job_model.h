/* The DINOv2 model that a process's jobs share. */
#pragma once

#include "jobs/settings.h"

/** Puts the model into the settings if their features want it, downloading it the first time. If it
 *  cannot be had, says so once and leaves DINOv2 out; but a folder that the user named must work.
 */
fv_status fv_job_use_model(const fv_job *job, fv_settings *settings, fv_error *err);
