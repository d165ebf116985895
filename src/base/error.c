#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void fv_error_set(fv_error *err, const char *format, ...) {
    if (!err) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
}

void fv_error_prefix(fv_error *err, const char *format, ...) {
    if (!err) return;
    fv_error cause = *err, context;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context.message, sizeof context.message, format, arguments);
    va_end(arguments);
    fv_error_set(err, "%s: %s", context.message, cause.message);
}
