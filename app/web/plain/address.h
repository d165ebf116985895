/* Hosts and ports, as in a URL. */
#pragma once

#include <fovea/status.h>

#include <netinet/in.h>
#include <stdbool.h>

enum { WEB_HOST_BYTES = 256, WEB_USUAL_PORT = 8765 };

typedef struct {
    char host[WEB_HOST_BYTES]; /* Without the brackets of an IPv6 address. */
    int port;                  /* -1 if there is none. */
} web_authority;

/** Reads HOST, HOST:PORT or :PORT. */
bool web_authority_parse(const char *text, web_authority *authority);

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} web_address;

/** False unless the host is an IP address or "localhost". No name is ever looked up. */
bool web_address_of(const web_authority *authority, web_address *address);

/** Reads what --listen takes. What it leaves out, or all if it is NULL, is the default. */
fv_status web_address_parse(const char *text, web_address *address, fv_error *err);

bool web_address_is_loopback(const web_address *address);
/** Whether it stands for every address of the machine. */
bool web_address_is_any(const web_address *address);
