#include "drawn_views.h"
#include "jobs/job_memory.h"

#include <sqlite3.h>
#include <sys/wait.h>
#include <unistd.h>

/* Made by the first release, and never to be made again: views 1 and 2 of "cup", 3 of "茶碗", and 4
 * of "pen", which was then forgotten. */
#define FORMAT_1 FV_SOURCE_DIR "/tests/memory/format1.fovea"

static void run_sql(const char *path, const char *sql) {
    sqlite3 *db;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

static void assert_view_is(fv_memory *memory, const char *name, size_t index, int number) {
    FV_SCOPED(fv_view_free) fv_view want = draw_view(number);
    FV_SCOPED(fv_view_free) fv_view got = {0};
    assert_ok(fv_memory_view(memory, name, index, &got.picture, &got.mask, &test_error));
    assert_near(test_picture_difference(&got.picture, &want.picture), 0, 2);
    assert_near(test_picture_difference(&got.mask, &want.mask), 0, 0);
}

static void a_format_1_file_opens_whole(void **state) {
    (void)state;
    test_copy_file(FORMAT_1, "m");
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    assert_string_equal(contents(memory), "cup:2 茶碗:1 ");
    assert_view_is(memory, "cup", 0, 1);
    assert_view_is(memory, "cup", 1, 2);
    assert_view_is(memory, "茶碗", 0, 3);
    fv_change change;
    assert_ok(fv_memory_undo(memory, &change, &test_error));
    assert_view_is(memory, "pen", 0, 4);
}

static void assert_refused(const char *path, fv_status status, const char *words) {
    test_copy_file(path, "before");
    fv_memory *memory;
    fv_status got = fv_memory_open(path, FV_MEMORY_CREATE, &memory, &test_error);
    if (got == FV_OK) got = add_view(memory, "hat", 9);
    fv_memory_close(memory);
    assert_fails(got, status, words);
    assert_non_null(strstr(test_error.message, path));
    assert_true(test_files_equal(path, "before"));
}

static void foreign_and_newer_files_are_left_untouched(void **state) {
    (void)state;
    test_write_text("one-byte", "\n");
    assert_refused("one-byte", FV_ERR_FORMAT, "not a Fovea memory");
    test_copy_file(TEST_PHOTO("plain.jpg"), "photo");
    assert_refused("photo", FV_ERR_FORMAT, "not a Fovea memory");
    run_sql("other", "PRAGMA journal_mode = WAL; CREATE TABLE views (x)");
    assert_refused("other", FV_ERR_FORMAT, "not a Fovea memory");
    test_copy_file(FORMAT_1, "future");
    run_sql("future", "PRAGMA user_version = 2");
    assert_refused("future", FV_ERR_UNSUPPORTED, "newer Fovea");
}

static void damaged_files_are_left_untouched(void **state) {
    (void)state;
    test_copy_cut_short(FORMAT_1, "cut");
    assert_refused("cut", FV_ERR_FORMAT, "damaged");
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = test_read_file(FORMAT_1);
    const size_t page = 8192;
    for (size_t at = page; at < bytes.size; at += page) {
        bytes.data[at] ^= 0xff;
        test_write_file("scratched", bytes.data, bytes.size);
        assert_refused("scratched", FV_ERR_FORMAT, "damaged");
        bytes.data[at] ^= 0xff;
    }
}

static void a_changed_picture_is_noticed(void **state) {
    (void)state;
    test_copy_file(FORMAT_1, "m");
    run_sql("m", "UPDATE pictures SET picture = (SELECT picture FROM pictures WHERE view = 2)");
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    fv_view view;
    assert_fails(fv_memory_view(memory, "cup", 0, &view.picture, &view.mask, &test_error),
                 FV_ERR_FORMAT, "damaged");
}

static void only_creating_makes_a_file_and_any_name_is_a_file(void **state) {
    (void)state;
    const char *names[] = {":memory:", "file:m?mode=memory"};
    for (size_t i = 0; i < 2; i++) {
        fv_memory *memory;
        assert_fails(fv_memory_open(names[i], FV_MEMORY_EXISTING, &memory, &test_error),
                     FV_ERR_NOT_FOUND, "fovea learn");
        assert_false(test_file_exists(names[i]));
        fv_memory_close(open_memory(names[i]));
        assert_true(test_file_exists(names[i]));
    }
}

static void writers_that_start_together_lose_nothing(void **state) {
    (void)state;
    enum { WRITERS = 3, VIEWS = 6 };
    for (int writer = 0; writer < WRITERS; writer++) {
        if (fork() != 0) continue;
        fv_memory *memory;
        fv_status status = fv_memory_open("m", FV_MEMORY_CREATE, &memory, &test_error);
        for (int i = 0; i < VIEWS && status == FV_OK; i++)
            status = add_view(memory, "cup", writer * VIEWS + i);
        _exit((int)status);
    }
    for (int writer = 0, ending; writer < WRITERS; writer++) {
        assert_true(wait(&ending) > 0);
        assert_int_equal(ending, 0);
    }
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    assert_string_equal(contents(memory), "cup:18 ");
}

static size_t view_cache_size(fv_memory *memory, int64_t id, fv_cache_tag tag) {
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = {0};
    assert_ok(fv_memory_read_view_cache(memory, id, tag, &bytes, &test_error));
    return bytes.size;
}

static size_t shared_cache_size(fv_memory *memory, uint64_t digest) {
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = {0};
    assert_ok(fv_memory_read_shared_cache(memory, drawn_tag, digest, &bytes, &test_error));
    return bytes.size;
}

static void stale_and_damaged_caches_read_as_missing(void **state) {
    (void)state;
    const fv_cache_tag newer = {drawn_tag.kind, drawn_tag.version + 1};
    const fv_bytes caches[] = {{(uint8_t *)"gone", 4}, {(uint8_t *)"fresh", 5}};
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    assert_ok(add_view(memory, "cup", 1));
    assert_int_equal(view_cache_size(memory, 1, drawn_tag), strlen("cache of view 1"));
    assert_int_equal(view_cache_size(memory, 1, newer), 0);
    fv_memory_keep_view_caches(memory, newer, (int64_t[]){77, 1}, caches, 2);
    fv_memory_keep_shared_cache(memory, drawn_tag, UINT64_MAX, &caches[1]);
    assert_int_equal(view_cache_size(memory, 1, newer), 5);
    assert_int_equal(view_cache_size(memory, 77, newer), 0);
    assert_int_equal(shared_cache_size(memory, UINT64_MAX), 5);
    assert_int_equal(shared_cache_size(memory, 1), 0);
    run_sql("m", "UPDATE view_caches SET bytes = x'01'; UPDATE shared_caches SET bytes = x'01'");
    assert_int_equal(view_cache_size(memory, 1, newer), 0);
    assert_int_equal(shared_cache_size(memory, UINT64_MAX), 0);
}

static void a_cache_is_not_kept_while_another_handle_reads(void **state) {
    (void)state;
    FV_SCOPED(fv_memory_close_at) fv_memory *reader = open_memory("m");
    FV_SCOPED(fv_memory_close_at) fv_memory *writer = open_memory("m");
    assert_ok(fv_memory_begin_reading(reader, &test_error));
    assert_string_equal(contents(reader), "");
    fv_memory_keep_shared_cache(writer, drawn_tag, 1, &(fv_bytes){(uint8_t *)"late", 4});
    fv_memory_end_reading(reader);
    assert_int_equal(shared_cache_size(writer, 1), 0);
    assert_ok(add_view(writer, "cup", 1));
}

static uint64_t digest_of(fv_memory *memory) {
    FV_SCOPED(fv_catalogue_free) fv_catalogue catalogue = {0};
    assert_ok(fv_memory_catalogue(memory, &catalogue, &test_error));
    assert_int_equal(catalogue.object_count, 2);
    assert_int_equal(catalogue.view_count, 4);
    assert_string_equal(catalogue.names[catalogue.views[1].object], "cup");
    return catalogue.digest;
}

static void the_catalogue_ignores_the_order_of_teaching(void **state) {
    (void)state;
    FV_SCOPED(fv_memory_close_at) fv_memory *first = open_memory("first");
    FV_SCOPED(fv_memory_close_at) fv_memory *second = open_memory("second");
    for (int i = 0; i < 4; i++) {
        assert_ok(add_view(first, i % 2 ? "cup" : "pen", i));
        assert_ok(add_view(second, i % 2 ? "pen" : "cup", 3 - i));
    }
    assert_true(digest_of(first) == digest_of(second));
    assert_ok(fv_memory_rename(second, "pen", "pin", &test_error));
    assert_true(digest_of(first) != digest_of(second));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_format_1_file_opens_whole),
        scratch_test(foreign_and_newer_files_are_left_untouched),
        scratch_test(damaged_files_are_left_untouched),
        scratch_test(a_changed_picture_is_noticed),
        scratch_test(only_creating_makes_a_file_and_any_name_is_a_file),
        scratch_test(writers_that_start_together_lose_nothing),
        scratch_test(stale_and_damaged_caches_read_as_missing),
        scratch_test(a_cache_is_not_kept_while_another_handle_reads),
        scratch_test(the_catalogue_ignores_the_order_of_teaching),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
