/* A taught object's views. */
#include "api/routes.h"

#include <fovea/session.h>
#include <fovea/views.h>

typedef struct {
    const char *name;
    fv_memory *memory;
    fv_view_ids ids;
} object;

static void close_object(object *opened) {
    fv_view_ids_free(&opened->ids);
    fv_memory_close(opened->memory);
}

static fv_status open_object(web_exchange *exchange, object *opened, fv_error *err) {
    WEB_TRY(web_query_required(&exchange->query, "object", &opened->name, err));
    WEB_TRY(web_choose_memory(exchange, &(bool){false}, err));
    WEB_TRY(fv_job_open_memory(&exchange->job, FV_MEMORY_EXISTING, &opened->memory, err));
    return fv_memory_list_views(opened->memory, opened->name, &opened->ids, err);
}

fv_status web_list_views(web_exchange *exchange, fv_error *err) {
    WEB_SCOPED(close_object) object opened = {0};
    WEB_TRY(open_object(exchange, &opened, err));
    json_t *ids = json_array();
    for (size_t i = 0; i < opened.ids.count; i++)
        exchange->incomplete |= json_array_append_new(ids, json_integer(opened.ids.items[i])) != 0;
    web_answer(exchange, "ids", ids);
    return FV_OK;
}

static fv_status draw(web_exchange *exchange, bool first, fv_error *err) {
    WEB_SCOPED(close_object) object opened = {0};
    WEB_SCOPED(fv_image_free) fv_image picture = {0};
    WEB_SCOPED(fv_image_free) fv_image mask = {0};
    WEB_TRY(open_object(exchange, &opened, err));
    int64_t id = first && opened.ids.count ? opened.ids.items[0] : exchange->ids[0];
    WEB_TRY(fv_memory_view_by_id(opened.memory, opened.name, id, &picture, &mask, err));
    return web_answer_view(exchange, &picture, &mask, err);
}

fv_status web_draw_view(web_exchange *exchange, fv_error *err) {
    return draw(exchange, false, err);
}

fv_status web_draw_cover(web_exchange *exchange, fv_error *err) {
    return draw(exchange, true, err);
}

fv_status web_forget_view(web_exchange *exchange, fv_error *err) {
    const char *name;
    WEB_TRY(web_query_required(&exchange->query, "object", &name, err));
    return fv_job_forget_view(&exchange->job, name, exchange->ids[0], err);
}
