#include "memory/spelling.h"

#include "base/maths.h"
#include "memory/database.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

static bool is_ascii(const char *text) {
    while (*text && (uint8_t)*text < 0x80) text++;
    return !*text;
}

/* False if `name` is not UTF-8, or is far too long to be a name. */
static bool normalise(const char *name, utf8proc_option_t form, fv_spelling *normal) {
    utf8proc_int32_t points[sizeof normal->text];
    utf8proc_option_t options = UTF8PROC_NULLTERM | UTF8PROC_STABLE | form;
    utf8proc_ssize_t length =
        utf8proc_decompose((const uint8_t *)name, 0, points, FV_COUNT(points), options);
    if (length < 0 || (size_t)length >= FV_COUNT(points)) return false;
    length = utf8proc_reencode(points, length, options);
    if (length < 0 || (size_t)length >= sizeof normal->text) return false;
    memcpy(normal->text, points, (size_t)length + 1);
    return true;
}

bool fv_name_same(const char *first, const char *second) {
    if (strcmp(first, second) == 0) return true;
    fv_spelling one, other;
    return !is_ascii(first) && !is_ascii(second) && normalise(first, UTF8PROC_COMPOSE, &one) &&
           normalise(second, UTF8PROC_COMPOSE, &other) && strcmp(one.text, other.text) == 0;
}

/* An older memory may hold both spellings as two objects, so the one given comes first. */
#define AMONG_ALL_NAMES(order)                                                                     \
    "SELECT name FROM (SELECT object AS name, 0 AS forgotten FROM views UNION ALL"                 \
    " SELECT was, 1 FROM views CROSS JOIN moves ON view = id WHERE object IS NULL)"                \
    " WHERE name IN (?1, ?2, ?3) ORDER BY " order

static fv_status look_up(fv_memory *memory, const char *sql, const char *name, fv_spelling *spelt,
                         fv_error *err) {
    fv_spelling joined, split;
    snprintf(spelt->text, sizeof spelt->text, "%s", name);
    if (is_ascii(name) || !normalise(name, UTF8PROC_COMPOSE, &joined)) return FV_OK;
    if (!normalise(name, UTF8PROC_DECOMPOSE, &split)) split = joined;
    FV_SCOPED(fv_query_close)
    fv_query query = fv_query_open(
        memory, sql,
        FV_SQL_VALUES(FV_SQL_TEXT(name), FV_SQL_TEXT(joined.text), FV_SQL_TEXT(split.text)));
    if (!fv_query_next(&query)) return fv_query_status(&query, err);
    snprintf(spelt->text, sizeof spelt->text, "%s", fv_query_text(&query, 0));
    return FV_OK;
}

fv_status fv_memory_spell(fv_memory *memory, const char *name, fv_spelling *spelt, fv_error *err) {
    return look_up(memory, AMONG_ALL_NAMES("forgotten, name != ?1"), name, spelt, err);
}

fv_status fv_memory_spell_to_purge(fv_memory *memory, const char *name, fv_spelling *spelt,
                                   fv_error *err) {
    return look_up(memory, AMONG_ALL_NAMES("name != ?1, forgotten"), name, spelt, err);
}
