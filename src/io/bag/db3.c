/* rosbag2's SQLite storage. Columns are taken by name, since versions add their own. */
#include "io/bag/storage.h"

#include "io/file.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    int64_t id;
    size_t index;
} topic_row;

typedef struct {
    fv_contents *contents;
    sqlite3 *db;
    sqlite3_stmt *messages;
    topic_row *topics; /* In order of id. */
    size_t count, capacity;
} db3;

static void close_db3(void *self) {
    db3 *file = self;
    if (!file) return;
    sqlite3_finalize(file->messages);
    sqlite3_close(file->db);
    fv_free(file->topics);
    fv_free(file);
}

static void finalise(sqlite3_stmt **statement) {
    sqlite3_finalize(*statement);
}

/* A finished file is opened as immutable, which writes nothing beside it and works in a read-only
 * folder. A recorder that was killed leaves its last messages in a log, which that would miss. */
static fv_status connect_to(const char *path, sqlite3 **db, fv_error *err) {
    FV_OWNED char *log = fv_format("%s-wal", path);
    if (!log) return fv_out_of_memory(err);
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendall(text, "file:");
    for (const char *at = path; *at; at++) sqlite3_str_appendf(text, "%%%02x", (uint8_t)*at);
    struct stat about;
    if (stat(log, &about) != 0 || about.st_size == 0) sqlite3_str_appendall(text, "?immutable=1");
    char *uri = sqlite3_str_finish(text);
    if (!uri) return fv_out_of_memory(err);
    int code = sqlite3_open_v2(uri, db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, NULL);
    sqlite3_free(uri);
    if (code != SQLITE_OK) return fv_fail(err, FV_ERR_IO, "%s", sqlite3_errstr(code));
    /* A view could compute without end. A writable schema lets a file that is cut off open. */
    sqlite3_db_config(*db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(*db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    return FV_OK;
}

static fv_status prepare(db3 *file, const char *sql, sqlite3_stmt **statement, fv_error *err) {
    if (sqlite3_prepare_v2(file->db, sql, -1, statement, NULL) == SQLITE_OK) return FV_OK;
    return fv_fail(err, FV_ERR_FORMAT, "this database is damaged, or is no ROS 2 bag (%s)",
                   sqlite3_errmsg(file->db));
}

static bool has_row(db3 *file, sqlite3_stmt *statement) {
    int code = sqlite3_step(statement);
    file->contents->damaged |= code != SQLITE_ROW && code != SQLITE_DONE;
    return code == SQLITE_ROW;
}

static const char *text_at(sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

static fv_status read_topics(db3 *file, fv_error *err) {
    FV_SCOPED(finalise) sqlite3_stmt *rows = NULL;
    FV_TRY(prepare(file, "SELECT id, name, type, serialization_format FROM topics ORDER BY id",
                   &rows, err));
    while (has_row(file, rows)) {
        if (!FV_RESERVE(file->topics, file->capacity, file->count + 1))
            return fv_out_of_memory(err);
        topic_row *topic = &file->topics[file->count++];
        topic->id = sqlite3_column_int64(rows, 0);
        FV_TRY(fv_contents_enter(file->contents, text_at(rows, 1), text_at(rows, 2),
                                 text_at(rows, 3), &topic->index, err));
    }
    return FV_OK;
}

static int by_id(const void *id, const void *row) {
    int64_t wanted = *(const int64_t *)id, found = ((const topic_row *)row)->id;
    return (wanted > found) - (wanted < found);
}

static size_t topic_of(const db3 *file, sqlite3_stmt *row) {
    int64_t id = sqlite3_column_int64(row, 0);
    const topic_row *topic =
        file->count ? bsearch(&id, file->topics, file->count, sizeof *topic, by_id) : NULL;
    return topic ? topic->index : FV_NO_TOPIC;
}

/* The header's count of pages against those that are there. */
static bool is_cut_short(const char *path) {
    enum { PAGE_SIZE_AT = 16, PAGE_COUNT_AT = 28, HEADER = 32, LARGEST_PAGE = 65536 };
    uint8_t header[HEADER];
    struct stat about;
    if (fv_file_peek(path, header, HEADER) < HEADER || stat(path, &about) != 0) return true;
    int64_t page = header[PAGE_SIZE_AT] << 8 | header[PAGE_SIZE_AT + 1], pages = 0;
    for (int i = PAGE_COUNT_AT; i < HEADER; i++) pages = pages << 8 | header[i];
    return about.st_size < pages * (page == 1 ? LARGEST_PAGE : page);
}

static fv_status open_db3(const char *path, fv_contents *contents, void **self, fv_error *err) {
    db3 *file = *self = fv_duplicate(&(db3){.contents = contents}, 1, sizeof *file);
    if (!file) return fv_out_of_memory(err);
    contents->damaged |= is_cut_short(path);
    FV_TRY(connect_to(path, &file->db, err));
    FV_TRY(read_topics(file, err));
    FV_SCOPED(finalise) sqlite3_stmt *rows = NULL;
    FV_TRY(prepare(file, "SELECT topic_id FROM messages", &rows, err));
    while (has_row(file, rows)) fv_contents_count(contents, topic_of(file, rows), 1);
    return FV_OK;
}

/* In a damaged file the index of times may be lost, while the rows can still be read in turn. */
static fv_status select_messages(db3 *file, fv_error *err) {
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendall(text, "SELECT topic_id, data FROM messages WHERE topic_id IN (NULL");
    for (size_t i = 0; i < file->count; i++)
        if (fv_contents_follows(file->contents, file->topics[i].index))
            sqlite3_str_appendf(text, ", %lld", (long long)file->topics[i].id);
    sqlite3_str_appendf(text, ") ORDER BY %sid", file->contents->damaged ? "" : "timestamp, ");
    char *sql = sqlite3_str_finish(text);
    fv_status status = sql ? prepare(file, sql, &file->messages, err) : fv_out_of_memory(err);
    sqlite3_free(sql);
    return status;
}

static fv_status next_in_db3(void *self, fv_bag_message *message, fv_error *err) {
    db3 *file = self;
    if (!file->messages) FV_TRY(select_messages(file, err));
    while (!message->topic && has_row(file, file->messages)) {
        size_t index = topic_of(file, file->messages);
        if (!fv_contents_follows(file->contents, index)) continue;
        message->topic = &file->contents->topics.items[index];
        message->bytes.data = (uint8_t *)sqlite3_column_blob(file->messages, 1);
        message->bytes.size = (size_t)sqlite3_column_bytes(file->messages, 1);
    }
    return FV_OK;
}

const fv_storage fv_db3_storage = {"SQLite format 3", open_db3, next_in_db3, close_db3};
