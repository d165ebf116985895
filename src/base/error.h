/* Reporting failure, and leaving a function early without leaking. */
#pragma once

#include <fovea/status.h>

#include <stdarg.h>

void fv_error_set(fv_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** The same from a va_list. Both blank the password of any URL, since messages end up in logs. */
void fv_error_set_list(fv_error *err, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/** Puts the formatted text and ": " before the message that `err` holds. */
void fv_error_prefix(fv_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** `return fv_fail(err, FV_ERR_FORMAT, "%s: row %d is short", path, row);`
 *  A macro, so that static analysis sees which status comes back. */
#define fv_fail(err, status, ...) (fv_error_set((err), __VA_ARGS__), (fv_status)(status))
#define fv_out_of_memory(err) fv_fail((err), FV_ERR_MEMORY, "out of memory")

/** Returns from the calling function if `call` fails. */
#define FV_TRY(call)                                                                               \
    do {                                                                                           \
        fv_status tried = (call);                                                                  \
        if (tried != FV_OK) return tried;                                                          \
    } while (0)

/** Calls `release(&variable)` when the variable leaves scope. Always initialise it:
 *  `FV_SCOPED(fv_image_free) fv_image grey = {0};` */
#define FV_SCOPED(release) __attribute__((cleanup(release)))
