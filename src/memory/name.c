#include "memory/name.h"

#include "base/error.h"
#include "base/maths.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { ESCAPE_LENGTH = 3 };

/* The well-formed sequences of RFC 3629, section 4. */
size_t fv_utf8_length(const char *text) {
    const uint8_t *bytes = (const uint8_t *)text;
    uint8_t lead = bytes[0];
    if (lead < 0x80) return 1;
    if (lead < 0xc2 || lead > 0xf4) return 0;
    uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (bytes[1] < low || bytes[1] > high) return 0;
    size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if ((bytes[i] & 0xc0) != 0x80) return 0;
    return length;
}

static bool is_control(const char *character) {
    const uint8_t *bytes = (const uint8_t *)character;
    return bytes[0] < ' ' || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

/* The character that the escape at `text` stands for, or 0. */
static char unescape(const char *text) {
    if (strncmp(text, "%2F", ESCAPE_LENGTH) == 0) return '/';
    if (strncmp(text, "%2E", ESCAPE_LENGTH) == 0) return '.';
    return strncmp(text, "%25", ESCAPE_LENGTH) == 0 ? '%' : '\0';
}

fv_file_name fv_name_to_file(const char *name) {
    fv_file_name file = {{0}};
    size_t length = 0;
    for (const char *at = name; *at && length + ESCAPE_LENGTH < sizeof file.text; at++) {
        if (*at == '/' || (*at == '.' && at == name) || unescape(at))
            length +=
                (size_t)snprintf(file.text + length, ESCAPE_LENGTH + 1, "%%%02X", (uint8_t)*at);
        else
            file.text[length++] = *at;
    }
    return file;
}

fv_file_name fv_name_from_file(const char *file) {
    fv_file_name name = {{0}};
    for (size_t length = 0; *file && length + 1 < sizeof name.text; length++) {
        char escaped = unescape(file);
        name.text[length] = (char)(escaped ? escaped : *file);
        file += escaped ? ESCAPE_LENGTH : 1;
    }
    return name;
}

fv_status fv_name_check(const char *name, fv_error *err) {
    if (!name || !*name) return fv_fail(err, FV_ERR_ARGUMENT, "an object's name cannot be empty");
    if (strlen(fv_name_to_file(name).text) > FV_NAME_MAX)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "an object's name may have at most %d bytes of UTF-8; shorten it",
                       FV_NAME_MAX);
    for (const char *at = name; *at; at += fv_utf8_length(at)) {
        if (!fv_utf8_length(at))
            return fv_fail(err, FV_ERR_ARGUMENT, "an object's name must be UTF-8");
        if (is_control(at))
            return fv_fail(
                err, FV_ERR_ARGUMENT,
                "an object's name cannot hold a line break, tab or other control character");
    }
    if (name[0] == ' ' || name[strlen(name) - 1] == ' ')
        return fv_fail(err, FV_ERR_ARGUMENT, "the name \"%s\" cannot begin or end with a space",
                       name);
    return FV_OK;
}

/* Levenshtein's distance, one row of the table at a time. */
size_t fv_name_distance(const char *first, const char *second) {
    size_t row[FV_NAME_MAX + 1], columns = strnlen(second, FV_NAME_MAX);
    for (size_t j = 0; j <= columns; j++) row[j] = j;
    for (size_t i = 0; i < FV_NAME_MAX && first[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= columns; j++) {
            size_t changed =
                diagonal + (tolower((uint8_t)first[i]) != tolower((uint8_t)second[j - 1]));
            size_t shifted = FV_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = FV_MIN(changed, shifted);
        }
    }
    return row[columns];
}

void fv_nearest_name_offer(fv_nearest_name *search, const char *name) {
    size_t distance = fv_name_distance(search->wanted, name);
    if (!search->nearest || distance < search->distance)
        *search = (fv_nearest_name){search->wanted, name, distance};
}

fv_status fv_name_unknown(const fv_nearest_name *search, fv_error *err) {
    if (!search->nearest)
        return fv_fail(err, FV_ERR_NOT_FOUND, "no object is called \"%s\"; the memory is empty",
                       search->wanted);
    return fv_fail(err, FV_ERR_NOT_FOUND, "no object is called \"%s\"; the nearest name is \"%s\"",
                   search->wanted, search->nearest);
}

/* With the name left out of a command, a stream's URL stands in its place. */
fv_status fv_name_check_new(const char *name, fv_error *err) {
    FV_TRY(fv_name_check(name, err));
    fv_error shown;
    fv_error_set(&shown, "%s", name);
    if (strcmp(shown.message, name) == 0) return FV_OK;
    return fv_fail(err, FV_ERR_ARGUMENT,
                   "%s: a URL with a password cannot be a name; check the order of the arguments",
                   name);
}
