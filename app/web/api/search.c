/* Starting, watching and stopping the search. A request chooses between the robot of the command
 * line and the generated flat's, and can name no other. */
#include "api/routes.h"

#include <fovea/session.h>

#include <gnutls/gnutls.h>
#include <string.h>

static const double LEAST_SECONDS = 0.1, MOST_SECONDS = 86400, MOST_EVENTS = 1e9;

fv_status web_furnish_flat(web_exchange *exchange, fv_error *err) {
    WEB_TRY(web_flat_furnish(exchange->server->flat, &exchange->job, err));
    WEB_TRY(web_flat_enter(exchange->server->flat, &exchange->job, err));
    return fv_job_list(&exchange->job, err);
}

static fv_status choose_robot(web_exchange *exchange, fv_search_request *request, fv_error *err) {
    const web_server *server = exchange->server;
    bool flat;
    WEB_TRY(web_choose_memory(exchange, &flat, err));
    *request =
        flat ? (fv_search_request){.robot = web_flat_robot(server->flat)} : server->options->search;
    if (request->robot) return FV_OK;
    return web_fail(err, FV_ERR_NOT_FOUND,
                    "the server has no robot; start it with --robot, or search the generated flat");
}

/* The job would refuse them too, but only after this request has been answered. */
static fv_status check_names(const fv_job *job, fv_strings names, fv_error *err) {
    fv_memory *memory;
    fv_status status = fv_job_open_memory(job, FV_MEMORY_EXISTING, &memory, err);
    for (size_t i = 0, views; i < names.count && status == FV_OK; i++)
        status = fv_memory_count_views(memory, names.items[i], &views, err);
    fv_memory_close(memory);
    return status;
}

fv_status web_start_search(web_exchange *exchange, fv_error *err) {
    const web_query *query = &exchange->query;
    const char *names[WEB_MAX_PARAMETERS];
    fv_search_request request;
    WEB_TRY(choose_robot(exchange, &request, err));
    request.names = web_query_all(query, "object", names);
    WEB_TRY(web_query_flag(query, "return_home", &request.return_home, err));
    WEB_TRY(web_query_flag(query, "approach", &request.approach, err));
    WEB_TRY(web_query_flag(query, "collect", &request.collect, err));
    WEB_TRY(web_query_number(query, "time_limit", LEAST_SECONDS, MOST_SECONDS, &request.time_limit,
                             err));
    WEB_TRY(fv_search_request_check(&request, err));
    WEB_TRY(check_names(&exchange->job, request.names, err));
    WEB_TRY(web_searcher_start(exchange->server->searcher, &exchange->job, &request, err));
    return web_show_search(exchange, err);
}

fv_status web_stop_search(web_exchange *exchange, fv_error *err) {
    web_searcher_stop(exchange->server->searcher);
    return web_show_search(exchange, err);
}

/* The search's thread goes on changing its values, so the answer gets copies. */
static json_t *copy_from(const json_t *array, size_t first) {
    json_t *copy = json_array();
    for (size_t i = first; i < json_array_size(array); i++)
        json_array_append_new(copy, json_deep_copy(json_array_get(array, i)));
    return copy;
}

static const char *state_of(const web_search *search) {
    if (search->running) return search->stopping ? "stopping" : "running";
    return search->number ? "over" : "none";
}

fv_status web_show_search(web_exchange *exchange, fv_error *err) {
    const web_server *server = exchange->server;
    double since = 0;
    WEB_TRY(web_query_number(&exchange->query, "since", 0, MOST_EVENTS, &since, err));
    const web_search *search = web_searcher_borrow(server->searcher);
    const char *failure = search->failure.message;
    const json_t *summary = search->glance.summary;
    web_answer(exchange, "search", json_integer(search->number));
    web_answer(exchange, "state", json_string(state_of(search)));
    web_answer(exchange, "flat", json_boolean(search->robot == web_flat_robot(server->flat)));
    web_answer(exchange, "objects", copy_from(search->names, 0));
    web_answer(exchange, "view", summary ? json_deep_copy(summary) : json_null());
    web_answer(exchange, "results", copy_from(search->events, (size_t)since));
    web_answer(exchange, "warnings", copy_from(search->warnings, 0));
    web_answer(exchange, "failure", *failure ? web_json_text(failure) : json_null());
    web_searcher_give_back(server->searcher);
    return FV_OK;
}

static fv_status answer_if_any(web_exchange *exchange, const char *type, const void *data,
                               size_t size, fv_error *err) {
    if (data) return web_answer_bytes(exchange, type, data, size, err);
    return web_fail(err, FV_ERR_NOT_FOUND, "the search has no such picture yet");
}

fv_status web_search_map(web_exchange *exchange, fv_error *err) {
    const web_glance *glance = &web_searcher_borrow(exchange->server->searcher)->glance;
    fv_status status = answer_if_any(exchange, "image/svg+xml", glance->map, glance->map_size, err);
    web_searcher_give_back(exchange->server->searcher);
    return status;
}

fv_status web_search_photo(web_exchange *exchange, fv_error *err) {
    const web_glance *glance = &web_searcher_borrow(exchange->server->searcher)->glance;
    size_t place = (size_t)exchange->ids[0], places = sizeof glance->photos / sizeof(web_photo);
    fv_jpeg jpeg = place < places ? glance->photos[place].jpeg : (fv_jpeg){0};
    fv_status status = answer_if_any(exchange, "image/jpeg", jpeg.data, jpeg.size, err);
    web_searcher_give_back(exchange->server->searcher);
    return status;
}

fv_status web_search_report(web_exchange *exchange, fv_error *err) {
    char path[PATH_MAX + sizeof "/report.html"];
    const web_search *search = web_searcher_borrow(exchange->server->searcher);
    bool over = *search->folder && !search->running;
    snprintf(path, sizeof path, "%s/report.html", search->folder);
    web_searcher_give_back(exchange->server->searcher);
    gnutls_datum_t file;
    if (!over || gnutls_load_file(path, &file) < 0)
        return web_fail(err, FV_ERR_NOT_FOUND, "there is no report until a search has ended");
    fv_status status =
        web_answer_bytes(exchange, "text/html; charset=utf-8", file.data, file.size, err);
    gnutls_free(file.data);
    return status;
}
