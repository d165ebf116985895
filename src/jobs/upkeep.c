/* The verbs that look after the memory: list, rename, merge, forget and undo. */
#include "jobs/job_memory.h"
#include "jobs/reply.h"
#include "memory/batch.h"

#include <fovea/undo.h>
#include <fovea/views.h>

fv_status fv_job_list(const fv_job *job, fv_error *err) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_SCOPED(fv_objects_free) fv_objects objects = {0};
    FV_TRY(fv_job_open_memory(job, FV_MEMORY_EXISTING, &memory, err));
    FV_TRY(fv_memory_list(memory, &objects, err));
    if (objects.count == 0)
        fv_job_message(job, FV_NOTE, "the memory is empty; teach an object with `fovea learn`");
    for (size_t i = 0; i < objects.count; i++) {
        FV_SCOPED(fv_reply_free) fv_reply reply = {0};
        fv_reply_object(&reply, objects.items[i].name, objects.items[i].views);
        FV_TRY(fv_reply_send(job, &reply, err));
    }
    return FV_OK;
}

static fv_status move_object(const fv_job *job, const char *name, const char *to,
                             fv_status (*move)(fv_memory *, const char *, const char *, fv_error *),
                             fv_error *err) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    size_t views;
    FV_TRY(fv_job_open_memory_to_change(job, FV_MEMORY_EXISTING, &memory, err));
    FV_TRY(move(memory, name, to, err));
    FV_TRY(fv_memory_count_views(memory, to, &views, err));
    fv_reply_say(&reply, "%s is now ", name);
    fv_reply_object(&reply, to, views);
    fv_reply_set(&reply, "from", fv_json_text(name));
    return fv_reply_send(job, &reply, err);
}

fv_status fv_job_rename(const fv_job *job, const char *name, const char *new_name, fv_error *err) {
    return move_object(job, name, new_name, fv_memory_rename, err);
}

fv_status fv_job_merge(const fv_job *job, const char *name, const char *into, fv_error *err) {
    return move_object(job, name, into, fv_memory_merge, err);
}

static fv_status report_forgotten(const fv_job *job, const char *name, bool purged, fv_error *err) {
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "object", fv_json_text(name));
    fv_reply_set(&reply, "views", fv_json_count(0));
    fv_reply_set(&reply, "purged", json_boolean(purged));
    fv_reply_say(&reply, "%s: %s", name,
                 purged ? "erased for good" : "forgotten; `fovea undo` brings it back");
    return fv_reply_send(job, &reply, err);
}

fv_status fv_job_forget(const fv_job *job, fv_strings names, bool purge, fv_error *err) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_TRY(fv_job_open_memory_to_change(job, FV_MEMORY_EXISTING, &memory, err));
    if (purge) {
        size_t purged;
        fv_status status = fv_memory_purge_all(memory, names.items, names.count, &purged, err);
        for (size_t i = 0; i < purged; i++)
            FV_TRY(report_forgotten(job, names.items[i], true, err));
        return status;
    }
    if (names.count > 1) fv_memory_begin_group(memory, "forget several objects");
    for (size_t i = 0; i < names.count; i++) {
        FV_TRY(fv_memory_forget(memory, names.items[i], err));
        FV_TRY(report_forgotten(job, names.items[i], false, err));
    }
    return FV_OK;
}

fv_status fv_job_forget_view(const fv_job *job, const char *name, int64_t id, fv_error *err) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    size_t views;
    FV_TRY(fv_job_open_memory_to_change(job, FV_MEMORY_EXISTING, &memory, err));
    FV_TRY(fv_memory_forget_view(memory, name, id, err));
    fv_status counted = fv_memory_count_views(memory, name, &views, err);
    if (counted != FV_ERR_NOT_FOUND) FV_TRY(counted);
    fv_reply_object(&reply, name, views);
    return fv_reply_send(job, &reply, err);
}

fv_status fv_job_undo(const fv_job *job, fv_error *err) {
    return fv_job_undo_only(job, 0, err);
}

fv_status fv_job_undo_only(const fv_job *job, int64_t id, fv_error *err) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_change undone;
    FV_TRY(fv_job_open_memory_to_change(job, FV_MEMORY_EXISTING, &memory, err));
    FV_TRY(fv_memory_undo_only(memory, id, &undone, err));
    fv_reply_set(&reply, "undone", fv_json_text(undone.summary));
    fv_reply_say(&reply, "undone: %s", undone.summary);
    return fv_reply_send(job, &reply, err);
}
