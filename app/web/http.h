/* HTTP, by libmicrohttpd, with a thread for each connection. */
#pragma once

#include "server.h"
#include "tls.h"

struct MHD_Daemon;

/** Takes over the listening socket. `identity` is all zeros without TLS. */
fv_status web_http_start(web_server *server, int listener, const web_identity *identity,
                         struct MHD_Daemon **daemon, fv_error *err);

/** Waits for the requests under way. */
void web_http_stop(struct MHD_Daemon *daemon);
