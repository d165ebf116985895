#include "memory/views.h"

#include "codec/codec.h"
#include "memory/caches.h"
#include "memory/history.h"
#include "memory/name.h"
#include "memory/spelling.h"

#include <fovea/views.h>

#include <inttypes.h>
#include <xxhash.h>

enum { JPEG_QUALITY = 95 };

static fv_status check_view(const fv_view *view, fv_status failure, fv_error *err) {
    const fv_image *picture = &view->picture, *mask = &view->mask;
    if (picture->channels == 3 && mask->channels == 1 && picture->width == mask->width &&
        picture->height == mask->height && picture->width <= FV_VIEW_MAX_SIDE &&
        picture->height <= FV_VIEW_MAX_SIDE)
        return FV_OK;
    return fv_fail(err, failure,
                   "a view must be a colour picture of at most %d pixels a side, with a mask of "
                   "the same size",
                   FV_VIEW_MAX_SIDE);
}

fv_status fv_view_encode(const fv_view *view, fv_stored_view *stored, fv_error *err) {
    *stored = (fv_stored_view){0};
    FV_TRY(check_view(view, FV_ERR_ARGUMENT, err));
    FV_TRY(fv_jpeg_encode(&view->picture, JPEG_QUALITY, &stored->picture, err));
    fv_status status = fv_png_encode(&view->mask, &stored->mask, err);
    if (status != FV_OK) fv_stored_view_free(stored);
    return status;
}

fv_status fv_view_decode(const fv_stored_view *stored, fv_view *view, fv_error *err) {
    *view = (fv_view){0};
    FV_TRY(fv_jpeg_decode(&stored->picture, &view->picture, err));
    fv_status status = fv_png_decode(&stored->mask, &view->mask, err);
    if (status == FV_OK) status = check_view(view, FV_ERR_FORMAT, err);
    if (status != FV_OK) fv_view_free(view);
    return status;
}

void fv_view_free(fv_view *view) {
    fv_image_free(&view->picture);
    fv_image_free(&view->mask);
}

void fv_stored_view_free(fv_stored_view *stored) {
    fv_bytes_free(&stored->picture);
    fv_bytes_free(&stored->mask);
}

uint64_t fv_stored_view_digest(const fv_stored_view *stored) {
    return XXH3_64bits_withSeed(stored->mask.data, stored->mask.size,
                                XXH3_64bits(stored->picture.data, stored->picture.size));
}

static const fv_cache_tag source_tag = {"source", 1};

static fv_status remove_view(fv_memory *memory, int64_t id, fv_error *err) {
    FV_TRY(fv_sql_run(memory,
                      "INSERT OR IGNORE INTO moves SELECT id, ?2, object FROM views WHERE id = ?1",
                      FV_SQL_VALUES(FV_SQL_INTEGER(id), FV_SQL_INTEGER(memory->change)), err));
    return fv_sql_run(memory, "UPDATE views SET object = NULL WHERE id = ?1",
                      FV_SQL_VALUES(FV_SQL_INTEGER(id)), err);
}

/* `id` gets 0 if the object has this view already. */
static fv_status add_view(fv_memory *memory, const char *name, const fv_stored_view *view,
                          fv_bytes source, int64_t *id, fv_error *err) {
    const fv_sql_value *key =
        FV_SQL_VALUES(FV_SQL_TEXT(name), FV_SQL_INTEGER(fv_stored_view_digest(view)));
    int64_t known, older;
    *id = 0;
    /* Even a lesson that adds nothing is a change, or undoing it would take back an older one. */
    FV_TRY(fv_change_record(memory, err, "learn %s", name));
    FV_TRY(fv_sql_integer(memory, "SELECT 1 FROM views WHERE object = ?1 AND digest = ?2", key,
                          &known, err));
    if (known) return FV_OK;
    FV_TRY(fv_sql_integer(memory,
                          "SELECT id FROM views JOIN view_caches ON view = id"
                          " WHERE object = ?1 AND kind = ?2 AND bytes = ?3",
                          FV_SQL_VALUES(key[0], FV_SQL_TEXT(source_tag.kind), FV_SQL_BLOB(source)),
                          &older, err));
    if (older) FV_TRY(remove_view(memory, older, err));
    FV_TRY(fv_sql_run(memory, "INSERT INTO views (object, digest) VALUES (?1, ?2)", key, err));
    *id = sqlite3_last_insert_rowid(memory->db);
    FV_TRY(fv_memory_put_view_cache(memory, *id, source_tag, &source, err));
    FV_TRY(fv_sql_run(memory, "INSERT INTO moves VALUES (?1, ?2, NULL)",
                      FV_SQL_VALUES(FV_SQL_INTEGER(*id), FV_SQL_INTEGER(memory->change)), err));
    return fv_sql_run(
        memory, "INSERT INTO pictures VALUES (?1, ?2, ?3)",
        FV_SQL_VALUES(FV_SQL_INTEGER(*id), FV_SQL_BLOB(view->picture), FV_SQL_BLOB(view->mask)),
        err);
}

fv_status fv_memory_add_views(fv_memory *memory, const char *name, const fv_stored_view *views,
                              const uint64_t *sources, size_t count, const fv_cache_tag *tags,
                              size_t tag_count, const fv_bytes *caches, size_t *total,
                              fv_error *err) {
    FV_TRY(fv_name_check_new(name, err));
    FV_TRY(fv_change_begin(memory, err));
    fv_spelling spelt;
    fv_status status = fv_memory_spell(memory, name, &spelt, err);
    for (size_t v = 0; v < count && status == FV_OK; v++) {
        int64_t id;
        fv_bytes source =
            sources ? (fv_bytes){(uint8_t *)&sources[v], sizeof *sources} : (fv_bytes){0};
        status = add_view(memory, spelt.text, &views[v], source, &id, err);
        for (size_t t = 0; id && t < tag_count && status == FV_OK; t++)
            status = fv_memory_put_view_cache(memory, id, tags[t], &caches[v * tag_count + t], err);
    }
    if (status == FV_OK) status = fv_memory_count_views(memory, name, total, err);
    return fv_change_finish(memory, status, err);
}

