/* What a memory holds at one moment. */
#include "memory/database.h"
#include "memory/views.h"

#include <string.h>
#include <xxhash.h>

fv_status fv_memory_begin_reading(fv_memory *memory, fv_error *err) {
    return fv_sql_script(memory, "BEGIN", err);
}

void fv_memory_end_reading(fv_memory *memory) {
    fv_sql_script(memory, "ROLLBACK", NULL);
}

static fv_status read_catalogue(fv_memory *memory, fv_catalogue *list, fv_error *err) {
    size_t name_capacity = 0, view_capacity = 0;
    FV_SCOPED(fv_query_close)
    fv_query query = fv_query_open(
        memory,
        "SELECT object, id, digest FROM views WHERE object IS NOT NULL ORDER BY object, digest",
        NULL);
    while (fv_query_next(&query)) {
        const char *name = fv_query_text(&query, 0);
        if (list->object_count == 0 || strcmp(name, list->names[list->object_count - 1]) != 0) {
            if (fv_name_check(name, NULL) != FV_OK) return fv_memory_damaged(memory, err);
            if (!FV_RESERVE(list->names, name_capacity, list->object_count + 1))
                return fv_out_of_memory(err);
            list->names[list->object_count] = fv_duplicate_text(name);
            if (!list->names[list->object_count++]) return fv_out_of_memory(err);
            list->digest = XXH3_64bits_withSeed(name, strlen(name), list->digest);
        }
        if (!FV_RESERVE(list->views, view_capacity, list->view_count + 1))
            return fv_out_of_memory(err);
        uint64_t digest = (uint64_t)sqlite3_column_int64(query.row, 2);
        list->views[list->view_count++] =
            (fv_view_entry){sqlite3_column_int64(query.row, 1), list->object_count - 1, digest};
        list->digest = XXH3_64bits_withSeed(&digest, sizeof digest, list->digest);
    }
    return fv_query_status(&query, err);
}

static fv_status mark_first_views(fv_catalogue *list, fv_error *err) {
    list->first_views = fv_alloc_zero(list->object_count + 1, sizeof *list->first_views);
    if (!list->first_views) return fv_out_of_memory(err);
    for (size_t v = 0; v < list->view_count; v++)
        list->first_views[list->views[v].object + 1] = v + 1;
    return FV_OK;
}

fv_status fv_memory_catalogue(fv_memory *memory, fv_catalogue *catalogue, fv_error *err) {
    *catalogue = (fv_catalogue){0};
    fv_status status = read_catalogue(memory, catalogue, err);
    if (status == FV_OK) status = mark_first_views(catalogue, err);
    if (status != FV_OK) fv_catalogue_free(catalogue);
    return status;
}

void fv_catalogue_free(fv_catalogue *catalogue) {
    for (size_t i = 0; i < catalogue->object_count; i++) fv_free(catalogue->names[i]);
    fv_free(catalogue->names);
    fv_free(catalogue->views);
    fv_free(catalogue->first_views);
    *catalogue = (fv_catalogue){0};
}

/* The digest matters if another memory has been copied over the file. */
fv_status fv_memory_holds_views(fv_memory *memory, const fv_view_entry *views, size_t count,
                                bool *held, fv_error *err) {
    for (size_t v = 0; v < count; v++) {
        int64_t found;
        FV_TRY(fv_sql_integer(
            memory, "SELECT 1 FROM views WHERE id = ?1 AND digest = ?2",
            FV_SQL_VALUES(FV_SQL_INTEGER(views[v].id), FV_SQL_INTEGER(views[v].digest)), &found,
            err));
        held[v] = found;
    }
    return FV_OK;
}
