/* The memory's SQLite connection: statements, transactions and their errors. */
#pragma once

#include "base/alloc.h"

#include <fovea/memory.h>

#include <sqlite3.h>

struct fv_memory {
    sqlite3 *db;
    char *path;
    sqlite3_stmt *latest; /* The last to be closed: reading caches runs one many times over. */
    bool verified;        /* The file has been checked for damage. */
    bool batching;        /* See fv_memory_begin_batch. */
    int failure;          /* SQLite's code for why the batch was lost, if it was. */
    bool grouping;        /* See fv_memory_begin_group. */
    fv_change group;      /* Its summary. */
    int64_t group_change; /* Its row, once one has been committed. */
    int64_t change;       /* The change that is being added to, or 0. */
    bool (*is_called_off)(void *caller); /* If set, it is asked before each change is saved. */
    void *caller;
};

/** One parameter of a statement. It is borrowed until the statement is closed. */
typedef struct {
    int type;
    int64_t integer;
    const void *data;
    size_t size;
} fv_sql_value;

#define FV_SQL_INTEGER(value)                                                                      \
    { .type = SQLITE_INTEGER, .integer = (int64_t)(value) }
#define FV_SQL_TEXT(text)                                                                          \
    { .type = SQLITE_TEXT, .data = (text) }
#define FV_SQL_BLOB(bytes)                                                                         \
    { .type = SQLITE_BLOB, .data = (bytes).data, .size = (bytes).size }
/** The parameters ?1, ?2 and so on. Pass NULL for none. */
#define FV_SQL_VALUES(...) ((const fv_sql_value[]){__VA_ARGS__, {0}})

/**     FV_SCOPED(fv_query_close) fv_query query = fv_query_open(memory, "SELECT ...", NULL);
 *      while (fv_query_next(&query)) use(query.row);
 *      return fv_query_status(&query, err);
 */
typedef struct {
    fv_memory *memory;
    sqlite3_stmt *row;
    int code;
} fv_query;

fv_query fv_query_open(fv_memory *memory, const char *sql, const fv_sql_value *values);
bool fv_query_next(fv_query *query);
fv_status fv_query_status(const fv_query *query, fv_error *err);
void fv_query_close(fv_query *query);

/** Copies a column of the current row. */
fv_status fv_query_bytes(const fv_query *query, int column, fv_bytes *bytes, fv_error *err);
/** A column of the current row, borrowed; "" for NULL. */
const char *fv_query_text(const fv_query *query, int column);

/** Runs one statement to its end. */
fv_status fv_sql_run(fv_memory *memory, const char *sql, const fv_sql_value *values, fv_error *err);
/** Runs several, which have no parameters. */
fv_status fv_sql_script(fv_memory *memory, const char *sql, fv_error *err);
/** The first column of the first row; 0 if there is no row. */
fv_status fv_sql_integer(fv_memory *memory, const char *sql, const fv_sql_value *values,
                         int64_t *result, fv_error *err);

/** Takes the write lock, and refuses a damaged file. On success, fv_sql_finish must follow. */
fv_status fv_sql_begin_writing(fv_memory *memory, fv_error *err);
/** Commits if `status` is FV_OK, else rolls back. Returns how it ended. */
fv_status fv_sql_finish(fv_memory *memory, fv_status status, fv_error *err);

/** Whether to wait long for another program's lock, as for a lesson, or briefly, for a cache. */
void fv_sql_set_patient(fv_memory *memory, bool patient);

fv_status fv_memory_damaged(const fv_memory *memory, fv_error *err);
