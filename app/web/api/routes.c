#include "api/routes.h"

#include "page.h"

#include <microhttpd.h>
#include <string.h>

#define WEB_ROW(method, path, parameters, name) {#method, path, parameters, web_##name},

static const struct {
    const char *method, *path, *parameters;
    web_handler handle;
} routes[] = {WEB_ROUTES(WEB_ROW)};

static fv_status send_file(web_exchange *exchange, fv_error *err) {
    const web_file *file = &web_page[exchange->ids[0]];
    exchange->is_page = true;
    return web_answer_bytes(exchange, file->type, file->text, strlen(file->text), err);
}

static bool accepts(web_route *route, const char *accepted, const char *method) {
    bool same = strcmp(accepted, method) == 0;
    size_t length = same ? 0 : strlen(route->allowed);
    snprintf(route->allowed + length, sizeof route->allowed - length, "%s%s", length ? ", " : "",
             same ? "" : accepted);
    return same;
}

static bool takes_files(web_handler handle) {
    return handle == web_learn || handle == web_recognize || handle == web_find ||
           handle == web_add_to_draft || handle == web_watch_draft || handle == web_step_finder;
}

fv_status web_route_find(web_exchange *exchange, const char *method, const char *path,
                         web_route *route, fv_error *err) {
    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++) {
        if (!web_path_matches(routes[i].path, path, exchange->ids) ||
            !accepts(route, routes[i].method, method))
            continue;
        route->handle = routes[i].handle;
        route->takes_files = takes_files(route->handle);
        route->parameters = routes[i].parameters;
        return FV_OK;
    }
    if (strcmp(path, "/") == 0) path = "/index.html";
    for (const web_file *file = web_page; file->path; file++) {
        if (strcmp(file->path, path) != 0 || !accepts(route, MHD_HTTP_METHOD_GET, method)) continue;
        exchange->ids[0] = file - web_page;
        route->handle = send_file;
        return FV_OK;
    }
    if (!*route->allowed)
        return web_fail(err, FV_ERR_NOT_FOUND, "there is no such path; /openapi.json lists them");
    exchange->code = MHD_HTTP_METHOD_NOT_ALLOWED;
    return web_fail(err, FV_ERR_ARGUMENT, "this path takes %s", route->allowed);
}

fv_status web_choose_memory(web_exchange *exchange, bool *flat, fv_error *err) {
    WEB_TRY(web_query_flag(&exchange->query, "flat", flat, err));
    return *flat ? web_flat_enter(exchange->server->flat, &exchange->job, err) : FV_OK;
}

fv_status web_take_handle(web_exchange *exchange, web_destructor kind, web_handle **handle,
                          fv_error *err) {
    *handle = web_handle_take(exchange->server->handles, exchange->ids[0], kind);
    if (*handle) return FV_OK;
    exchange->code = MHD_HTTP_GONE;
    return web_fail(err, FV_ERR_NOT_FOUND,
                    "that was deleted, left idle too long, or made before the server last "
                    "started; begin again");
}

fv_status web_drop_handle(web_exchange *exchange, web_destructor kind, fv_error *err) {
    WEB_SCOPED(web_handle_release) web_handle *handle = NULL;
    WEB_TRY(web_take_handle(exchange, kind, &handle, err));
    web_handle_drop(handle);
    return FV_OK;
}
