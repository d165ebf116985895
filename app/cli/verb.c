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

fv_box cli_box(const cli_call *call, const char *option) {
    const char *text = cli_value(call, option), *at = text;
    if (!text) return (fv_box){0};
    float sides[4];
    for (int i = 0; i < 4; i++) {
        char *end;
        sides[i] = strtof(at, &end);
        if (end == at || *end != (i < 3 ? ',' : '\0') || !isfinite(sides[i]) ||
            (i >= 2 && sides[i] < 1))
            cli_usage_error(call,
                            "--%s takes X,Y,W,H in pixels, with W and H at least 1, not \"%s\"",
                            option, text);
        at = end + 1;
    }
    return (fv_box){sides[0], sides[1], sides[2], sides[3]};
}

const char *cli_name(const cli_call *call, size_t index) {
    fv_error err;
    if (fv_name_check(call->arguments.items[index], &err) != FV_OK)
        cli_usage_error(call, "%s", err.message);
    return call->arguments.items[index];
}

fv_strings cli_arguments_from(const cli_call *call, size_t first) {
    return (fv_strings){call->arguments.items + first, call->arguments.count - first};
}

void cli_usage_error(const cli_call *call, const char *format, ...) {
    const char *space = call->verb ? " " : "", *verb = call->verb ? call->verb->name : "";
    fprintf(stderr, "fovea%s%s: ", space, verb);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nTry `fovea%s%s --help`.\n", space, verb);
    exit(2);
}
