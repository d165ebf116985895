#include "plain/address.h"

#include "plain/failure.h"

#include <arpa/inet.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_"

static bool read_port(const char *text, int *port) {
    size_t digits = strspn(text, DIGITS);
    if (digits == 0 || digits > strlen("65535") || text[digits]) return false;
    *port = (int)strtol(text, NULL, 10);
    return *port <= UINT16_MAX;
}

bool web_authority_parse(const char *text, web_authority *authority) {
    *authority = (web_authority){.port = -1};
    bool bracketed = *text == '[';
    text += bracketed;
    size_t length = strspn(text, bracketed ? DIGITS "abcdefABCDEF:." : NAME_CHARACTERS);
    if (length >= WEB_HOST_BYTES) return false;
    memcpy(authority->host, text, length);
    text += length;
    if (bracketed && (*text++ != ']' || !strchr(authority->host, ':'))) return false;
    return !*text || (*text == ':' && read_port(text + 1, &authority->port));
}

bool web_address_of(const web_authority *authority, web_address *address) {
    const char *host = strcasecmp(authority->host, "localhost") ? authority->host : "127.0.0.1";
    in_port_t port = htons((uint16_t)(authority->port < 0 ? WEB_USUAL_PORT : authority->port));
    *address = (web_address){.v4 = {.sin_family = AF_INET, .sin_port = port}};
    if (inet_pton(AF_INET, host, &address->v4.sin_addr) == 1) return true;
    *address = (web_address){.v6 = {.sin6_family = AF_INET6, .sin6_port = port}};
    return inet_pton(AF_INET6, host, &address->v6.sin6_addr) == 1;
}

fv_status web_address_parse(const char *text, web_address *address, fv_error *err) {
    web_authority authority = {.port = -1};
    bool sound = !text || read_port(text, &authority.port) || web_authority_parse(text, &authority);
    if (!*authority.host) strcpy(authority.host, "localhost");
    if (sound && web_address_of(&authority, address)) return FV_OK;
    return web_fail(err, FV_ERR_ARGUMENT,
                    "--listen takes ADDRESS:PORT, such as 0.0.0.0:%d or [::1]:%d, not \"%.200s\"",
                    WEB_USUAL_PORT, WEB_USUAL_PORT, text ? text : "");
}

bool web_address_is_loopback(const web_address *address) {
    if (address->any.sa_family == AF_INET6) return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

bool web_address_is_any(const web_address *address) {
    if (address->any.sa_family == AF_INET6) return IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
    return address->v4.sin_addr.s_addr == INADDR_ANY;
}
