/* The recognizer of a job's memory. */
#pragma once

#include "jobs/settings.h"

/** Fails, and suggests the nearest name, if one of `names` is not taught. The settings are left
 *  with the features that are really used. */
fv_status fv_job_open_recognizer(const fv_job *job, fv_settings *settings, fv_strings names,
                                 fv_recognizer **recognizer, fv_error *err);

/** For FV_SCOPED. */
void fv_recognizer_destroy_at(fv_recognizer **recognizer);
