#include "memory/history.h"

#include <fovea/undo.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

fv_status fv_change_begin(fv_memory *memory, fv_error *err) {
    memory->change = memory->grouping ? memory->group_change : 0;
    return fv_sql_begin_writing(memory, err);
}

fv_status fv_change_record(fv_memory *memory, fv_error *err, const char *summary_format, ...) {
    /* A group goes on in its own row, unless another change has come between. */
    int64_t latest;
    FV_TRY(fv_sql_integer(memory, "SELECT max(id) FROM changes", NULL, &latest, err));
    if (memory->change && memory->change == latest) return FV_OK;

    fv_change change = memory->group;
    if (!memory->grouping) {
        va_list arguments;
        va_start(arguments, summary_format);
        vsnprintf(change.summary, sizeof change.summary, summary_format, arguments);
        va_end(arguments);
    }
    FV_TRY(fv_sql_run(memory, "INSERT INTO changes (summary) VALUES (?1)",
                      FV_SQL_VALUES(FV_SQL_TEXT(change.summary)), err));
    memory->change = sqlite3_last_insert_rowid(memory->db);
    return FV_OK;
}

static fv_status drop_unreachable(fv_memory *memory, fv_error *err) {
    FV_TRY(fv_sql_run(memory,
                      "DELETE FROM changes WHERE id IN"
                      " (SELECT id FROM changes ORDER BY id DESC LIMIT -1 OFFSET ?1)",
                      FV_SQL_VALUES(FV_SQL_INTEGER(FV_UNDO_LEVELS)), err));
    return fv_sql_script(memory,
                         "DELETE FROM views WHERE object IS NULL AND NOT EXISTS"
                         " (SELECT 1 FROM moves WHERE view = views.id AND was IS NOT NULL)",
                         err);
}

fv_status fv_change_finish(fv_memory *memory, fv_status status, fv_error *err) {
    if (status == FV_OK && memory->is_called_off && memory->is_called_off(memory->caller))
        status = fv_fail(err, FV_ERR_IO, "%s: the change was stopped, and not made", memory->path);
    status = fv_sql_finish(memory, status == FV_OK ? drop_unreachable(memory, err) : status, err);
    if (status == FV_OK) memory->group_change = memory->change;
    return status;
}

void fv_memory_begin_group(fv_memory *memory, const char *summary) {
    memory->grouping = true;
    memory->group_change = 0;
    snprintf(memory->group.summary, sizeof memory->group.summary, "%s", summary);
}

void fv_memory_end_group(fv_memory *memory) {
    memory->grouping = false;
}

fv_status fv_memory_last_change(fv_memory *memory, fv_change *change, fv_error *err) {
    FV_SCOPED(fv_query_close)
    fv_query query =
        fv_query_open(memory, "SELECT id, summary FROM changes ORDER BY id DESC LIMIT 1", NULL);
    if (!fv_query_next(&query)) {
        FV_TRY(fv_query_status(&query, err));
        return fv_fail(err, FV_ERR_NOT_FOUND, "%s: there is nothing to undo", memory->path);
    }
    change->id = sqlite3_column_int64(query.row, 0);
    snprintf(change->summary, sizeof change->summary, "%s", fv_query_text(&query, 1));
    return sqlite3_errcode(memory->db) == SQLITE_NOMEM ? fv_out_of_memory(err) : FV_OK;
}

static fv_status take_back(fv_memory *memory, int64_t only, fv_change *undone, fv_error *err) {
    fv_change latest;
    FV_TRY(fv_memory_last_change(memory, &latest, err));
    if (only && only != latest.id)
        return fv_fail(err, FV_ERR_EXISTS, "%s: nothing was undone, as the last change is now: %s",
                       memory->path, latest.summary);
    *undone = latest;
    const fv_sql_value *change = FV_SQL_VALUES(FV_SQL_INTEGER(latest.id));
    FV_TRY(fv_sql_run(memory,
                      "UPDATE views SET object = was FROM moves WHERE view = id AND change = ?1",
                      change, err));
    return fv_sql_run(memory, "DELETE FROM changes WHERE id = ?1", change, err);
}

fv_status fv_memory_undo(fv_memory *memory, fv_change *undone, fv_error *err) {
    return fv_memory_undo_only(memory, 0, undone, err);
}

fv_status fv_memory_undo_only(fv_memory *memory, int64_t id, fv_change *undone, fv_error *err) {
    FV_TRY(fv_change_begin(memory, err));
    FV_TRY(fv_change_finish(memory, take_back(memory, id, undone, err), err));
    if (strcmp(undone->summary, FV_PURGE_SUMMARY) != 0) return FV_OK;
    return fv_fail(err, FV_ERR_UNSUPPORTED,
                   "%s: the last change was a purge, which cannot be undone; undo again to take "
                   "back the change before it",
                   memory->path);
}
