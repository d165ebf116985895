/* Lessons in the making: see fovea/draft.h. Each call that succeeds answers with the draft. */
#include "api/routes.h"

#include <fovea/draft.h>

typedef fv_status (*draft_action)(web_exchange *exchange, fv_draft *draft, fv_error *err);

static void destroy(void *draft) {
    fv_draft_destroy(draft);
}

static void describe(web_exchange *exchange, int64_t id, fv_draft_list list) {
    json_t *views = json_array();
    for (const fv_draft_view *view = list.items; view != list.items + list.count; view++)
        exchange->incomplete |=
            json_array_append_new(views,
                                  json_pack("{sI si si so}", "id", (json_int_t)view->id, "width",
                                            view->picture.width, "height", view->picture.height,
                                            "box", web_json_box(view->box))) != 0;
    web_answer(exchange, "draft", json_integer(id));
    web_answer(exchange, "views", views);
}

static fv_status act(web_exchange *exchange, draft_action action, fv_error *err) {
    WEB_SCOPED(web_handle_release) web_handle *handle = NULL;
    WEB_TRY(web_take_handle(exchange, destroy, &handle, err));
    fv_draft *draft = web_handle_thing(handle);
    if (action) WEB_TRY(action(exchange, draft, err));
    describe(exchange, exchange->ids[0], fv_draft_views(draft));
    return FV_OK;
}

fv_status web_create_draft(web_exchange *exchange, fv_error *err) {
    fv_draft *draft;
    WEB_TRY(fv_draft_create(&exchange->job, &draft, err));
    WEB_TRY(web_handles_add(exchange->server->handles, draft, destroy, exchange->ids, err));
    return act(exchange, NULL, err);
}

fv_status web_show_draft(web_exchange *exchange, fv_error *err) {
    return act(exchange, NULL, err);
}

fv_status web_delete_draft(web_exchange *exchange, fv_error *err) {
    return web_drop_handle(exchange, destroy, err);
}

static fv_status add(web_exchange *exchange, fv_draft *draft, fv_error *err) {
    WEB_TRY(web_take_files(exchange, err));
    return fv_draft_add(draft, &exchange->job, exchange->upload.names, err);
}

fv_status web_add_to_draft(web_exchange *exchange, fv_error *err) {
    return act(exchange, add, err);
}

static json_t *describe_showing(const fv_draft_glimpse *glimpse) {
    const fv_preview *preview = &glimpse->preview;
    return json_pack("{sb so so sI so}", "ended", glimpse->ended, "box",
                     glimpse->track.held ? web_json_box(glimpse->track.box) : json_null(), "mask",
                     preview->mask.pixels ? web_json_mask(&preview->mask) : json_null(), "views",
                     (json_int_t)preview->views, "progress", web_json_number(preview->progress));
}

static fv_status watch(web_exchange *exchange, fv_draft *draft, fv_error *err) {
    const double latest_time = 1e12;
    WEB_SCOPED(fv_photo_free) fv_photo photo = {0};
    fv_video_frame frame = {0};
    fv_box box;
    WEB_TRY(web_query_box(&exchange->query, &box, err));
    WEB_TRY(web_take_frame(exchange, &photo, &frame.time, err));
    WEB_TRY(web_query_number(&exchange->query, "time", 0, latest_time, &frame.time, err));
    frame.picture = photo.picture;
    fv_draft_glimpse glimpse;
    WEB_TRY(fv_draft_watch(draft, &frame, box, &glimpse, err));
    web_answer(exchange, "showing", describe_showing(&glimpse));
    fv_image_free(&glimpse.preview.mask);
    return FV_OK;
}

fv_status web_watch_draft(web_exchange *exchange, fv_error *err) {
    return act(exchange, watch, err);
}

static fv_status end_showing(web_exchange *exchange, fv_draft *draft, fv_error *err) {
    (void)exchange;
    return fv_draft_pause(draft, err);
}

fv_status web_pause_draft(web_exchange *exchange, fv_error *err) {
    return act(exchange, end_showing, err);
}

static fv_status teach(web_exchange *exchange, fv_draft *draft, fv_error *err) {
    const char *name;
    WEB_TRY(web_query_required(&exchange->query, "object", &name, err));
    return fv_draft_teach(draft, &exchange->job, name, err);
}

fv_status web_teach_draft(web_exchange *exchange, fv_error *err) {
    return act(exchange, teach, err);
}

static fv_status draw(web_exchange *exchange, fv_draft *draft, fv_error *err) {
    const fv_draft_view *view;
    WEB_TRY(fv_draft_find(draft, exchange->ids[1], &view, err));
    return web_answer_view(exchange, &view->picture, &view->mask, err);
}

fv_status web_draw_draft_view(web_exchange *exchange, fv_error *err) {
    return act(exchange, draw, err);
}

static fv_status correct(web_exchange *exchange, fv_draft *draft, fv_error *err) {
    fv_box box;
    WEB_TRY(web_query_box(&exchange->query, &box, err));
    return fv_draft_correct(draft, exchange->ids[1], box, err);
}

fv_status web_correct_draft_view(web_exchange *exchange, fv_error *err) {
    return act(exchange, correct, err);
}

static fv_status remove_view(web_exchange *exchange, fv_draft *draft, fv_error *err) {
    return fv_draft_remove(draft, exchange->ids[1], err);
}

fv_status web_remove_draft_view(web_exchange *exchange, fv_error *err) {
    return act(exchange, remove_view, err);
}
