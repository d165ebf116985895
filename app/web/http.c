#include "http.h"

#include "api/routes.h"
#include "plain/address.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_CONNECTIONS = 512,
    MOST_FROM_ONE_ADDRESS = 256,
    IDLE_SECONDS = 120,
    HEADER_BYTES = 256 << 10, /* Also the buffer that a body passes through. */
    COOKIE_BYTES = 256,
};

/* All bodies together may take this much RAM, on top of one that is at the limit. */
static const size_t SHARED_UPLOAD_BYTES = (size_t)1 << 30;

/* Only the page itself runs scripts, and those cannot turn text into markup. */
#define PAGE_POLICY                                                                                \
    "default-src 'self'; img-src 'self' blob:; media-src blob:; base-uri 'none'; "                 \
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
#define INERT_POLICY                                                                               \
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; "       \
    "sandbox"

typedef struct {
    web_exchange exchange;
    struct MHD_Connection *connection;
    web_route route;
    size_t capacity, received;
    fv_status status;
    fv_error err;
} request;

static const char *header(const request *in, const char *name) {
    return MHD_lookup_connection_value(in->connection, MHD_HEADER_KIND, name);
}

static const char *token_in_url(const request *in) {
    return MHD_lookup_connection_value(in->connection, MHD_GET_ARGUMENT_KIND, "token");
}

/* Browsers share cookies between a machine's ports, so the name tells servers apart. */
static int name_cookie(const request *in, char cookie[COOKIE_BYTES]) {
    const char *host = header(in, MHD_HTTP_HEADER_HOST);
    web_authority authority = {0};
    if (host) web_authority_parse(host, &authority);
    return snprintf(cookie, COOKIE_BYTES, "fovea%d", authority.port);
}

static fv_status refuse(request *in, unsigned code, const char *why) {
    in->exchange.code = code;
    return web_fail(&in->err, FV_ERR_ARGUMENT, "%s", why);
}

static fv_status admit(request *in, const char *path, const char *method) {
    static const char bearer[] = "Bearer ", api[] = "/api/";
    const char *authorization = header(in, MHD_HTTP_HEADER_AUTHORIZATION);
    bool bears = authorization && strncasecmp(authorization, bearer, strlen(bearer)) == 0;
    char cookie[COOKIE_BYTES];
    name_cookie(in, cookie);
    web_visitor visitor = {
        .host = header(in, MHD_HTTP_HEADER_HOST),
        .origin = header(in, "Origin"),
        .fetch_site = header(in, "Sec-Fetch-Site"),
        .tokens = {token_in_url(in), bears ? authorization + strlen(bearer) : NULL},
        .pass = strncmp(path, api, strlen(api)) == 0
                    ? NULL
                    : MHD_lookup_connection_value(in->connection, MHD_COOKIE_KIND, cookie),
        .opens_page = strcmp(method, MHD_HTTP_METHOD_GET) == 0 && strcmp(path, "/") == 0};
    switch (web_guard(&in->exchange.server->policy, &visitor)) {
    case WEB_FOREIGN_HOST:
        return refuse(in, MHD_HTTP_FORBIDDEN,
                      "this server does not go by that name; use the URL that it printed, or "
                      "start it with --host NAME");
    case WEB_FOREIGN_SITE:
        return refuse(in, MHD_HTTP_FORBIDDEN, "another site may not use this server");
    case WEB_NO_TOKEN:
        return refuse(
            in, MHD_HTTP_UNAUTHORIZED,
            "the token is missing or wrong; open the whole URL that `fovea serve` printed");
    default:
        return FV_OK;
    }
}

static enum MHD_Result add_parameter(void *context, enum MHD_ValueKind kind, const char *key,
                                     size_t key_size, const char *value, size_t value_size) {
    (void)kind;
    request *in = context;
    if (key_size == 0 || strcmp(key, "token") == 0) return MHD_YES;
    in->status =
        web_query_add(&in->exchange.query, in->route.parameters, key, value, value_size, &in->err);
    return in->status == FV_OK ? MHD_YES : MHD_NO;
}

static fv_status check_size(request *in, size_t size) {
    size_t limit = in->exchange.server->options->upload_limit;
    if (size <= limit) return FV_OK;
    return web_fail(&in->err, FV_ERR_LIMIT,
                    "a request may hold %.9g MB; send less, or start the server with --max-upload",
                    (double)limit / 1e6);
}

