/* Listing, renaming, merging and forgetting objects. */
#include "memory/batch.h"
#include "memory/history.h"
#include "memory/name.h"
#include "memory/spelling.h"

#include <string.h>
#include <xxhash.h>

static fv_status read_objects(fv_memory *memory, fv_objects *list, fv_error *err) {
    size_t capacity = 0;
    FV_SCOPED(fv_query_close)
    fv_query query = fv_query_open(memory,
                                   "SELECT object, count(*) FROM views WHERE object IS NOT NULL "
                                   "GROUP BY object ORDER BY object",
                                   NULL);
    while (fv_query_next(&query)) {
        if (fv_name_check(fv_query_text(&query, 0), NULL) != FV_OK)
            return fv_memory_damaged(memory, err);
        if (!FV_RESERVE(list->items, capacity, list->count + 1)) return fv_out_of_memory(err);
        char *name = fv_duplicate_text(fv_query_text(&query, 0));
        if (!name) return fv_out_of_memory(err);
        list->items[list->count++] = (fv_object){name, (size_t)sqlite3_column_int64(query.row, 1)};
    }
    return fv_query_status(&query, err);
}

fv_status fv_memory_list(fv_memory *memory, fv_objects *objects, fv_error *err) {
    *objects = (fv_objects){0};
    fv_status status = read_objects(memory, objects, err);
    if (status != FV_OK) fv_objects_free(objects);
    return status;
}

void fv_objects_free(fv_objects *objects) {
    for (size_t i = 0; i < objects->count; i++) fv_free(objects->items[i].name);
    fv_free(objects->items);
    *objects = (fv_objects){0};
}

static fv_status unknown_name(fv_memory *memory, const char *name, fv_error *err) {
    FV_SCOPED(fv_objects_free) fv_objects objects = {0};
    FV_TRY(fv_memory_list(memory, &objects, err));
    fv_nearest_name nearest = {.wanted = name};
    for (size_t i = 0; i < objects.count; i++)
        fv_nearest_name_offer(&nearest, objects.items[i].name);
    fv_name_unknown(&nearest, err);
    fv_error_prefix(err, "%s", memory->path);
    return FV_ERR_NOT_FOUND;
}

static fv_status count_views(fv_memory *memory, const char *name, int64_t *count, fv_error *err) {
    return fv_sql_integer(memory, "SELECT count(*) FROM views WHERE object = ?1",
                          FV_SQL_VALUES(FV_SQL_TEXT(name)), count, err);
}

fv_status fv_memory_count_views(fv_memory *memory, const char *name, size_t *views, fv_error *err) {
    int64_t count;
    fv_spelling spelt;
    FV_TRY(fv_memory_spell(memory, name, &spelt, err));
    FV_TRY(count_views(memory, spelt.text, &count, err));
    *views = (size_t)count;
    return count ? FV_OK : unknown_name(memory, name, err);
}

static fv_status require(fv_memory *memory, const char *name, fv_spelling *spelt, fv_error *err) {
    size_t views;
    FV_TRY(fv_memory_spell(memory, name, spelt, err));
    return fv_memory_count_views(memory, name, &views, err);
}

/* A view goes to no object if `to` is NULL, or already has the same one. */
static fv_status move_views(fv_memory *memory, const char *from, const char *to, fv_error *err) {
    FV_TRY(fv_sql_run(
        memory, "INSERT OR IGNORE INTO moves SELECT id, ?2, object FROM views WHERE object = ?1",
        FV_SQL_VALUES(FV_SQL_TEXT(from), FV_SQL_INTEGER(memory->change)), err));
    return fv_sql_run(memory,
                      "UPDATE views SET object = CASE WHEN digest NOT IN"
                      " (SELECT digest FROM views WHERE object = ?2) THEN ?2 END WHERE object = ?1",
                      FV_SQL_VALUES(FV_SQL_TEXT(from), FV_SQL_TEXT(to)), err);
}

static fv_status rename_object(fv_memory *memory, const char *name, const char *new_name,
                               fv_error *err) {
    int64_t taken;
    fv_spelling from, to;
    FV_TRY(require(memory, name, &from, err));
    FV_TRY(fv_memory_spell(memory, new_name, &to, err));
    bool respells = strcmp(from.text, to.text) == 0;
    const char *target = respells ? new_name : to.text;
    FV_TRY(count_views(memory, target, &taken, err));
    if (taken)
        return fv_fail(
            err, FV_ERR_EXISTS,
            "%s: there is already an object called \"%s\"; `fovea merge` joins two objects",
            memory->path, new_name);
    FV_TRY(fv_change_record(memory, err, "rename %s to %s", name, new_name));
    return move_views(memory, from.text, target, err);
}

fv_status fv_memory_rename(fv_memory *memory, const char *name, const char *new_name,
                           fv_error *err) {
    FV_TRY(fv_name_check_new(new_name, err));
    FV_TRY(fv_change_begin(memory, err));
    return fv_change_finish(memory, rename_object(memory, name, new_name, err), err);
}

