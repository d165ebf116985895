/* The memory that a job names. */
#pragma once

#include <fovea/session.h>

/** For FV_SCOPED. */
void fv_memory_close_at(fv_memory **memory);
