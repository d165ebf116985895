#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void fv_error_set_list(fv_error *err, const char *format, va_list arguments) {
    if (!err) return;
    vsnprintf(err->message, sizeof err->message, format, arguments);
    for (char *host = err->message; (host = strstr(host, "://"));) {
        host += strlen("://");
        char *at = memrchr(host, '@', strcspn(host, "/ "));
        char *colon = at ? memchr(host, ':', (size_t)(at - host)) : NULL;
        if (colon) memset(colon + 1, '*', (size_t)(at - colon - 1));
    }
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