fv_status fv_memory_read_view(fv_memory *memory, int64_t id, fv_stored_view *stored,
                              fv_error *err) {
    *stored = (fv_stored_view){0};
    FV_SCOPED(fv_query_close)
    fv_query query = fv_query_open(
        memory, "SELECT picture, mask, digest FROM pictures JOIN views ON id = view WHERE id = ?1",
        FV_SQL_VALUES(FV_SQL_INTEGER(id)));
    if (!fv_query_next(&query)) {
        FV_TRY(fv_query_status(&query, err));
        return fv_fail(err, FV_ERR_NOT_FOUND, "%s: there is no such view", memory->path);
    }
    FV_TRY(fv_query_bytes(&query, 0, &stored->picture, err));
    fv_status status = fv_query_bytes(&query, 1, &stored->mask, err);
    if (status == FV_OK &&
        fv_stored_view_digest(stored) != (uint64_t)sqlite3_column_int64(query.row, 2))
        status = fv_memory_damaged(memory, err);
    if (status != FV_OK) fv_stored_view_free(stored);
    return status;
}

fv_status fv_memory_view(fv_memory *memory, const char *name, size_t index, fv_image *picture,
                         fv_image *mask, fv_error *err) {
    *picture = *mask = (fv_image){0};
    size_t count;
    FV_TRY(fv_memory_count_views(memory, name, &count, err));
    if (index >= count)
        return fv_fail(err, FV_ERR_NOT_FOUND, "\"%s\" has no view %zu; it has %zu", name, index,
                       count);
    int64_t id;
    fv_spelling spelt;
    FV_TRY(fv_memory_spell(memory, name, &spelt, err));
    FV_TRY(fv_sql_integer(memory,
                          "SELECT id FROM views WHERE object = ?1 ORDER BY id LIMIT 1 OFFSET ?2",
                          FV_SQL_VALUES(FV_SQL_TEXT(spelt.text), FV_SQL_INTEGER(index)), &id, err));
    return fv_memory_view_by_id(memory, name, id, picture, mask, err);
}

static fv_status require_view(fv_memory *memory, const char *name, int64_t id, fv_error *err) {
    int64_t found;
    fv_spelling spelt;
    FV_TRY(fv_memory_spell(memory, name, &spelt, err));
    FV_TRY(fv_sql_integer(memory, "SELECT 1 FROM views WHERE object = ?1 AND id = ?2",
                          FV_SQL_VALUES(FV_SQL_TEXT(spelt.text), FV_SQL_INTEGER(id)), &found, err));
    if (found) return FV_OK;
    size_t count;
    FV_TRY(fv_memory_count_views(memory, name, &count, err));
    return fv_fail(err, FV_ERR_NOT_FOUND, "\"%s\" has no view with the id %" PRId64, name, id);
}

fv_status fv_memory_view_by_id(fv_memory *memory, const char *name, int64_t id, fv_image *picture,
                               fv_image *mask, fv_error *err) {
    *picture = *mask = (fv_image){0};
    FV_TRY(require_view(memory, name, id, err));
    FV_SCOPED(fv_stored_view_free) fv_stored_view stored = {0};
    FV_TRY(fv_memory_read_view(memory, id, &stored, err));
    fv_view view;
    FV_TRY(fv_view_decode(&stored, &view, err));
    *picture = view.picture;
    *mask = view.mask;
    return FV_OK;
}

static fv_status read_ids(fv_memory *memory, const char *name, fv_view_ids *ids, fv_error *err) {
    size_t capacity = 0;
    fv_spelling spelt;
    FV_TRY(fv_memory_spell(memory, name, &spelt, err));
    FV_SCOPED(fv_query_close)
    fv_query query = fv_query_open(memory, "SELECT id FROM views WHERE object = ?1 ORDER BY id",
                                   FV_SQL_VALUES(FV_SQL_TEXT(spelt.text)));
    while (fv_query_next(&query)) {
        if (!FV_RESERVE(ids->items, capacity, ids->count + 1)) return fv_out_of_memory(err);
        ids->items[ids->count++] = sqlite3_column_int64(query.row, 0);
    }
    return fv_query_status(&query, err);
}

fv_status fv_memory_list_views(fv_memory *memory, const char *name, fv_view_ids *ids,
                               fv_error *err) {
    *ids = (fv_view_ids){0};
    size_t count;
    FV_TRY(fv_memory_count_views(memory, name, &count, err));
    fv_status status = read_ids(memory, name, ids, err);
    if (status != FV_OK) fv_view_ids_free(ids);
    return status;
}

void fv_view_ids_free(fv_view_ids *ids) {
    fv_free(ids->items);
    *ids = (fv_view_ids){0};
}

static fv_status forget_view(fv_memory *memory, const char *name, int64_t id, fv_error *err) {
    FV_TRY(require_view(memory, name, id, err));
    FV_TRY(fv_change_record(memory, err, "remove a view of %s", name));
    return remove_view(memory, id, err);
}

fv_status fv_memory_forget_view(fv_memory *memory, const char *name, int64_t id, fv_error *err) {
    FV_TRY(fv_change_begin(memory, err));
    return fv_change_finish(memory, forget_view(memory, name, id, err), err);
}
