/* rosbag2's SQLite storage. Columns are taken by name, since versions add their own. */
#include "io/bag/storage.h"

#include "io/bag/salvage.h"
#include "io/file.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    int64_t id;
    size_t index, messages;
} topic_row;

typedef struct {
    fv_contents *contents;
    sqlite3 *db;
    sqlite3_stmt *messages;
    topic_row *topics; /* In order of id. */
    size_t count, capacity;
    fv_salvage salvage;
    bool salvaging;
} db3;

static void close_db3(void *self) {
    db3 *file = self;
    if (!file) return;
    sqlite3_finalize(file->messages);
    sqlite3_close(file->db);
    fv_salvage_close(&file->salvage);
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
        *topic = (topic_row){.id = sqlite3_column_int64(rows, 0)};
        FV_TRY(fv_contents_enter(file->contents, text_at(rows, 1), text_at(rows, 2),
                                 text_at(rows, 3), &topic->index, err));
    }
    return FV_OK;
}

static int by_id(const void *id, const void *row) {
    int64_t wanted = *(const int64_t *)id, found = ((const topic_row *)row)->id;
    return (wanted > found) - (wanted < found);
}

static topic_row *topic_of(const db3 *file, int64_t id) {
    return file->count ? bsearch(&id, file->topics, file->count, sizeof *file->topics, by_id)
                       : NULL;
}

/* `rows` has a topic's id, and perhaps the data. `topic` is NULL at the end. */
static fv_status next_row(db3 *file, sqlite3_stmt *rows, topic_row **topic, fv_bytes *data,
                          fv_error *err) {
    for (*topic = NULL; !*topic;) {
        int64_t id;
        if (file->salvaging) {
            FV_TRY(fv_salvage_next(&file->salvage, &id, data, err));
            if (!data->data) break;
        } else {
            if (!has_row(file, rows)) break;
            id = sqlite3_column_int64(rows, 0);
            data->data = (uint8_t *)sqlite3_column_blob(rows, 1);
            data->size = (size_t)sqlite3_column_bytes(rows, 1);
        }
        *topic = topic_of(file, id);
    }
    return FV_OK;
}

static fv_status count_rows(db3 *file, fv_error *err) {
    FV_SCOPED(finalise) sqlite3_stmt *rows = NULL;
    FV_TRY(prepare(file, "SELECT topic_id, NULL FROM messages", &rows, err));
    file->salvaging = file->contents->damaged;
    for (size_t i = 0; i < file->count; i++) file->topics[i].messages = 0;
    for (topic_row *topic;; topic->messages++) {
        FV_TRY(next_row(file, rows, &topic, &(fv_bytes){0}, err));
        if (!topic) return FV_OK;
    }
}

static fv_status open_db3(const char *path, fv_contents *contents, void **self, fv_error *err) {
    db3 *file = *self = fv_duplicate(&(db3){.contents = contents}, 1, sizeof *file);
    if (!file) return fv_out_of_memory(err);
    FV_TRY(fv_salvage_open(path, &file->salvage, err));
    contents->damaged |= file->salvage.cut_short;
    FV_TRY(connect_to(path, &file->db, err));
    FV_TRY(read_topics(file, err));
    FV_TRY(count_rows(file, err));
    if (contents->damaged && !file->salvaging) FV_TRY(count_rows(file, err));
    for (size_t i = 0; i < file->count; i++)
        fv_contents_count(contents, file->topics[i].index, file->topics[i].messages);
    return FV_OK;
}

static fv_status select_messages(db3 *file, fv_error *err) {
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_appendall(text, "SELECT topic_id, data FROM messages WHERE topic_id IN (NULL");
    for (size_t i = 0; i < file->count; i++)
        if (fv_contents_follows(file->contents, file->topics[i].index))
            sqlite3_str_appendf(text, ", %lld", (long long)file->topics[i].id);
    sqlite3_str_appendall(text, ") ORDER BY timestamp, id");
    char *sql = sqlite3_str_finish(text);
    fv_status status = sql ? prepare(file, sql, &file->messages, err) : fv_out_of_memory(err);
    sqlite3_free(sql);
    return status;
}

static fv_status next_in_db3(void *self, fv_bag_message *message, fv_error *err) {
    db3 *file = self;
    if (!file->messages) FV_TRY(select_messages(file, err));
    for (topic_row *topic; !message->topic;) {
        FV_TRY(next_row(file, file->messages, &topic, &message->bytes, err));
        if (!topic) break;
        if (fv_contents_follows(file->contents, topic->index))
            message->topic = &file->contents->topics.items[topic->index];
    }
    return FV_OK;
}

const fv_storage fv_db3_storage = {"SQLite format 3", open_db3, next_in_db3, close_db3};
