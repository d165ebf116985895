#include "memory/database.h"

#include "memory/batch.h"

#include <string.h>

enum { PATIENT_MS = 30000, IMPATIENT_MS = 100, PRIMARY_CODE_BITS = 0xff };
enum { MOST_PAGES_CHECKED = 16384 }; /* 128 MB. */

fv_status fv_memory_damaged(const fv_memory *memory, fv_error *err) {
    /* A column that SQLite had no room to hand over reads as empty. */
    if (sqlite3_errcode(memory->db) == SQLITE_NOMEM) return fv_out_of_memory(err);
    return fv_fail(err, FV_ERR_FORMAT,
                   "%s: the memory is damaged, and was left as it is; restore it from a copy, or "
                   "teach into a new file",
                   memory->path);
}

static fv_status explain(fv_memory *memory, int code, fv_error *err) {
    switch (code & PRIMARY_CODE_BITS) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
        return FV_OK;
    case SQLITE_NOMEM:
        return fv_out_of_memory(err);
    case SQLITE_ERROR: /* Our statements are sound, so a table is missing. */
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return fv_memory_damaged(memory, err);
    case SQLITE_BUSY:
        return fv_fail(err, FV_ERR_IO, "%s: another program keeps the memory locked; try again",
                       memory->path);
    case SQLITE_READONLY:
        if (sqlite3_extended_errcode(memory->db) == SQLITE_READONLY_ROLLBACK)
            return fv_fail(err, FV_ERR_IO,
                           "%s: a change was cut short, and cannot be rolled back while the memory "
                           "is read-only; make it writable, or copy it together with %s-journal",
                           memory->path, memory->path);
        return fv_fail(err, FV_ERR_IO,
                       "%s: the memory or its folder is read-only; copy it to where you can write",
                       memory->path);
    default:
        memory->failure = code;
        return fv_fail(err, FV_ERR_IO, "%s: %s", memory->path, sqlite3_errstr(code));
    }
}

static int bind(sqlite3_stmt *statement, int position, const fv_sql_value *value) {
    if (value->type == SQLITE_INTEGER)
        return sqlite3_bind_int64(statement, position, value->integer);
    if (value->type == SQLITE_TEXT)
        return sqlite3_bind_text(statement, position, value->data, -1, SQLITE_STATIC);
    return sqlite3_bind_blob64(statement, position, value->data, value->size, SQLITE_STATIC);
}

fv_query fv_query_open(fv_memory *memory, const char *sql, const fv_sql_value *values) {
    fv_query query = {.memory = memory};
    if (memory->latest && strcmp(sqlite3_sql(memory->latest), sql) == 0) {
        query.row = memory->latest;
        memory->latest = NULL;
    } else {
        query.code = sqlite3_prepare_v2(memory->db, sql, -1, &query.row, NULL);
    }
    for (int i = 0; values && values[i].type && query.code == SQLITE_OK; i++)
        query.code = bind(query.row, i + 1, &values[i]);
    return query;
}

bool fv_query_next(fv_query *query) {
    if (query->code == SQLITE_OK || query->code == SQLITE_ROW)
        query->code = sqlite3_step(query->row);
    return query->code == SQLITE_ROW;
}

fv_status fv_query_status(const fv_query *query, fv_error *err) {
    return explain(query->memory, query->code, err);
}

void fv_query_close(fv_query *query) {
    if (!query->row) return;
    sqlite3_reset(query->row);
    sqlite3_clear_bindings(query->row);
    sqlite3_finalize(query->memory->latest);
    query->memory->latest = query->row;
}

fv_status fv_query_bytes(const fv_query *query, int column, fv_bytes *bytes, fv_error *err) {
    const void *data = sqlite3_column_blob(query->row, column);
    size_t size = data ? (size_t)sqlite3_column_bytes(query->row, column) : 0;
    bytes->data = fv_duplicate(data, size, 1);
    bytes->size = bytes->data ? size : 0;
    return bytes->data ? FV_OK : fv_out_of_memory(err);
}

const char *fv_query_text(const fv_query *query, int column) {
    const char *text = (const char *)sqlite3_column_text(query->row, column);
    return text ? text : "";
}

fv_status fv_sql_run(fv_memory *memory, const char *sql, const fv_sql_value *values,
                     fv_error *err) {
    FV_SCOPED(fv_query_close) fv_query query = fv_query_open(memory, sql, values);
    while (fv_query_next(&query)) continue;
    return fv_query_status(&query, err);
}

