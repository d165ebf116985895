/* Finding in live video, one frame a request. */
#include "api/routes.h"

#include <fovea/session.h>

static void destroy(void *finder) {
    fv_finder_destroy(finder);
}

fv_status web_create_finder(web_exchange *exchange, fv_error *err) {
    static const fv_find_request trusted = {.all = false}, untrusted_too = {.all = true};
    bool all;
    fv_finder *finder;
    int64_t id;
    WEB_TRY(web_query_flag(&exchange->query, "all", &all, err));
    WEB_TRY(fv_finder_create(all ? &untrusted_too : &trusted, &finder, err));
    WEB_TRY(web_handles_add(exchange->server->handles, finder, destroy, &id, err));
    web_answer(exchange, "finder", json_integer(id));
    return FV_OK;
}

fv_status web_step_finder(web_exchange *exchange, fv_error *err) {
    WEB_SCOPED(web_handle_release) web_handle *handle = NULL;
    WEB_SCOPED(fv_photo_free) fv_photo frame = {0};
    WEB_TRY(web_take_handle(exchange, destroy, &handle, err));
    WEB_TRY(web_take_frame(exchange, &frame, &(double){0}, err));
    return fv_finder_step(web_handle_thing(handle), &exchange->job, "live", &frame.picture, err);
}

fv_status web_delete_finder(web_exchange *exchange, fv_error *err) {
    return web_drop_handle(exchange, destroy, err);
}
