/* Every path of the API. page/openapi.json describes them, and tests hold the two together. */
#pragma once

#include "exchange.h"

// clang-format off
#define WEB_ROUTES(ROUTE) \
    ROUTE(GET, "/api/status", "", status) \
    ROUTE(POST, "/api/learn", "object box", learn) \
    ROUTE(POST, "/api/recognize", "", recognize) \
    ROUTE(POST, "/api/find", "only all", find) \
    ROUTE(GET, "/api/list", "flat", list) \
    ROUTE(POST, "/api/rename", "object to", rename) \
    ROUTE(POST, "/api/merge", "object into", merge) \
    ROUTE(POST, "/api/forget", "object purge", forget) \
    ROUTE(GET, "/api/change", "", last_change) \
    ROUTE(POST, "/api/undo", "id", undo) \
    ROUTE(GET, "/api/views", "object flat", list_views) \
    ROUTE(GET, "/api/views/{view}", "object flat side", draw_view) \
    ROUTE(DELETE, "/api/views/{view}", "object", forget_view) \
    ROUTE(GET, "/api/cover", "object flat side version", draw_cover) \
    ROUTE(POST, "/api/camera/frame", "", camera_frame) \
    ROUTE(POST, "/api/drafts", "", create_draft) \
    ROUTE(GET, "/api/drafts/{draft}", "", show_draft) \
    ROUTE(DELETE, "/api/drafts/{draft}", "", delete_draft) \
    ROUTE(POST, "/api/drafts/{draft}/files", "", add_to_draft) \
    ROUTE(POST, "/api/drafts/{draft}/frame", "camera time box", watch_draft) \
    ROUTE(POST, "/api/drafts/{draft}/pause", "", pause_draft) \
    ROUTE(POST, "/api/drafts/{draft}/teach", "object", teach_draft) \
    ROUTE(GET, "/api/drafts/{draft}/views/{view}", "side", draw_draft_view) \
    ROUTE(POST, "/api/drafts/{draft}/views/{view}", "box", correct_draft_view) \
    ROUTE(DELETE, "/api/drafts/{draft}/views/{view}", "", remove_draft_view) \
    ROUTE(POST, "/api/finders", "all", create_finder) \
    ROUTE(POST, "/api/finders/{finder}/frame", "camera", step_finder) \
    ROUTE(DELETE, "/api/finders/{finder}", "", delete_finder) \
    ROUTE(POST, "/api/flat", "", furnish_flat) \
    ROUTE(POST, "/api/search", "object flat time_limit return_home approach collect", start_search) \
    ROUTE(GET, "/api/search", "since", show_search) \
    ROUTE(POST, "/api/search/stop", "", stop_search) \
    ROUTE(GET, "/api/search/map", "version", search_map) \
    ROUTE(GET, "/api/search/photos/{photo}", "version", search_photo) \
    ROUTE(GET, "/api/search/report", "", search_report)
// clang-format on

#define WEB_DECLARE(method, path, parameters, name)                                                \
    fv_status web_##name(web_exchange *exchange, fv_error *err);
WEB_ROUTES(WEB_DECLARE)

typedef struct {
    web_handler handle;
    const char *parameters; /* With spaces between. NULL for the page, which ignores any. */
    bool takes_files;
    char allowed[32]; /* If only the method was wrong, the right ones. */
} web_route;

/** Also sets the exchange's `ids`, and its code if there is no such route. */
fv_status web_route_find(web_exchange *exchange, const char *method, const char *path,
                         web_route *route, fv_error *err);

/** Gives the job the generated flat's memory, if the parameter "flat" says so. */
fv_status web_choose_memory(web_exchange *exchange, bool *flat, fv_error *err);

/** The thing that the path's first number names. Release it with web_handle_release. */
fv_status web_take_handle(web_exchange *exchange, web_destructor kind, web_handle **handle,
                          fv_error *err);

/** Deletes that thing. */
fv_status web_drop_handle(web_exchange *exchange, web_destructor kind, fv_error *err);
