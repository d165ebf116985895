/* The memory that a job names. */
#pragma once

#include <fovea/jobs.h>
#include <fovea/memory.h>

/** Creating it also makes the folders that lead to it. */
fv_status fv_job_open_memory(const fv_job *job, fv_memory_mode mode, fv_memory **memory,
                             fv_error *err);

/** For FV_SCOPED. */
void fv_memory_close_at(fv_memory **memory);
