#include "plain/guard.h"

#include "plain/address.h"
#include "plain/failure.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { SHORTEST_TOKEN = 16, LONGEST_TOKEN = 128 };

/* Another site can point a name of its own at this machine (DNS rebinding), but not an address.
 * The port is free, since tunnels change it. */
static bool is_own_host(const web_policy *policy, const char *host) {
    web_authority authority;
    web_address address;
    if (!host || !web_authority_parse(host, &authority)) return false;
    if (web_address_of(&authority, &address))
        return policy->token || web_address_is_loopback(&address);
    for (size_t i = 0; i < policy->hosts.count; i++)
        if (strcasecmp(policy->hosts.items[i], authority.host) == 0) return true;
    return false;
}

static bool is_origin(const char *origin, const char *scheme, const char *host) {
    return strncmp(origin, scheme, strlen(scheme)) == 0 &&
           strcasecmp(origin + strlen(scheme), host) == 0;
}

/* Without TLS of its own, the server may still be behind a proxy that adds it. */
static bool is_own_site(const web_policy *policy, const web_visitor *visitor) {
    const char *origin = visitor->origin, *site = visitor->fetch_site;
    if (origin && !is_origin(origin, "https://", visitor->host) &&
        (policy->tls || !is_origin(origin, "http://", visitor->host)))
        return false;
    return !site || visitor->opens_page || strcmp(site, "same-origin") == 0 ||
           strcmp(site, "none") == 0;
}

bool web_token_matches(const char *token, const char *given) {
    if (!given || strlen(given) != strlen(token)) return false;
    volatile int differences = 0;
    for (size_t i = 0; token[i]; i++) differences |= token[i] ^ given[i];
    return differences == 0;
}

web_verdict web_guard(const web_policy *policy, const web_visitor *visitor) {
    if (!is_own_host(policy, visitor->host)) return WEB_FOREIGN_HOST;
    if (!is_own_site(policy, visitor)) return WEB_FOREIGN_SITE;
    if (!policy->token) return WEB_ADMITTED;
    for (size_t i = 0; i < sizeof visitor->tokens / sizeof *visitor->tokens; i++)
        if (web_token_matches(policy->token, visitor->tokens[i])) return WEB_ADMITTED;
    return policy->pass && web_token_matches(policy->pass, visitor->pass) ? WEB_ADMITTED
                                                                          : WEB_NO_TOKEN;
}

fv_status web_token_check(const char *token, fv_error *err) {
    size_t length = 0;
    while (isalnum((unsigned char)token[length]) || token[length] == '-' || token[length] == '_')
        length++;
    if (!token[length] && length >= SHORTEST_TOKEN && length <= LONGEST_TOKEN) return FV_OK;
    return web_fail(err, FV_ERR_ARGUMENT,
                    "$FOVEA_TOKEN must be %d to %d letters, digits, hyphens and underscores",
                    SHORTEST_TOKEN, LONGEST_TOKEN);
}
