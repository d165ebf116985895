/* Failing as the library does. */
#pragma once

#include <fovea/status.h>

#include <stdio.h>

#define web_fail(err, status, ...)                                                                 \
    (snprintf((err)->message, sizeof(err)->message, __VA_ARGS__), (fv_status)(status))
#define web_out_of_memory(err) web_fail((err), FV_ERR_MEMORY, "out of memory")

/** Returns from the calling function if `call` fails. */
#define WEB_TRY(call)                                                                              \
    do {                                                                                           \
        fv_status tried = (call);                                                                  \
        if (tried != FV_OK) return tried;                                                          \
    } while (0)

/** Calls `release(&variable)` when the variable leaves scope. */
#define WEB_SCOPED(release) __attribute__((cleanup(release)))
