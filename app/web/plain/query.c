#include "plain/query.h"

#include "plain/failure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 16 };

static bool is_among(const char *word, const char *words) {
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (strlen(word) == length && strncmp(words, word, length) == 0) return true;
    }
    return false;
}

fv_status web_query_add(web_query *query, const char *allowed, const char *key, const char *value,
                        size_t value_size, fv_error *err) {
    if (!is_among(key, allowed))
        return web_fail(err, FV_ERR_ARGUMENT, "there is no parameter \"%.80s\" here; it takes: %s",
                        key, *allowed ? allowed : "none");
    if (!value) value = "";
    if (strlen(value) != value_size)
        return web_fail(err, FV_ERR_ARGUMENT, "\"%s\" holds a zero byte", key);
    if (query->count == WEB_MAX_PARAMETERS)
        return web_fail(err, FV_ERR_ARGUMENT, "a URL may have at most %d parameters",
                        WEB_MAX_PARAMETERS);
    query->keys[query->count] = key;
    query->values[query->count++] = value;
    return FV_OK;
}

fv_strings web_query_all(const web_query *query, const char *key,
                         const char *values[WEB_MAX_PARAMETERS]) {
    size_t count = 0;
    for (size_t i = 0; i < query->count; i++)
        if (strcmp(query->keys[i], key) == 0) values[count++] = query->values[i];
    return (fv_strings){values, count};
}

const char *web_query_text(const web_query *query, const char *key) {
    const char *values[WEB_MAX_PARAMETERS];
    size_t count = web_query_all(query, key, values).count;
    return count ? values[count - 1] : NULL;
}

fv_status web_query_required(const web_query *query, const char *key, const char **text,
                             fv_error *err) {
    *text = web_query_text(query, key);
    return *text ? FV_OK
                 : web_fail(err, FV_ERR_ARGUMENT, "the URL lacks the parameter \"%s\"", key);
}

fv_status web_query_flag(const web_query *query, const char *key, bool *flag, fv_error *err) {
    const char *text = web_query_text(query, key);
    *flag = text && (!*text || is_among(text, "true 1"));
    if (!text || *flag || is_among(text, "false 0")) return FV_OK;
    return web_fail(err, FV_ERR_ARGUMENT, "\"%s\" is true or false", key);
}

/* Reads `count` finite numbers with commas between. */
static bool read_numbers(const char *text, int count, double *numbers) {
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? ',' : '\0') || !isfinite(numbers[i]))
            return false;
        text = end + 1;
    }
    return true;
}

fv_status web_query_number(const web_query *query, const char *key, double low, double high,
                           double *number, fv_error *err) {
    const char *text = web_query_text(query, key);
    if (!text || (read_numbers(text, 1, number) && *number >= low && *number <= high)) return FV_OK;
    return web_fail(err, FV_ERR_ARGUMENT, "\"%s\" is a number from %.9g to %.9g", key, low, high);
}

fv_status web_query_box(const web_query *query, fv_box *box, fv_error *err) {
    const char *text = web_query_text(query, "box");
    double sides[4] = {0};
    bool sound = !text || (read_numbers(text, 4, sides) && sides[2] >= 1 && sides[3] >= 1);
    for (int i = 0; i < 4; i++) sound &= fabs(sides[i]) <= FV_MAX_PIXELS;
    if (!sound)
        return web_fail(err, FV_ERR_ARGUMENT,
                        "\"box\" is X,Y,W,H in pixels, with W and H at least 1");
    *box = (fv_box){(float)sides[0], (float)sides[1], (float)sides[2], (float)sides[3]};
    return FV_OK;
}

bool web_path_matches(const char *pattern, const char *path, int64_t ids[WEB_MAX_IDS]) {
    for (; *pattern; pattern++) {
        if (*pattern != '{') {
            if (*pattern != *path++) return false;
            continue;
        }
        size_t digits = strspn(path, "0123456789");
        if (digits == 0 || digits > MOST_DIGITS) return false;
        *ids++ = strtoll(path, NULL, 10);
        path += digits;
        pattern = strchr(pattern, '}');
    }
    return !*path;
}