fv_status fv_sql_script(fv_memory *memory, const char *sql, fv_error *err) {
    return explain(memory, sqlite3_exec(memory->db, sql, NULL, NULL, NULL), err);
}

fv_status fv_sql_integer(fv_memory *memory, const char *sql, const fv_sql_value *values,
                         int64_t *result, fv_error *err) {
    FV_SCOPED(fv_query_close) fv_query query = fv_query_open(memory, sql, values);
    *result = fv_query_next(&query) ? sqlite3_column_int64(query.row, 0) : 0;
    return fv_query_status(&query, err);
}

static fv_status check_once(fv_memory *memory, const char *pragma, fv_error *err) {
    FV_SCOPED(fv_query_close) fv_query query = fv_query_open(memory, pragma, NULL);
    bool sound = fv_query_next(&query) && strcmp(fv_query_text(&query, 0), "ok") == 0;
    FV_TRY(fv_query_status(&query, err));
    return sound ? FV_OK : fv_memory_damaged(memory, err);
}

/* SQLite also reports a page that it had no room to read as damage. Real damage shows twice. */
static fv_status check(fv_memory *memory, const char *pragma, fv_error *err) {
    fv_status status = check_once(memory, pragma, err);
    return status == FV_ERR_FORMAT ? check_once(memory, pragma, err) : status;
}

/* Writing to a damaged file could destroy what can still be rescued from it. Reading all of a big
 * one would take seconds for each lesson, so there only the small tables are checked, and with
 * sqlite_schema the list of free pages, which says where a write may land. */
static fv_status verify(fv_memory *memory, fv_error *err) {
    if (memory->verified) return FV_OK;
    int64_t pages;
    FV_TRY(fv_sql_integer(memory, "PRAGMA page_count", NULL, &pages, err));
    if (pages <= MOST_PAGES_CHECKED) {
        FV_TRY(check(memory, "PRAGMA quick_check(1)", err));
    } else {
        FV_TRY(check(memory, "PRAGMA quick_check(sqlite_schema)", err));
        FV_TRY(check(memory, "PRAGMA quick_check(views)", err));
        FV_TRY(check(memory, "PRAGMA quick_check(changes)", err));
        FV_TRY(check(memory, "PRAGMA quick_check(moves)", err));
    }
    memory->verified = true;
    return FV_OK;
}

fv_status fv_sql_begin_writing(fv_memory *memory, fv_error *err) {
    bool in_transaction = !sqlite3_get_autocommit(memory->db);
    if (memory->batching && in_transaction) return fv_sql_script(memory, "SAVEPOINT step", err);
    /* After some failures, such as a full disk, SQLite rolls back the whole batch. */
    if (memory->batching) return explain(memory, memory->failure, err);
    if (in_transaction)
        return fv_fail(err, FV_ERR_ARGUMENT, "%s: cannot write while reading", memory->path);
    FV_TRY(verify(memory, err));
    return fv_sql_script(memory, "BEGIN IMMEDIATE", err);
}

fv_status fv_sql_finish(fv_memory *memory, fv_status status, fv_error *err) {
    if (status == FV_OK)
        status = fv_sql_script(memory, memory->batching ? "RELEASE step" : "COMMIT", err);
    if (status != FV_OK)
        fv_sql_script(memory, memory->batching ? "ROLLBACK TO step; RELEASE step" : "ROLLBACK",
                      NULL);
    return status;
}

fv_status fv_memory_begin_batch(fv_memory *memory, fv_error *err) {
    FV_TRY(fv_sql_begin_writing(memory, err));
    memory->batching = true;
    memory->failure = SQLITE_IOERR;
    return FV_OK;
}

fv_status fv_memory_end_batch(fv_memory *memory, fv_error *err) {
    memory->batching = false;
    if (sqlite3_get_autocommit(memory->db)) return explain(memory, memory->failure, err);
    return fv_sql_finish(memory, FV_OK, err);
}

fv_status fv_memory_check_writable(fv_memory *memory, fv_error *err) {
    FV_TRY(fv_sql_begin_writing(memory, err));
    fv_status status = fv_sql_script(memory, "INSERT INTO changes (summary) VALUES ('')", err);
    fv_sql_script(memory, "ROLLBACK", NULL);
    return status;
}

void fv_sql_set_patient(fv_memory *memory, bool patient) {
    sqlite3_busy_timeout(memory->db, patient ? PATIENT_MS : IMPATIENT_MS);
}
