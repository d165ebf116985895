#include "base/maths.h"
#include "drawn_views.h"
#include "jobs/job_memory.h"
#include "memory/batch.h"
#include "memory/name.h"

#include <fovea/views.h>

static const char *undo(fv_memory *memory) {
    static fv_change change;
    assert_ok(fv_memory_undo(memory, &change, &test_error));
    return change.summary;
}

/* Looks for a stretch from the middle of the view's JPEG. */
static bool file_holds_view(const char *path, int number) {
    FV_SCOPED(fv_stored_view_free) fv_stored_view stored = store_view(number);
    FV_SCOPED(fv_bytes_free) fv_bytes file = test_read_file(path);
    return memmem(file.data, file.size, stored.picture.data + stored.picture.size / 2, 32) != NULL;
}

static void each_change_is_undone_in_turn(void **state) {
    (void)state;
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    assert_ok(add_view(memory, "cup", 1));
    assert_ok(add_view(memory, "pen", 2));
    assert_ok(fv_memory_rename(memory, "cup", "mug", &test_error));
    assert_ok(fv_memory_merge(memory, "pen", "mug", &test_error));
    assert_ok(fv_memory_forget(memory, "mug", &test_error));
    assert_ok(add_view(memory, "mug", 3));
    const char *steps[][2] = {{"learn mug", ""},
                              {"forget mug", "mug:2 "},
                              {"merge pen into mug", "mug:1 pen:1 "},
                              {"rename cup to mug", "cup:1 pen:1 "},
                              {"learn pen", "cup:1 "},
                              {"learn cup", ""}};
    for (size_t i = 0; i < FV_COUNT(steps); i++) {
        assert_string_equal(undo(memory), steps[i][0]);
        assert_string_equal(contents(memory), steps[i][1]);
    }
    fv_change change;
    assert_fails(fv_memory_undo(memory, &change, &test_error), FV_ERR_NOT_FOUND, "nothing to undo");
}

static void a_view_is_kept_once_and_undoing_its_second_lesson_loses_nothing(void **state) {
    (void)state;
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    assert_ok(add_view(memory, "cup", 1));
    assert_ok(add_view(memory, "mug", 1));
    assert_ok(add_view(memory, "mug", 2));
    assert_ok(fv_memory_merge(memory, "mug", "cup", &test_error));
    assert_ok(add_view(memory, "cup", 2));
    assert_string_equal(contents(memory), "cup:2 ");
    assert_string_equal(undo(memory), "learn cup");
    assert_string_equal(contents(memory), "cup:2 ");
    assert_string_equal(undo(memory), "merge mug into cup");
    assert_string_equal(contents(memory), "cup:1 mug:2 ");
}

static void a_group_is_one_change(void **state) {
    (void)state;
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    assert_ok(add_view(memory, "cup", 1));
    fv_memory_begin_group(memory, "tidy up");
    assert_ok(add_view(memory, "pen", 2));
    assert_fails(fv_memory_forget(memory, "hat", &test_error), FV_ERR_NOT_FOUND, "hat");
    assert_ok(fv_memory_rename(memory, "cup", "mug", &test_error));
    assert_ok(fv_memory_rename(memory, "mug", "jug", &test_error));
    fv_memory_end_group(memory);
    assert_string_equal(undo(memory), "tidy up");
    assert_string_equal(contents(memory), "cup:1 ");
}

static void a_batch_is_saved_at_its_end_without_its_failed_steps(void **state) {
    (void)state;
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    FV_SCOPED(fv_memory_close_at) fv_memory *onlooker = open_memory("m");
    assert_ok(fv_memory_begin_batch(memory, &test_error));
    assert_ok(add_view(memory, "cup", 1));
    assert_fails(fv_memory_forget(memory, "hat", &test_error), FV_ERR_NOT_FOUND, "hat");
    assert_ok(add_view(memory, "pen", 2));
    assert_string_equal(contents(onlooker), "");
    assert_ok(fv_memory_end_batch(memory, &test_error));
    assert_string_equal(contents(onlooker), "cup:1 pen:1 ");
}

