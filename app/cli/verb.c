#include "verb.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

fv_strings cli_values(const cli_call *call, const char *option) {
    for (size_t i = 0; i < CLI_MAX_OPTIONS && call->verb->options[i].name; i++)
        if (strcmp(call->verb->options[i].name, option) == 0) return call->values[i];
    return (fv_strings){0};
}

const char *cli_value(const cli_call *call, const char *option) {
    fv_strings values = cli_values(call, option);
    return values.count ? values.items[values.count - 1] : NULL;
}

bool cli_flag(const cli_call *call, const char *option) {
    return cli_values(call, option).count > 0;
}

double cli_number(const cli_call *call, const char *option, double low, double high,
                  double fallback) {
    const char *text = cli_value(call, option);
    if (!text) return fallback;
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= low && value <= high))
        cli_usage_error(call, "--%s takes a number from %.9g to %.9g, not \"%s\"", option, low,
                        high, text);
    return value;
}

bool cli_numbers(const cli_call *call, const char *option, const char *form, int count,
                 double *numbers) {
    const char *text = cli_value(call, option), *at = text;
    for (int i = 0; text && i < count; i++) {
        char *end;
        numbers[i] = strtod(at, &end);
        if (end == at || *end != (i + 1 < count ? ',' : '\0') || !isfinite((float)numbers[i]))
            cli_usage_error(call, "--%s takes %s, not \"%s\"", option, form, text);
        at = end + 1;
    }
    return text != NULL;
}

fv_box cli_box(const cli_call *call, const char *option) {
    static const char form[] = "X,Y,W,H in pixels, with W and H at least 1";
    double sides[4] = {0};
    if (cli_numbers(call, option, form, 4, sides) && (sides[2] < 1 || sides[3] < 1))
        cli_usage_error(call, "--%s takes %s, not \"%s\"", option, form, cli_value(call, option));
    return (fv_box){(float)sides[0], (float)sides[1], (float)sides[2], (float)sides[3]};
}

const char *cli_name(const cli_call *call, size_t index) {
    fv_error err;
    if (fv_name_check(call->arguments.items[index], &err) != FV_OK)
        cli_usage_error(call, "%s", err.message);
    return call->arguments.items[index];
}

fv_job cli_video_job(const cli_call *call) {
    const long longest_side = 8192;
    const double most_fps = 1000, most_seconds = 1e9;
    fv_job job = call->job;
    job.seconds = cli_number(call, "seconds", 0.01, most_seconds, 0);
    job.camera.fps = (float)cli_number(call, "fps", 0.1, most_fps, 0);
    const char *size = cli_value(call, "size");
    if (!size) return job;
    char *end;
    long width = strtol(size, &end, 10), height = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (*end || width < 1 || height < 1 || width > longest_side || height > longest_side)
        cli_usage_error(call, "--size takes WIDTHxHEIGHT, such as 1280x720, not \"%s\"", size);
    job.camera.width = (int)width;
    job.camera.height = (int)height;
    return job;
}

fv_strings cli_arguments_from(const cli_call *call, size_t first) {
    return (fv_strings){call->arguments.items + first, call->arguments.count - first};
}

void cli_usage_error(const cli_call *call, const char *format, ...) {
    const char *space = call->verb ? " " : "", *verb = call->verb ? call->verb->name : "";
    fv_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    fv_hide_passwords(cause.message);
    fprintf(stderr, "fovea%s%s: %s", space, verb, cause.message);
    fprintf(stderr, "\nTry `fovea%s%s --help`.\n", space, verb);
    exit(2);
}
