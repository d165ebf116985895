#include "base/alloc.h"
#include "io/yaml/yaml.h"

#include <stdio.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Words such as "no" and "null" have meanings of their own, but no file name has. */
static bool is_plain_file_name(const char *text) {
    return strspn(text, LETTERS) > 0 && strchr(text, '.') &&
           strspn(text, LETTERS "0123456789_-./") == strlen(text);
}

char *fv_yaml_quote(const char *text) {
    if (is_plain_file_name(text)) return fv_duplicate_text(text);
    char *quoted = fv_alloc(strlen(text) + 1, sizeof "\\x00");
    if (!quoted) return NULL;
    char *end = quoted;
    *end++ = '"';
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == '\x7f' || *at == '"' || *at == '\\')
            end += snprintf(end, sizeof "\\x00", "\\x%02x", *at);
        else
            *end++ = (char)*at;
    }
    *end++ = '"';
    *end = '\0';
    return quoted;
}
