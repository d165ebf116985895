/* Who may speak to the server. Every request passes here before its body is read. */
#pragma once

#include <fovea/jobs.h>

typedef struct {
    const char *token; /* NULL if only this machine can connect. */
    fv_strings hosts;  /* The server's names, besides its addresses. */
    bool tls;
    /* Browsers send a cookie to every server on the machine, so it holds only this, which opens the
     * page's own files. */
    const char *pass;
} web_policy;

/** What a request says of itself. Each is NULL if it is absent. */
typedef struct {
    const char *host, *origin, *fetch_site; /* The headers Host, Origin and Sec-Fetch-Site. */
    const char *tokens[2];                  /* From the URL and a bearer header. */
    bool opens_page;                        /* A link from anywhere may lead there. */
    const char *pass; /* From the cookie, if it asks for one of the page's files. */
} web_visitor;

typedef enum { WEB_ADMITTED, WEB_FOREIGN_HOST, WEB_FOREIGN_SITE, WEB_NO_TOKEN } web_verdict;

web_verdict web_guard(const web_policy *policy, const web_visitor *visitor);

/** In a time that tells nothing of the token. `given` may be NULL. */
bool web_token_matches(const char *token, const char *given);

/** FV_ERR_ARGUMENT if a token of the user's own is short, or would need escaping. */
fv_status web_token_check(const char *token, fv_error *err);
