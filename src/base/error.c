#include "base/error.h"

#include <fovea/url.h>

#include <stdarg.h>
#include <stdio.h>

void fv_error_set_list(fv_error *err, const char *format, va_list arguments) {
    if (!err) return;
    vsnprintf(err->message, sizeof err->message, format, arguments);
    fv_hide_passwords(err->message);
}

void fv_error_set(fv_error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fv_error_set_list(err, format, arguments);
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
