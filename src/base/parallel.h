/* The one thread pool. Cut work by the problem's size, never by the thread count, and give each
 * index its own output: then the result is the same on any number of threads. */
#pragma once

#include <fovea/status.h>

#include <stddef.h>

/** Runs `task` for each index below `count`, starting them in order, and returns when all are
 *  done. The caller works too. A task may itself call this: idle threads then join in. */
void fv_parallel_for(size_t count, void (*task)(void *context, size_t index), void *context);

/** The same for tasks that can fail. All run; the failure with the lowest index is returned. */
fv_status fv_parallel_try(size_t count,
                          fv_status (*task)(void *context, size_t index, fv_error *err),
                          void *context, fv_error *err);
