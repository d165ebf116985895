#include "memory/caches.h"

#include "memory/database.h"

#include <xxhash.h>

static uint64_t checksum(const fv_bytes *bytes) {
    return XXH3_64bits(bytes->data, bytes->size);
}

/* `sql` selects a row's id and checksum. Reading through a blob handle saves one copy. */
static fv_status read_cache(fv_memory *memory, const char *table, const char *sql,
                            const fv_sql_value *values, fv_bytes *bytes, fv_error *err) {
    *bytes = (fv_bytes){0};
    FV_SCOPED(fv_query_close) fv_query query = fv_query_open(memory, sql, values);
    if (!fv_query_next(&query)) return fv_query_status(&query, err);
    sqlite3_blob *blob;
    if (sqlite3_blob_open(memory->db, "main", table, "bytes", sqlite3_column_int64(query.row, 0), 0,
                          &blob) != SQLITE_OK)
        return FV_OK;
    int size = sqlite3_blob_bytes(blob);
    fv_bytes found = {fv_alloc((size_t)size, 1), (size_t)size};
    if (found.data) fv_prefer_huge_pages(found.data, found.size);
    bool whole = found.data && sqlite3_blob_read(blob, found.data, size, 0) == SQLITE_OK;
    sqlite3_blob_close(blob);
    if (!found.data) return fv_out_of_memory(err);
    if (whole && checksum(&found) == (uint64_t)sqlite3_column_int64(query.row, 1))
        *bytes = found;
    else
        fv_bytes_free(&found);
    return FV_OK;
}

fv_status fv_memory_read_view_cache(fv_memory *memory, int64_t id, fv_cache_tag tag,
                                    fv_bytes *bytes, fv_error *err) {
    return read_cache(
        memory, "view_caches",
        "SELECT rowid, checksum FROM view_caches WHERE view = ?1 AND kind = ?2 AND version = ?3",
        FV_SQL_VALUES(FV_SQL_INTEGER(id), FV_SQL_TEXT(tag.kind), FV_SQL_INTEGER(tag.version)),
        bytes, err);
}

fv_status fv_memory_read_shared_cache(fv_memory *memory, fv_cache_tag tag, uint64_t digest,
                                      fv_bytes *bytes, fv_error *err) {
    return read_cache(
        memory, "shared_caches",
        "SELECT rowid, checksum FROM shared_caches WHERE kind = ?1 AND version = ?2 AND digest = "
        "?3",
        FV_SQL_VALUES(FV_SQL_TEXT(tag.kind), FV_SQL_INTEGER(tag.version), FV_SQL_INTEGER(digest)),
        bytes, err);
}

fv_status fv_memory_put_view_cache(fv_memory *memory, int64_t id, fv_cache_tag tag,
                                   const fv_bytes *bytes, fv_error *err) {
    if (bytes->size == 0) return FV_OK;
    return fv_sql_run(
        memory,
        "INSERT OR REPLACE INTO view_caches SELECT id, ?2, ?3, ?4, ?5 FROM views WHERE id = ?1",
        FV_SQL_VALUES(FV_SQL_INTEGER(id), FV_SQL_TEXT(tag.kind), FV_SQL_INTEGER(tag.version),
                      FV_SQL_INTEGER(checksum(bytes)), FV_SQL_BLOB(*bytes)),
        err);
}

static bool begin_keeping(fv_memory *memory) {
    if (sqlite3_db_readonly(memory->db, "main")) return false;
    fv_sql_set_patient(memory, false);
    if (fv_sql_begin_writing(memory, NULL) == FV_OK) return true;
    fv_sql_set_patient(memory, true);
    return false;
}

static void finish_keeping(fv_memory *memory, fv_status status) {
    fv_sql_finish(memory, status, NULL);
    fv_sql_set_patient(memory, true);
}

void fv_memory_keep_view_caches(fv_memory *memory, fv_cache_tag tag, const int64_t *ids,
                                const fv_bytes *caches, size_t count) {
    if (count == 0 || !begin_keeping(memory)) return;
    fv_status status = FV_OK;
    for (size_t i = 0; i < count && status == FV_OK; i++)
        status = fv_memory_put_view_cache(memory, ids[i], tag, &caches[i], NULL);
    finish_keeping(memory, status);
}

void fv_memory_keep_shared_cache(fv_memory *memory, fv_cache_tag tag, uint64_t digest,
                                 const fv_bytes *bytes) {
    if (bytes->size == 0 || !begin_keeping(memory)) return;
    fv_status status = fv_sql_run(
        memory, "INSERT OR REPLACE INTO shared_caches VALUES (?1, ?2, ?3, ?4, ?5)",
        FV_SQL_VALUES(FV_SQL_TEXT(tag.kind), FV_SQL_INTEGER(tag.version), FV_SQL_INTEGER(digest),
                      FV_SQL_INTEGER(checksum(bytes)), FV_SQL_BLOB(*bytes)),
        NULL);
    finish_keeping(memory, status);
}
