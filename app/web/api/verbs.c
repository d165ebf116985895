/* The command's verbs. Each answers with the lines that --json prints, as "results". */
#include "api/routes.h"

fv_status web_learn(web_exchange *exchange, fv_error *err) {
    const char *name;
    fv_box box;
    WEB_TRY(web_query_required(&exchange->query, "object", &name, err));
    WEB_TRY(web_query_box(&exchange->query, &box, err));
    WEB_TRY(web_take_files(exchange, err));
    return fv_job_learn(&exchange->job, name, exchange->upload.names, box, err);
}

fv_status web_recognize(web_exchange *exchange, fv_error *err) {
    WEB_TRY(web_take_files(exchange, err));
    return fv_job_recognize(&exchange->job, exchange->upload.names, err);
}

fv_status web_find(web_exchange *exchange, fv_error *err) {
    const char *only[WEB_MAX_PARAMETERS];
    WEB_TRY(web_take_files(exchange, err));
    fv_find_request request = {.inputs = exchange->upload.names,
                               .only = web_query_all(&exchange->query, "only", only)};
    WEB_TRY(web_query_flag(&exchange->query, "all", &request.all, err));
    return fv_job_find(&exchange->job, &request, err);
}

fv_status web_list(web_exchange *exchange, fv_error *err) {
    WEB_TRY(web_choose_memory(exchange, &(bool){false}, err));
    web_answer(exchange, "results", json_array());
    return fv_job_list(&exchange->job, err);
}

static fv_status move_object(web_exchange *exchange, const char *key,
                             fv_status (*move)(const fv_job *, const char *, const char *,
                                               fv_error *),
                             fv_error *err) {
    const char *name, *other;
    WEB_TRY(web_query_required(&exchange->query, "object", &name, err));
    WEB_TRY(web_query_required(&exchange->query, key, &other, err));
    return move(&exchange->job, name, other, err);
}

fv_status web_rename(web_exchange *exchange, fv_error *err) {
    return move_object(exchange, "to", fv_job_rename, err);
}

fv_status web_merge(web_exchange *exchange, fv_error *err) {
    return move_object(exchange, "into", fv_job_merge, err);
}

fv_status web_forget(web_exchange *exchange, fv_error *err) {
    const char *names[WEB_MAX_PARAMETERS];
    bool purge;
    WEB_TRY(web_query_required(&exchange->query, "object", names, err));
    WEB_TRY(web_query_flag(&exchange->query, "purge", &purge, err));
    return fv_job_forget(&exchange->job, web_query_all(&exchange->query, "object", names), purge,
                         err);
}
