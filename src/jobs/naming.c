#include "jobs/naming.h"

#include "jobs/reply.h"

#include <string.h>

fv_status fv_naming_add(fv_naming *naming, const char *object, fv_error *err) {
    if (!naming->ask) return FV_OK;
    if (!naming->waiting) naming->waiting = json_array();
    if (json_array_append_new(naming->waiting, json_string(object)) != 0)
        return fv_out_of_memory(err);
    return FV_OK;
}

/* To give a name that is taken is to say that this is that object. */
static fv_status give_name(const fv_naming *naming, const char *object, const char *name,
                           fv_error *err) {
    FV_TRY(fv_name_check(name, err));
    fv_status status = fv_memory_rename(naming->memory, object, name, err);
    bool merged = status == FV_ERR_EXISTS;
    FV_TRY(merged ? fv_memory_merge(naming->memory, object, name, err) : status);
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "event", json_string("named"));
    fv_reply_set(&reply, "object", fv_json_text(name));
    fv_reply_set(&reply, "from", fv_json_text(object));
    fv_reply_set(&reply, "merged", json_boolean(merged));
    fv_reply_say(&reply, "%s is now %s%s", object, merged ? "part of " : "", name);
    return fv_reply_send(naming->job, &reply, err);
}

fv_status fv_naming_collect(fv_naming *naming, bool wait, fv_error *err) {
    while (json_array_size(naming->waiting)) {
        const char *object = json_string_value(json_array_get(naming->waiting, 0));
        const char *name = naming->ask(naming->job->user, object, wait);
        if (!name) break;
        fv_error cause;
        bool changes = *name && strcmp(name, object) != 0;
        fv_status status = changes ? give_name(naming, object, name, &cause) : FV_OK;
        if (status == FV_ERR_MEMORY) return fv_out_of_memory(err);
        if (status != FV_OK) fv_job_message(naming->job, FV_WARNING, "%s", cause.message);
        /* After a name that is not allowed, the question stands. */
        if (status != FV_ERR_ARGUMENT) json_array_remove(naming->waiting, 0);
    }
    return FV_OK;
}

void fv_naming_free(fv_naming *naming) {
    json_decref(naming->waiting);
}
