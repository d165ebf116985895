/* The memory that a job names. */
#pragma once

#include <fovea/session.h>

/** For FV_SCOPED. */
void fv_memory_close_at(fv_memory **memory);

/** For a memory that is closed before the job ends. With `discard_if_stopped`, a stop also calls
 * off a change that is under way, or waiting for another program's. */
fv_status fv_job_open_memory_to_change(const fv_job *job, fv_memory_mode mode, fv_memory **memory,
                                       fv_error *err);

/** FV_ERR_ARGUMENT if `output` is the job's memory file. */
fv_status fv_job_spare_memory(const fv_job *job, const char *output, fv_error *err);

/** Where `name` goes among the user's own Fovea files. `advice` says what to do if they have no
 *  home. Free it with fv_free. */
fv_status fv_job_data_path(const char *name, const char *advice, char **path, fv_error *err);