/* All that can be judged before the body comes. */
static fv_status begin(request *in, const char *path, const char *method) {
    WEB_TRY(admit(in, path, method));
    if (strcmp(method, MHD_HTTP_METHOD_HEAD) == 0) method = MHD_HTTP_METHOD_GET;
    WEB_TRY(web_route_find(&in->exchange, method, path, &in->route, &in->err));
    if (in->route.parameters)
        MHD_get_connection_values_n(in->connection, MHD_GET_ARGUMENT_KIND, add_parameter, in);
    WEB_TRY(in->status);
    in->exchange.body_type = header(in, MHD_HTTP_HEADER_CONTENT_TYPE);
    const char *length = header(in, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return check_size(in, length ? strtoull(length, NULL, 10) : 0);
}

static fv_status receive(request *in, const char *data, size_t size) {
    web_exchange *exchange = &in->exchange;
    web_server *server = exchange->server;
    size_t needed = exchange->body_size + size;
    WEB_TRY(check_size(in, needed));
    if (!in->route.takes_files && in->route.parameters && *in->route.parameters)
        return web_fail(&in->err, FV_ERR_ARGUMENT, "parameters go in the URL, not in the body");
    if (server->uploading + size > server->options->upload_limit + SHARED_UPLOAD_BYTES)
        return web_fail(&in->err, FV_ERR_MEMORY, "too much is being uploaded at once; try again");
    if (needed > in->capacity) {
        char *grown = realloc(exchange->body, 2 * needed);
        if (!grown) return web_out_of_memory(&in->err);
        exchange->body = grown;
        in->capacity = 2 * needed;
    }
    memcpy(exchange->body + exchange->body_size, data, size);
    exchange->body_size = needed;
    server->uploading += size;
    return FV_OK;
}

static bool add_headers(const request *in, struct MHD_Response *response) {
    const web_exchange *exchange = &in->exchange;
    const web_policy *policy = &exchange->server->policy;
    char cookie[COOKIE_BYTES] = "";
    if (exchange->is_page && policy->token && web_token_matches(policy->token, token_in_url(in))) {
        int length = name_cookie(in, cookie);
        snprintf(cookie + length, sizeof cookie - (size_t)length,
                 "=%s; Path=/; HttpOnly; SameSite=Lax%s", policy->pass,
                 policy->tls ? "; Secure" : "");
    }
    const char *const headers[][2] = {
        {"Content-Type", exchange->type},
        {"Content-Security-Policy", exchange->is_page ? PAGE_POLICY : INERT_POLICY},
        {"Cache-Control", "no-store"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
        {"WWW-Authenticate", exchange->code == MHD_HTTP_UNAUTHORIZED ? "Bearer" : ""},
        {"Allow", in->route.allowed},
        {"Set-Cookie", cookie},
    };
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
        if (*headers[i][1] && !MHD_add_response_header(response, headers[i][0], headers[i][1]))
            return false;
    return true;
}

static enum MHD_Result respond(request *in) {
    web_exchange *exchange = &in->exchange;
    if (in->status == FV_OK) in->status = in->route.handle(exchange, &in->err);
    /* A job that was cut short has returned as if it were done. */
    if (exchange->server->stopping) return MHD_NO;
    web_exchange_finish(exchange, in->status, &in->err);
    struct MHD_Response *response =
        MHD_create_response_from_buffer(exchange->size, exchange->content, MHD_RESPMEM_MUST_FREE);
    if (!response) return MHD_NO;
    exchange->content = NULL;
    enum MHD_Result result = add_headers(in, response)
                                 ? MHD_queue_response(in->connection, exchange->code, response)
                                 : MHD_NO;
    MHD_destroy_response(response);
    return result;
}

/* Called for the headers, for each piece of the body, and once more at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *data, size_t *size, void **state) {
    (void)version;
    web_server *server = context;
    request *in = *state;
    if (!in) {
        in = *state = calloc(1, sizeof *in);
        if (!in) return MHD_NO;
        in->connection = connection;
        web_exchange_begin(&in->exchange, server);
        in->status = begin(in, path, method);
        return in->status == FV_OK ? MHD_YES : respond(in);
    }
    if (*size == 0) return respond(in);
    if (in->status == FV_OK) in->status = receive(in, data, *size);
    in->received += *size;
    *size = 0;
    /* No answer can be sent in the middle of a body, so one without an end is cut off. */
    return in->received / 2 <= server->options->upload_limit ? MHD_YES : MHD_NO;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why) {
    (void)connection, (void)why;
    request *in = *state;
    if (!in) return;
    ((web_server *)context)->uploading -= in->exchange.body_size;
    web_exchange_free(&in->exchange);
    free(in);
    *state = NULL;
}

fv_status web_http_start(web_server *server, int listener, const web_identity *identity,
                         struct MHD_Daemon **daemon, fv_error *err) {
    bool tls = identity->key;
    const struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS, NULL},
        {MHD_OPTION_PER_IP_CONNECTION_LIMIT, MOST_FROM_ONE_ADDRESS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEADER_BYTES, NULL},
        {tls ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, identity->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, identity->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL}};
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC |
                     (tls ? MHD_USE_TLS : 0);
    *daemon =
        MHD_start_daemon(flags, 0, NULL, NULL, on_request, server, MHD_OPTION_NOTIFY_COMPLETED,
                         on_completed, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    return *daemon ? FV_OK : web_fail(err, FV_ERR_IO, "libmicrohttpd could not start");
}

void web_http_stop(struct MHD_Daemon *daemon) {
    MHD_stop_daemon(daemon);
}