static fv_status merge_object(fv_memory *memory, const char *name, const char *into,
                              fv_error *err) {
    fv_spelling from, to;
    FV_TRY(require(memory, name, &from, err));
    FV_TRY(require(memory, into, &to, err));
    if (strcmp(from.text, to.text) == 0)
        return fv_fail(err, FV_ERR_ARGUMENT, "cannot merge \"%s\" into itself", name);
    FV_TRY(fv_change_record(memory, err, "merge %s into %s", name, into));
    return move_views(memory, from.text, to.text, err);
}

fv_status fv_memory_merge(fv_memory *memory, const char *name, const char *into, fv_error *err) {
    FV_TRY(fv_change_begin(memory, err));
    return fv_change_finish(memory, merge_object(memory, name, into, err), err);
}

static fv_status forget_object(fv_memory *memory, const char *name, fv_error *err) {
    fv_spelling spelt;
    FV_TRY(require(memory, name, &spelt, err));
    FV_TRY(fv_change_record(memory, err, "forget %s", name));
    return move_views(memory, spelt.text, NULL, err);
}

fv_status fv_memory_forget(fv_memory *memory, const char *name, fv_error *err) {
    FV_TRY(fv_change_begin(memory, err));
    return fv_change_finish(memory, forget_object(memory, name, err), err);
}

/* A row among the shared caches, for each name whose purge has yet to rewrite the file. */
#define UNSWEPT "kind GLOB 'unswept *'"
#define UNSWEPT_NAME "printf('unswept %x', ?1)"

static fv_status purge_object(fv_memory *memory, const char *name, fv_error *err) {
    const fv_sql_value *digest = FV_SQL_VALUES(FV_SQL_INTEGER(XXH3_64bits(name, strlen(name))));
    int64_t unfinished;
    FV_TRY(fv_sql_integer(memory, "SELECT 1 FROM shared_caches WHERE kind = " UNSWEPT_NAME, digest,
                          &unfinished, err));
    fv_spelling spelt;
    FV_TRY(fv_memory_spell_to_purge(memory, name, &spelt, err));
    /* Its views are also those that were removed while it had an earlier name. A merge leaves
     * nameless copies of the views that both objects had: the digest finds them. */
    FV_TRY(fv_sql_run(memory,
                      "WITH RECURSIVE gone (id, was, change) AS (SELECT id, was, max(change)"
                      " FROM views JOIN moves ON view = id WHERE object IS NULL GROUP BY id),"
                      " own (id) AS (SELECT id FROM views WHERE object = ?1 OR (object IS NULL AND"
                      " id IN (SELECT view FROM moves WHERE was = ?1))"
                      " UNION SELECT gone.id FROM own JOIN moves ON view = own.id"
                      " JOIN gone ON gone.was = moves.was AND gone.change < moves.change)"
                      " DELETE FROM views WHERE object = ?1 OR (object IS NULL AND"
                      " digest IN (SELECT digest FROM views WHERE id IN own))",
                      FV_SQL_VALUES(FV_SQL_TEXT(spelt.text)), err));
    if (sqlite3_changes(memory->db) == 0)
        return unfinished ? FV_OK : unknown_name(memory, name, err);
    FV_TRY(fv_sql_script(memory, "DELETE FROM changes WHERE id NOT IN (SELECT change FROM moves)",
                         err));
    FV_TRY(fv_sql_script(memory, "DELETE FROM shared_caches WHERE NOT " UNSWEPT, err));
    FV_TRY(fv_sql_run(memory, "REPLACE INTO shared_caches VALUES (" UNSWEPT_NAME ", 0, 0, 0, x'')",
                      digest, err));
    /* A change with no moves stops an undo from taking back an older one by surprise. */
    return fv_change_record(memory, err, FV_PURGE_SUMMARY);
}

static fv_status purge_until_failure(fv_memory *memory, const char *const *names, size_t count,
                                     size_t *purged, fv_error *err) {
    for (; *purged < count; ++*purged) {
        FV_TRY(fv_change_begin(memory, err));
        FV_TRY(fv_change_finish(memory, purge_object(memory, names[*purged], err), err));
    }
    return FV_OK;
}

fv_status fv_memory_purge_all(fv_memory *memory, const char *const *names, size_t count,
                              size_t *purged, fv_error *err) {
    *purged = 0;
    fv_status status = purge_until_failure(memory, names, count, purged, err);
    if (*purged == 0) return status;
    /* Deleted rows are zeroed, but a page may hold stale copies of rows that were moved. */
    fv_status swept =
        fv_sql_script(memory, "VACUUM; DELETE FROM shared_caches WHERE " UNSWEPT, err);
    if (swept == FV_OK) return status;
    fv_error_prefix(err, "\"%s\" is erased, but traces may stay until it is purged again", *names);
    *purged = 0;
    return swept;
}

fv_status fv_memory_purge(fv_memory *memory, const char *name, fv_error *err) {
    return fv_memory_purge_all(memory, &name, 1, &(size_t){0}, err);
}