static void history_is_bounded_and_then_forgotten_pictures_go(void **state) {
    (void)state;
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    assert_ok(add_view(memory, "cup", 1));
    assert_ok(fv_memory_forget(memory, "cup", &test_error));
    for (int i = 0; i < FV_UNDO_LEVELS; i++) {
        assert_true(file_holds_view("m", 1));
        assert_ok(add_view(memory, "pen", 2 + i));
    }
    assert_false(file_holds_view("m", 1));
    for (int i = 0; i < FV_UNDO_LEVELS; i++) assert_string_equal(undo(memory), "learn pen");
    fv_change change;
    assert_fails(fv_memory_undo(memory, &change, &test_error), FV_ERR_NOT_FOUND, "nothing to undo");
}

static void purge_erases_pictures_caches_and_name(void **state) {
    (void)state;
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    assert_ok(add_view(memory, "passport", 1));
    assert_ok(fv_memory_forget(memory, "passport", &test_error));
    assert_ok(add_view(memory, "passport", 2));
    assert_ok(add_view(memory, "pen", 3));
    assert_true(file_holds_view("m", 1) && file_holds_view("m", 2));
    assert_ok(fv_memory_purge(memory, "passport", &test_error));
    assert_false(file_holds_view("m", 1) || file_holds_view("m", 2));
    assert_true(file_holds_view("m", 3));
    FV_SCOPED(fv_bytes_free) fv_bytes file = test_read_file("m");
    assert_null(memmem(file.data, file.size, "passport", strlen("passport")));
    assert_null(memmem(file.data, file.size, "of view 2", strlen("of view 2")));

    fv_change change;
    assert_fails(fv_memory_undo(memory, &change, &test_error), FV_ERR_UNSUPPORTED, "purge");
    assert_string_equal(contents(memory), "pen:1 ");
    assert_string_equal(undo(memory), "learn pen");
}

static void a_purge_finds_the_views_that_went_under_an_earlier_name(void **state) {
    (void)state;
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    assert_ok(add_view(memory, "cup", 1));
    assert_ok(fv_memory_rename(memory, "cup", "bowl", &test_error));
    assert_ok(fv_memory_forget(memory, "bowl", &test_error));
    assert_ok(add_view(memory, "cup", 2));
    assert_ok(add_view(memory, "cup", 3));
    assert_ok(fv_memory_forget_view(memory, "cup", 2, &test_error));
    assert_ok(fv_memory_rename(memory, "cup", "mug", &test_error));
    assert_ok(fv_memory_purge(memory, "mug", &test_error));
    assert_false(file_holds_view("m", 2) || file_holds_view("m", 3));
    assert_true(file_holds_view("m", 1));
}

static void refused_changes_change_nothing(void **state) {
    (void)state;
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    assert_ok(add_view(memory, "stapler", 1));
    assert_ok(add_view(memory, "teapot", 2));
    test_copy_file("m", "before");
    assert_fails(fv_memory_forget(memory, "Tea pot", &test_error), FV_ERR_NOT_FOUND,
                 "nearest name is \"teapot\"");
    assert_fails(fv_memory_purge(memory, "stpler", &test_error), FV_ERR_NOT_FOUND,
                 "nearest name is \"stapler\"");
    assert_fails(fv_memory_rename(memory, "teapot", "stapler", &test_error), FV_ERR_EXISTS,
                 "merge");
    assert_fails(fv_memory_merge(memory, "teapot", "teapot", &test_error), FV_ERR_ARGUMENT,
                 "itself");
    assert_fails(fv_memory_merge(memory, "teapot", "pot", &test_error), FV_ERR_NOT_FOUND,
                 "\"pot\"");
    assert_true(test_files_equal("m", "before"));
}

