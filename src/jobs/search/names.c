#include "jobs/search/names.h"

#include "base/maths.h"
#include "io/file.h"
#include "jobs/reply.h"
#include "memory/name.h"
#include "memory/spelling.h"

#include <iconv.h>
#include <string.h>

enum { SUGGESTIONS = 3, NAMES_EXPLAINED = 4 };

#define RESAVE "save the list as plain text in UTF-8"

fv_status fv_name_list_add(fv_name_list *list, const char *name, fv_error *err) {
    FV_TRY(fv_name_check(name, err));
    for (size_t i = 0; i < list->count; i++)
        if (fv_name_same(list->items[i], name)) return FV_OK;
    if (list->count == FV_SEARCH_MAX_NAMES)
        return fv_fail(err, FV_ERR_LIMIT,
                       "one search can look for at most %d objects; split the list",
                       FV_SEARCH_MAX_NAMES);
    list->items[list->count] = fv_duplicate_text(name);
    if (!list->items[list->count]) return fv_out_of_memory(err);
    list->count++;
    return FV_OK;
}

static const char *encoding_of(const fv_bytes *bytes) {
    bool wide = bytes->size >= 2 && (memcmp(bytes->data, "\xFF\xFE", 2) == 0 ||
                                     memcmp(bytes->data, "\xFE\xFF", 2) == 0);
    return wide ? "UTF-16" : "UTF-8";
}

static fv_status decode(const fv_bytes *bytes, char **text, fv_error *err) {
    /* Two bytes of UTF-16 become at most three. */
    size_t left = bytes->size, room = 2 * left;
    char *from = (char *)bytes->data, *to = *text = fv_alloc_zero(room + 1, 1);
    if (!to) return fv_out_of_memory(err);
    iconv_t converter = iconv_open("UTF-8", encoding_of(bytes));
    if ((intptr_t)converter == -1)
        return fv_fail(err, FV_ERR_UNSUPPORTED, "this system cannot read UTF-16; " RESAVE);
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    if (left == 0 && *text + strlen(*text) == to) return FV_OK;
    size_t line = 1;
    for (const char *at = *text; *at; at++) line += *at == '\n';
    return fv_fail(err, FV_ERR_FORMAT, "line %zu is not %s text; " RESAVE, line,
                   encoding_of(bytes));
}

/* The bytes of the unseen character that begins, or that ends, `text`; or 0. */
static size_t blank_length(const char *text, size_t length, bool at_end) {
    /* After space and tab: DOS's end of file, no-break and zero-width spaces, byte order mark. */
    static const char *const blanks[] = {" ", "\t", "\x1A", "\u00A0", "\u200B", "\uFEFF"};
    for (size_t i = 0; i < FV_COUNT(blanks); i++) {
        size_t size = strlen(blanks[i]);
        if (size <= length && memcmp(at_end ? text + length - size : text, blanks[i], size) == 0)
            return size;
    }
    return 0;
}

static const char *trim(char *text, size_t length) {
    for (size_t size; (size = blank_length(text, length, false)); length -= size) text += size;
    for (size_t size; (size = blank_length(text, length, true));) length -= size;
    text[length] = '\0';
    return text;
}

fv_status fv_name_list_parse(const fv_bytes *text, fv_name_list *list, fv_error *err) {
    FV_OWNED char *decoded = NULL;
    FV_TRY(decode(text, &decoded, err));
    char *next = decoded;
    for (size_t number = 1; *next; number++) {
        char *line = next;
        size_t length = strcspn(line, "\r\n");
        next += length;
        next += *next == '\r';
        next += *next == '\n';
        const char *name = trim(line, length);
        fv_status status = *name ? fv_name_list_add(list, name, err) : FV_OK;
        if (status == FV_OK) continue;
        fv_error_prefix(err, "line %zu", number);
        return status == FV_ERR_ARGUMENT ? FV_ERR_FORMAT : status;
    }
    return FV_OK;
}

fv_status fv_name_list_read(const char *path, fv_name_list *list, fv_error *err) {
    FV_SCOPED(fv_bytes_free) fv_bytes text = {0};
    FV_TRY(fv_file_read(path, FV_NAME_LIST_MAX_BYTES, &text, err));
    fv_status status = fv_name_list_parse(&text, list, err);
    if (status == FV_OK && list->count == 0)
        status = fv_fail(err, FV_ERR_FORMAT, "the list is empty; write one name on each line");
    if (status != FV_OK) fv_error_prefix(err, "%s", path);
    return status;
}

static bool is_taught(const char *name, const fv_objects *taught) {
    for (size_t i = 0; i < taught->count; i++)
        if (fv_name_same(name, taught->items[i].name)) return true;
    return false;
}

/* Nearest first. Returns how many there are. */
static size_t find_nearest(const char *name, const fv_objects *taught,
                           fv_nearest_name nearest[SUGGESTIONS + 1]) {
    size_t count = 0;
    for (size_t i = 0; i < taught->count; i++) {
        const char *other = taught->items[i].name;
        size_t distance = fv_name_distance(name, other), place = count;
        for (; place > 0 && nearest[place - 1].distance > distance; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = (fv_nearest_name){name, other, distance};
        count = FV_MIN(count + 1, SUGGESTIONS);
    }
    return count;
}

static void explain_unknown(const char *name, const fv_objects *taught, fv_reply *words) {
    fv_nearest_name nearest[SUGGESTIONS + 1];
    size_t count = find_nearest(name, taught, nearest);
    fv_reply_say(words, "%sno object is called \"%s\"", words->length ? "; " : "", name);
    for (size_t i = 0; i < count; i++)
        fv_reply_say(words, "%s\"%s\"%s", i ? ", " : " (nearest: ", nearest[i].nearest,
                     i + 1 == count ? ")" : "");
}

fv_status fv_name_list_check(const fv_name_list *list, const fv_objects *taught, fv_error *err) {
    FV_SCOPED(fv_reply_free) fv_reply words = {0};
    size_t unknown = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!is_taught(list->items[i], taught) && unknown++ < NAMES_EXPLAINED)
            explain_unknown(list->items[i], taught, &words);
    if (unknown == 0) return FV_OK;
    if (unknown > NAMES_EXPLAINED)
        fv_reply_say(&words, "; and %zu more", unknown - NAMES_EXPLAINED);
    if (words.incomplete) return fv_out_of_memory(err);
    return fv_fail(err, FV_ERR_NOT_FOUND, "%s; `fovea learn` teaches an object", words.text);
}

fv_status fv_name_list_respell(fv_name_list *list, fv_memory *memory, fv_error *err) {
    for (size_t i = 0; i < list->count; i++) {
        fv_spelling spelt;
        FV_TRY(fv_memory_spell(memory, list->items[i], &spelt, err));
        char *name = fv_duplicate_text(spelt.text);
        if (!name) return fv_out_of_memory(err);
        fv_free(list->items[i]);
        list->items[i] = name;
    }
    return FV_OK;
}

void fv_name_list_free(fv_name_list *list) {
    while (list->count) fv_free(list->items[--list->count]);
}
