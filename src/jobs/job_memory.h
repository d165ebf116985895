/* The memory that a job names. */
#pragma once

#include <fovea/session.h>

/** For FV_SCOPED. */
void fv_memory_close_at(fv_memory **memory);

/** Where `name` goes among the user's own Fovea files. `advice` says what to do if they have no
 *  home. Free it with fv_free. */
fv_status fv_job_data_path(const char *name, const char *advice, char **path, fv_error *err);
