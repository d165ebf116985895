/* Lets test_against_rosbags.py reach the serialiser. With no argument it lists the kinds' names.
 * With one it reads lines of "INDEX HEX", and answers each with the fields that it read, by name,
 * and with the bytes that it writes for them. */
#include "rosmsg/messages.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static json_t *primitive_as_json(fv_msg_kind kind, const void *value) {
    switch (kind) {
    case FV_MSG(boolean):
        return json_boolean(*(const bool *)value);
    case FV_MSG(int8):
        return json_integer(*(const int8_t *)value);
    case FV_MSG(uint8):
        return json_integer(*(const uint8_t *)value);
    case FV_MSG(int32):
        return json_integer(*(const int32_t *)value);
    case FV_MSG(uint32):
        return json_integer(*(const uint32_t *)value);
    case FV_MSG(float32):
        return json_real(*(const float *)value);
    case FV_MSG(float64):
        return json_real(*(const double *)value);
    default:
        return json_string(*(const char *const *)value);
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static json_t *as_json(fv_msg_kind kind, const uint8_t *value) {
    const fv_msg_layout *layout = fv_msg_layout_of(kind);
    if (!layout->fields) return primitive_as_json(kind, value);
    json_t *object = json_object();
    for (size_t f = 0; f < layout->field_count; f++) {
        const fv_msg_field *field = &layout->fields[f];
        fv_msg_list list = {value + field->offset, field->length};
        if (field->length == 0) memcpy(&list, value + field->offset, sizeof list);
        json_t *items = json_array();
        for (size_t i = 0; i < list.count; i++)
            json_array_append_new(
                items, as_json(field->kind, (const uint8_t *)list.items +
                                                i * fv_msg_layout_of(field->kind)->size));
        json_object_set(object, field->name, field->length == 1 ? json_array_get(items, 0) : items);
        json_decref(items);
    }
    return object;
}

static fv_status answer(char *line, fv_error *err) {
    char *hex;
    fv_msg_kind kind = (fv_msg_kind)strtol(line, &hex, 10);
    size_t size = 0;
    for (hex++; hex[0] != '\n'; hex += 2)
        line[size++] = (char)strtol((char[]){hex[0], hex[1], 0}, NULL, 16);
    FV_OWNED uint8_t *message = NULL;
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = {0};
    FV_TRY(fv_msg_decode(kind, line, size, &message, err));
    FV_TRY(fv_msg_encode(kind, message, &bytes, err));
    for (size_t i = 0; i < bytes.size; i++) printf("%02x", bytes.data[i]);
    putchar(' ');
    json_t *fields = as_json(kind, message);
    json_dumpf(fields, stdout, 0);
    json_decref(fields);
    putchar('\n');
    return FV_OK;
}

int main(int argc, char **argv) {
    (void)argv;
    for (fv_msg_kind kind = 0; argc == 1 && kind < FV_MSG_KINDS; kind++) puts(fv_msg_name(kind));
    char *line = NULL;
    fv_error err;
    for (size_t room; argc > 1 && getline(&line, &room, stdin) > 0;)
        if (answer(line, &err) != FV_OK) printf("00 \"%s\"\n", err.message);
    free(line);
    return 0;
}
