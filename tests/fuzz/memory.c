/* A memory, which is read and then changed. The input is a whole file, or else pieces that each put
 * a value into a sound one: the first byte chooses the column, and the second the row and type. */
#include "harness.h"

#include "base/maths.h"
#include "io/file.h"
#include "jobs/job_memory.h"
#include "memory/database.h"
#include "recognition/description.h"

#define VALUE "CASE ?1 / 4 % 4 WHEN 0 THEN ?2 WHEN 1 THEN CAST(?2 AS TEXT) WHEN 2 THEN 0 + ?2 END"
#define EDIT(table, column, key)                                                                   \
    "UPDATE " table " SET " column " = " VALUE " WHERE " key " = ?1 % 4 + 1"

static const char *const edits[] = {
    EDIT("pictures", "picture", "view"), EDIT("pictures", "mask", "view"),
    EDIT("pictures", "view", "view"),    EDIT("views", "object", "id"),
    EDIT("views", "id", "id"),           EDIT("changes", "summary", "id"),
    EDIT("changes", "id", "id"),         EDIT("moves", "was", "view"),
    EDIT("moves", "change", "view"),     EDIT("sqlite_sequence", "seq", "rowid"),
    EDIT("view_caches", "bytes", "view")};

static fv_bytes column(sqlite3_value *value) {
    const uint8_t *data = sqlite3_value_blob(value);
    return fuzz_bytes(data ? data : (const uint8_t *)"", (size_t)sqlite3_value_bytes(value));
}

static void digest(sqlite3_context *call, int count, sqlite3_value **values) {
    fuzz_require(count == 2);
    fv_stored_view view = {column(values[0]), column(values[1])};
    sqlite3_result_int64(call, (int64_t)fv_stored_view_digest(&view));
}

/* The digests are mended, or no changed picture would be decoded. */
static void write_edited(fv_bytes rest) {
    static fv_bytes sound;
    if (!sound.data)
        fuzz_require(fv_file_read(FV_SOURCE_DIR "/tests/memory/format1.fovea", SIZE_MAX, &sound,
                                  NULL) == FV_OK);
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    fuzz_require(fv_memory_open(fuzz_file("m", sound.data, sound.size), FV_MEMORY_EXISTING, &memory,
                                NULL) == FV_OK);
    sqlite3_create_function(memory->db, "digest_of", 2, SQLITE_UTF8, NULL, digest, NULL, NULL);
    fv_sql_script(memory, "PRAGMA foreign_keys = OFF; PRAGMA journal_mode = OFF; BEGIN", NULL);
    for (fv_bytes piece; fuzz_next_piece(&rest, &piece);) {
        if (piece.size < 2) continue;
        fv_bytes value = {piece.data + 2, piece.size - 2};
        fv_sql_run(memory, edits[piece.data[0] % FV_COUNT(edits)],
                   FV_SQL_VALUES(FV_SQL_INTEGER(piece.data[1]), FV_SQL_BLOB(value)), NULL);
    }
    fv_sql_script(memory,
                  "UPDATE views SET digest = digest_of(picture, mask) FROM pictures"
                  " WHERE view = id; COMMIT",
                  NULL);
}

static void read_view(fv_memory *memory, int64_t id) {
    FV_SCOPED(fv_stored_view_free) fv_stored_view stored = {0};
    FV_SCOPED(fv_view_free) fv_view view = {0};
    FV_SCOPED(fv_picture_free) fv_picture picture = {0};
    static uint64_t last_described;
    fv_look look;
    fv_error err;
    if (fv_memory_read_view(memory, id, &stored, &err) != FV_OK ||
        fv_view_decode(&stored, &view, &err) != FV_OK)
        return;
    /* Describing is the slow part, so it is kept for the first view, and for when that is new. */
    if (id != 1 || last_described == fv_stored_view_digest(&stored)) return;
    last_described = fv_stored_view_digest(&stored);
    fuzz_require(fv_picture_create(&view.picture, SIZE_MAX, &picture, &err) == FV_OK &&
                 fv_look_from_mask(&picture, &view.mask, &look, &err) == FV_OK);
    fuzz_require(fv_cache_is_sound(FV_PART_LOOK, &(fv_bytes){(uint8_t *)&look, sizeof look}));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char magic[] = "SQLite format 3";
    remove("m-journal");
    if (size >= sizeof magic && memcmp(data, magic, sizeof magic) == 0)
        fuzz_file("m", data, size);
    else
        write_edited(fuzz_bytes(data, size));
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_SCOPED(fv_catalogue_free) fv_catalogue all = {0};
    FV_SCOPED(fv_objects_free) fv_objects objects = {0};
    fv_change change;
    fv_error err;
    if (fv_memory_open("m", FV_MEMORY_EXISTING, &memory, &err) != FV_OK ||
        fv_memory_catalogue(memory, &all, &err) != FV_OK)
        return 0;
    for (size_t v = 0; v < all.view_count; v++) read_view(memory, all.views[v].id);
    fv_memory_undo(memory, &change, &err);
    fv_memory_merge(memory, "pen", "cup", &err);
    fv_memory_list(memory, &objects, &err);
    return 0;
}