static void names_follow_the_rules(void **state) {
    (void)state;
    char longest[FV_NAME_MAX + 2] = {0};
    memset(longest, 'a', FV_NAME_MAX);
    assert_ok(fv_name_check(longest, &test_error));
    longest[FV_NAME_MAX] = 'a';
    const char *wrong[] = {"",         " cup",    "cup ",         "a\nb", "a\x1b[1m",
                           "\xc2\x9b", "caf\xe9", "\xed\xa0\x80", longest};
    for (size_t i = 0; i < FV_COUNT(wrong); i++)
        assert_fails(fv_name_check(wrong[i], &test_error), FV_ERR_ARGUMENT, "name");

    const char *files[][2] = {{"茶碗 é", "茶碗 é"}, {"..", "%2E."},
                              {"../x", "%2E.%2Fx"}, {"100% juice", "100% juice"},
                              {"a%2Fb", "a%252Fb"}, {"'; DROP--", "'; DROP--"}};
    for (size_t i = 0; i < FV_COUNT(files); i++) {
        assert_ok(fv_name_check(files[i][0], &test_error));
        fv_file_name file = fv_name_to_file(files[i][0]), name = fv_name_from_file(files[i][1]);
        assert_string_equal(file.text, files[i][1]);
        assert_string_equal(name.text, files[i][0]);
    }
}

static void both_spellings_of_an_accent_are_one_name(void **state) {
    (void)state;
    const char *joined = "caf\u00E9", *split = "cafe\u0301";
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    assert_ok(add_view(memory, split, 1));
    assert_ok(add_view(memory, joined, 2));
    assert_ok(add_view(memory, "cafe", 3));
    assert_string_equal(contents(memory), "cafe:1 cafe\u0301:2 ");
    FV_SCOPED(fv_view_free) fv_view view = {0};
    assert_ok(fv_memory_view(memory, joined, 1, &view.picture, &view.mask, &test_error));
    assert_fails(fv_memory_rename(memory, "cafe", joined, &test_error), FV_ERR_EXISTS, "already");
    assert_fails(fv_memory_merge(memory, joined, split, &test_error), FV_ERR_ARGUMENT, "itself");
    assert_ok(fv_memory_rename(memory, split, joined, &test_error));
    assert_ok(fv_memory_merge(memory, "cafe", split, &test_error));
    assert_string_equal(contents(memory), "caf\u00E9:3 ");
    assert_ok(fv_memory_forget(memory, split, &test_error));
    assert_true(file_holds_view("m", 2));
    assert_ok(fv_memory_purge(memory, split, &test_error));
    assert_false(file_holds_view("m", 2));
}

static void a_purge_finds_a_name_that_came_back_in_the_other_spelling(void **state) {
    (void)state;
    const char *joined = "caf\u00E9", *split = "cafe\u0301";
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    assert_ok(add_view(memory, joined, 1));
    assert_ok(fv_memory_forget(memory, joined, &test_error));
    assert_ok(add_view(memory, split, 2));
    assert_ok(fv_memory_purge(memory, joined, &test_error));
    assert_string_equal(contents(memory), "");
    assert_false(file_holds_view("m", 1) || file_holds_view("m", 2));

    assert_ok(add_view(memory, joined, 3));
    assert_ok(fv_memory_rename(memory, joined, split, &test_error));
    assert_ok(fv_memory_purge(memory, joined, &test_error));
    assert_false(file_holds_view("m", 3));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(each_change_is_undone_in_turn),
        scratch_test(a_view_is_kept_once_and_undoing_its_second_lesson_loses_nothing),
        scratch_test(a_group_is_one_change),
        scratch_test(a_batch_is_saved_at_its_end_without_its_failed_steps),
        scratch_test(history_is_bounded_and_then_forgotten_pictures_go),
        scratch_test(purge_erases_pictures_caches_and_name),
        scratch_test(a_purge_finds_the_views_that_went_under_an_earlier_name),
        scratch_test(refused_changes_change_nothing),
        scratch_test(both_spellings_of_an_accent_are_one_name),
        scratch_test(a_purge_finds_a_name_that_came_back_in_the_other_spelling),
        cmocka_unit_test(names_follow_the_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
