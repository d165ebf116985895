#include "json.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* As in the command's output: more digits would show the binary error of rounded numbers. */
enum { SIGNIFICANT_DIGITS = 15, LAST_ASCII = 127 };

json_t *web_json_text(const char *text) {
    json_t *json = json_string(text);
    char *ascii = json ? NULL : strdup(text);
    if (!ascii) return json;
    for (char *at = ascii; *at; at++)
        if ((unsigned char)*at > LAST_ASCII) *at = '?';
    json = json_string(ascii);
    free(ascii);
    return json;
}

json_t *web_json_number(double value) {
    const double unit = 1000;
    return isfinite(value) ? json_real(round(value * unit) / unit) : json_null();
}

json_t *web_json_box(fv_box box) {
    return json_pack("[oooo]", web_json_number(box.x), web_json_number(box.y),
                     web_json_number(box.w), web_json_number(box.h));
}

json_t *web_json_mask(const fv_image *mask) {
    json_t *runs = json_array();
    json_int_t length = 0;
    bool inside = false;
    for (int y = 0; y < mask->height; y++) {
        const uint8_t *row = mask->pixels + (size_t)y * mask->stride;
        for (int x = 0; x < mask->width; x++, length++) {
            if ((row[x] != 0) == inside) continue;
            json_array_append_new(runs, json_integer(length));
            inside = !inside;
            length = 0;
        }
    }
    json_array_append_new(runs, json_integer(length));
    return json_pack("{si si so}", "width", mask->width, "height", mask->height, "runs", runs);
}

char *web_json_dump(const json_t *json) {
    return json ? json_dumps(json, JSON_REAL_PRECISION(SIGNIFICANT_DIGITS)) : NULL;
}
