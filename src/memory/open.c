/* Opening a memory file, and its format. docs/memory.md describes the tables. */
#include "memory/database.h"
#include "memory/views.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { FORMAT = 1, APPLICATION_ID_OFFSET = 68 };

static const char application_id[4] = {'F', 'o', 'v', 'e'};

static const char schema[] =
    "PRAGMA application_id = 0x466f7665;"
    "PRAGMA user_version = 1;"
    "CREATE TABLE views (id INTEGER PRIMARY KEY AUTOINCREMENT, object TEXT,"
    " digest INTEGER NOT NULL);"
    "CREATE INDEX views_by_object ON views (object, digest);"
    "CREATE TABLE pictures (view INTEGER PRIMARY KEY REFERENCES views ON DELETE CASCADE,"
    " picture BLOB NOT NULL, mask BLOB NOT NULL);"
    "CREATE TABLE changes (id INTEGER PRIMARY KEY AUTOINCREMENT, summary TEXT NOT NULL);"
    "CREATE TABLE moves (view INTEGER REFERENCES views ON DELETE CASCADE,"
    " change INTEGER REFERENCES changes ON DELETE CASCADE, was TEXT,"
    " PRIMARY KEY (view, change)) WITHOUT ROWID;"
    "CREATE TABLE view_caches (view INTEGER NOT NULL REFERENCES views ON DELETE CASCADE,"
    " kind TEXT NOT NULL, version INTEGER NOT NULL, checksum INTEGER NOT NULL,"
    " bytes BLOB NOT NULL, UNIQUE (view, kind));"
    "CREATE TABLE shared_caches (kind TEXT NOT NULL UNIQUE, version INTEGER NOT NULL,"
    " digest INTEGER NOT NULL, checksum INTEGER NOT NULL, bytes BLOB NOT NULL);";

static fv_status nothing_learned(const fv_memory *memory, fv_error *err) {
    return fv_fail(err, FV_ERR_NOT_FOUND,
                   "%s: there is no memory here yet; teach an object with `fovea learn`",
                   memory->path);
}

static fv_status connect(fv_memory *memory, fv_memory_mode mode, fv_error *err) {
    struct stat file; /* SQLite would not say what is wrong with these. */
    bool exists = stat(memory->path, &file) == 0;
    if (exists ? !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode) : errno == ELOOP)
        return fv_fail(err, FV_ERR_IO, "%s: a memory cannot be %s; name a file", memory->path,
                       exists ? "a device or a pipe" : "a loop of symlinks");
    /* SQLite gives a meaning to names such as ":memory:" and "file:x". */
    char path[PATH_MAX + 3];
    snprintf(path, sizeof path, "%s%s", *memory->path == '/' ? "" : "./", memory->path);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_FULLMUTEX |
                (mode == FV_MEMORY_CREATE ? SQLITE_OPEN_CREATE : 0);
    int code = sqlite3_open_v2(path, &memory->db, flags, NULL);
    if (code == SQLITE_OK) return FV_OK;
    if (code == SQLITE_NOMEM) return fv_out_of_memory(err);
    int cause = sqlite3_system_errno(memory->db);
    if (cause == ENOENT && mode == FV_MEMORY_EXISTING) return nothing_learned(memory, err);
    if (cause == ENOENT)
        return fv_fail(err, FV_ERR_IO,
                       "%s: cannot make the memory; its folder must exist and be writable",
                       memory->path);
    return fv_fail(err, FV_ERR_IO, "%s: cannot open the memory: %s", memory->path,
                   cause ? strerror(cause) : sqlite3_errmsg(memory->db));
}

/* Looks at the raw header, since a first query would replay another program's journal. It goes
 * through SQLite's descriptor because closing one of our own would drop this process's locks. */
static fv_status refuse_foreign(fv_memory *memory, fv_error *err) {
    sqlite3_file *file = NULL;
    sqlite3_int64 size = 0;
    char id[sizeof application_id] = {0};
    sqlite3_file_control(memory->db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    file->pMethods->xFileSize(file, &size);
    /* SQLite reports a file of one byte as empty. */
    bool empty = size == 0 && file->pMethods->xRead(file, id, 1, 0) == SQLITE_IOERR_SHORT_READ;
    file->pMethods->xRead(file, id, sizeof id, APPLICATION_ID_OFFSET);
    if (empty || memcmp(id, application_id, sizeof id) == 0) return FV_OK;
    return fv_fail(err, FV_ERR_FORMAT,
                   "%s: this is not a Fovea memory, and was left as it is; name another file",
                   memory->path);
}

static fv_status create_tables_if_missing(fv_memory *memory, fv_error *err) {
    int64_t format;
    FV_TRY(fv_sql_integer(memory, "PRAGMA user_version", NULL, &format, err));
    return format == 0 ? fv_sql_script(memory, schema, err) : FV_OK;
}

static fv_status prepare(fv_memory *memory, fv_memory_mode mode, fv_error *err) {
    FV_TRY(connect(memory, mode, err));
    FV_TRY(refuse_foreign(memory, err));
    fv_sql_set_patient(memory, true);
    sqlite3_db_config(memory->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(memory->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(memory->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    FV_TRY(fv_sql_script(
        memory, "PRAGMA page_size = 8192; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON",
        err));
    int64_t format;
    FV_TRY(fv_sql_integer(memory, "PRAGMA user_version", NULL, &format, err));
    if (format == FORMAT) return FV_OK;
    if (format != 0)
        return fv_fail(err, FV_ERR_UNSUPPORTED,
                       "%s: the memory has format %lld, and this Fovea reads format %d; use a "
                       "newer Fovea",
                       memory->path, (long long)format, FORMAT);
    if (mode == FV_MEMORY_EXISTING) return nothing_learned(memory, err);
    FV_TRY(fv_sql_begin_writing(memory, err));
    return fv_sql_finish(memory, create_tables_if_missing(memory, err), err);
}

fv_status fv_memory_open(const char *path, fv_memory_mode mode, fv_memory **memory, fv_error *err) {
    *memory = NULL;
    if (!path || !*path) return fv_fail(err, FV_ERR_ARGUMENT, "the memory's path is empty");
    fv_memory *opened = fv_alloc_zero(1, sizeof *opened);
    if (!opened) return fv_out_of_memory(err);
    opened->path = fv_duplicate_text(path);
    fv_status status = opened->path ? prepare(opened, mode, err) : fv_out_of_memory(err);
    if (status == FV_OK)
        *memory = opened;
    else
        fv_memory_close(opened);
    return status;
}

/* SQLite's name for the file is absolute, so it holds if the working folder has changed. */
fv_status fv_memory_reopen(const fv_memory *memory, fv_memory **second, fv_error *err) {
    return fv_memory_open(sqlite3_db_filename(memory->db, "main"), FV_MEMORY_EXISTING, second, err);
}

const char *fv_memory_path(const fv_memory *memory) {
    return memory->path;
}

void fv_memory_close(fv_memory *memory) {
    if (!memory) return;
    sqlite3_finalize(memory->latest);
    sqlite3_close(memory->db);
    fv_free(memory->path);
    fv_free(memory);
}
