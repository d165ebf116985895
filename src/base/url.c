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

/* Cameras call it anything from `loginpas` to `X-Amz-Signature`. */
static bool names_a_secret(const char *key, const char *end) {
    static const char *const signs[] = {"auth", "key", "pas", "pw", "secret", "sig", "token"};
    for (; key < end; key++)
        for (size_t i = 0; i < FV_COUNT(signs); i++)
            if (strncasecmp(key, signs[i], strlen(signs[i])) == 0) return true;
    return false;
}

static void hide_parameters(char *at) {
    for (const char *key = at, *end = end_of_word(at); at < end; at++) {
        if (strchr("/?&;", *at)) key = at + 1;
        if (*at != '=' || !names_a_secret(key, at)) continue;
        char *value = at + 1;
        const char *next = memchr(value, '&', (size_t)(end - value));
        at = blank(value, next ? next : end) - 1;
        end = end_of_word(value);
    }
}

/* USER:PASSWORD@HOST and a port or path, where the scheme was left out or has lost a slash. */
static void hide_bare_passwords(char *text) {
    for (char *at = strchr(text, '@'); at; at = strchr(at + 1, '@')) {
        char *colon = at;
        while (colon > text && !strchr(":/ \"\n", colon[-1])) colon--;
        size_t host = strcspn(at, ":/");
        if (colon > text && colon[-1] == ':' && at + host < end_of_word(at)) at = blank(colon, at);
    }
}

void fv_hide_passwords(char *text) {
    hide_bare_passwords(text);
    while ((text = strstr(text, "://"))) {
        text = hide_user_password(text + strlen("://"));
        hide_parameters(text);
    }
}
