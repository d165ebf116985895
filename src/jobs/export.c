#include "jobs/export.h"

#include "io/file.h"
#include "io/photo_format.h"
#include "jobs/job_memory.h"
#include "jobs/reply.h"
#include "memory/name.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define VIEW_PREFIX "view-"
#define VIEW_STEM VIEW_PREFIX "%016" PRIx64

/* Any failure but FV_ERR_MEMORY says that it is no untouched export. */
static fv_status read_exported_view(const char *path, fv_stored_view *stored) {
    if (strncmp(fv_path_name(path), VIEW_PREFIX, strlen(VIEW_PREFIX)) != 0) return FV_ERR_FORMAT;
    FV_OWNED char *mask = fv_format("%.*s" FV_MASK_ENDING, fv_path_stem_length(path), path);
    if (!mask) return FV_ERR_MEMORY;
    FV_TRY(fv_file_read(mask, FV_PHOTO_MAX_BYTES, &stored->mask, NULL));
    FV_TRY(fv_file_read(path, FV_PHOTO_MAX_BYTES, &stored->picture, NULL));
    fv_file_name expected;
    snprintf(expected.text, sizeof expected.text, VIEW_STEM ".jpg", fv_stored_view_digest(stored));
    if (strcmp(fv_path_name(path), expected.text) != 0) return FV_ERR_FORMAT;
    FV_SCOPED(fv_view_free) fv_view view = {0};
    return fv_view_decode(stored, &view, NULL);
}

fv_status fv_read_exported_views(const fv_showing *showing, fv_stored_views *views, fv_error *err) {
    *views = (fv_stored_views){fv_alloc_zero(showing->count, sizeof *views->items), 0};
    fv_status status = views->items ? FV_OK : FV_ERR_MEMORY;
    for (; status == FV_OK && views->count < showing->count; views->count++)
        status =
            read_exported_view(showing->frames[views->count].path, &views->items[views->count]);
    if (status != FV_OK) fv_stored_views_free(views);
    return status == FV_ERR_MEMORY ? fv_out_of_memory(err) : FV_OK;
}

void fv_stored_views_free(fv_stored_views *views) {
    for (size_t i = 0; i < views->count; i++) fv_stored_view_free(&views->items[i]);
    fv_free(views->items);
    *views = (fv_stored_views){0};
}

static fv_status write_view(fv_memory *memory, const fv_view_entry *entry, const char *folder,
                            fv_error *err) {
    FV_SCOPED(fv_stored_view_free) fv_stored_view stored = {0};
    FV_TRY(fv_memory_read_view(memory, entry->id, &stored, err));
    FV_OWNED char *picture = fv_format("%s/" VIEW_STEM ".jpg", folder, entry->digest);
    FV_OWNED char *mask = fv_format("%s/" VIEW_STEM FV_MASK_ENDING, folder, entry->digest);
    if (!picture || !mask) return fv_out_of_memory(err);
    FV_TRY(fv_file_write(mask, &stored.mask, err));
    return fv_file_write(picture, &stored.picture, err);
}

/* A damaged view does not stop the others from being rescued. */
static fv_status write_object(fv_memory *memory, const fv_catalogue *catalogue, size_t object,
                              const char *tree, fv_reply *reply, fv_error *err) {
    const char *name = catalogue->names[object];
    FV_OWNED char *folder = fv_path_join(tree, fv_name_to_file(name).text);
    if (!folder) return fv_out_of_memory(err);
    FV_TRY(fv_make_folders(folder, err));
    fv_status status = FV_OK;
    size_t views = 0;
    for (size_t v = 0; v < catalogue->view_count; v++) {
        if (catalogue->views[v].object != object) continue;
        fv_status written = write_view(memory, &catalogue->views[v], folder, err);
        if (written != FV_OK) status = written;
        views++;
    }
    if (status != FV_OK) fv_error_prefix(err, "a view of \"%s\" is left out", name);
    fv_reply_object(reply, name, views);
    fv_reply_set(reply, "folder", fv_json_text(folder));
    fv_reply_say(reply, " in %s", folder);
    return status;
}

fv_status fv_job_export(const fv_job *job, const char *folder, fv_error *err) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_SCOPED(fv_catalogue_free) fv_catalogue catalogue = {0};
    FV_TRY(fv_job_open_memory(job, FV_MEMORY_EXISTING, &memory, err));
    FV_TRY(fv_memory_begin_reading(memory, err));
    FV_TRY(fv_memory_catalogue(memory, &catalogue, err));
    FV_TRY(fv_make_empty_folder(folder, err));
    fv_tally tally = {0};
    for (size_t object = 0; object < catalogue.object_count; object++) {
        FV_SCOPED(fv_reply_free) fv_reply reply = {0};
        fv_error cause;
        fv_status status = write_object(memory, &catalogue, object, folder, &reply, &cause);
        fv_tally_send(job, &tally, &reply, status, &cause, catalogue.object_count);
    }
    fv_memory_end_reading(memory);
    return fv_tally_status(&tally, err);
}
