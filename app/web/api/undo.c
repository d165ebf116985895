/* Undoing, which must not take another client's lesson: see fovea/undo.h. */
#include "api/routes.h"

#include <fovea/session.h>
#include <fovea/undo.h>

fv_status web_last_change(web_exchange *exchange, fv_error *err) {
    fv_memory *memory;
    fv_change change;
    WEB_TRY(fv_job_open_memory(&exchange->job, FV_MEMORY_EXISTING, &memory, err));
    fv_status status = fv_memory_last_change(memory, &change, err);
    fv_memory_close(memory);
    if (status != FV_ERR_NOT_FOUND) WEB_TRY(status);
    web_answer(exchange, "change", status == FV_OK ? web_json_text(change.summary) : json_null());
    if (status == FV_OK) web_answer(exchange, "id", json_integer(change.id));
    return FV_OK;
}

fv_status web_undo(web_exchange *exchange, fv_error *err) {
    const double largest_id = 1e15;
    double id = 0;
    WEB_TRY(web_query_number(&exchange->query, "id", 1, largest_id, &id, err));
    return fv_job_undo_only(&exchange->job, (int64_t)id, err);
}
