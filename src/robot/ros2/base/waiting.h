/* Waiting for the network, for a bounded time, and saying why. */
#pragma once

#include "dds/node.h"

#include <fovea/ros2.h>

typedef struct {
    fv_dds_node *node;
    fv_ros2_options caller;
} fv_waiter;

bool fv_waiter_should_stop(const fv_waiter *waiter);
void fv_waiter_tell(const fv_waiter *waiter, fv_severity severity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/** Takes in what has come, and says whether the wait is over. If not, it gives the reason in `why`,
 *  which is mostly NULL. */
typedef bool (*fv_condition)(void *context, fv_error *why);

/** Tries the condition whenever something comes. The caller is told of a long wait. FV_ERR_IO, with
 *  the reason, after `seconds` or if the caller says to stop. */
fv_status fv_wait_for(const fv_waiter *waiter, fv_condition condition, void *context,
                      double seconds, fv_error *err);
