#include <fovea/url.h>

#include "base/maths.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

enum { STARS = 3 };

/* Returns where the rest of the text now begins. */
static char *blank(char *start, const char *end) {
    size_t stars = FV_MIN((size_t)(end - start), STARS);
    memset(start, '*', stars);
    return memmove(start + stars, end, strlen(end) + 1);
}

/* In a message, ": " follows a URL. */
static char *end_of_word(char *text) {
    char *end = text + strcspn(text, " \"\n");
    return end > text && *end == ' ' && strchr(":,;", end[-1]) ? end - 1 : end;
}

/* People type a password as it is, so it may hold '@', '/' or a space. */
static char *hide_user_password(char *host) {
    char *colon = host + strcspn(host, ":/[ \"\n");
    if (*colon != ':' || colon == end_of_word(host)) {
        char *at = memrchr(host, '@', (size_t)(colon - host));
        return at ? blank(host, at) : host; /* A user with no password may be a token. */
    }
    char *secret = colon + 1, *end = end_of_word(secret);
    char *after_port = secret + strspn(secret, "0123456789");
    bool has_port = after_port == end || (after_port > secret && strchr("/?", *after_port));
    if (has_port && !memchr(secret, '@', (size_t)(end - secret))) return host;
    char *at = strchr(secret, '@');
    if (!at) return blank(secret, end); /* The message was cut short. */
    return blank(secret, memrchr(at, '@', (size_t)(end_of_word(at) - at)));
}

static void hide_parameters(char *at) {
    static const char *const keys[] = {"password=", "passwd=", "pass=", "pwd=", "token="};
    for (const char *end = end_of_word(at); at < end; at++) {
        for (size_t i = 0; i < FV_COUNT(keys); i++) {
            if (strncasecmp(at, keys[i], strlen(keys[i])) != 0) continue;
            char *value = at + strlen(keys[i]);
            const char *next = memchr(value, '&', (size_t)(end - value));
            at = blank(value, next ? next : end) - 1;
            end = end_of_word(value);
            break;
        }
    }
}

void fv_hide_passwords(char *text) {
    while ((text = strstr(text, "://"))) {
        text = hide_user_password(text + strlen("://"));
        hide_parameters(text);
    }
}
