#include "jobs/nodes/orders.h"

#include <jansson.h>

#include <stdio.h>
#include <string.h>

static char first_letter(const char *text) {
    return text[strspn(text, " \t\r\n")];
}

static fv_status read_array(const char *text, fv_name_list *names, fv_error *err) {
    json_auto_t *array = json_loads(text, 0, NULL);
    bool sound = array;
    for (size_t i = 0; sound && i < json_array_size(array); i++) {
        const char *name = json_string_value(json_array_get(array, i));
        sound = name;
        if (name) FV_TRY(fv_name_list_add(names, name, err));
    }
    return sound ? FV_OK
                 : fv_fail(err, FV_ERR_FORMAT, "expected names such as [\"mug\", \"shoe\"]");
}

fv_status fv_search_order_read(const char *text, fv_name_list *names, fv_error *err) {
    if (first_letter(text) == '[') return read_array(text, names, err);
    FV_OWNED char *lines = fv_duplicate_text(text);
    if (!lines) return fv_out_of_memory(err);
    for (char *comma = lines; (comma = strchr(comma, ','));) *comma = '\n';
    return fv_name_list_parse(&(fv_bytes){(uint8_t *)lines, strlen(lines)}, names, err);
}

fv_status fv_lesson_order_read(const char *text, fv_lesson_order *order, fv_error *err) {
    json_auto_t *object = NULL;
    const char *name = text;
    double box[4] = {0};
    if (first_letter(text) == '{') {
        object = json_loads(text, 0, NULL);
        if (!object || json_unpack(object, "{s:s, s?[FFFF!]!}", "object", &name, "box", &box[0],
                                   &box[1], &box[2], &box[3]) != 0)
            return fv_fail(err, FV_ERR_FORMAT,
                           "expected a name, or {\"object\": NAME, \"box\": [X, Y, W, H]}");
    }
    FV_TRY(fv_name_check(name, err));
    snprintf(order->name, sizeof order->name, "%s", name);
    order->box = (fv_box){(float)box[0], (float)box[1], (float)box[2], (float)box[3]};
    return FV_OK;
}
