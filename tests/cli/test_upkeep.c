/* Teaching, and looking after the memory, through the command. */
#include "base/maths.h"
#include "image/image.h"
#include "io/file.h"
#include "support/command.h"

#include <fovea/photo.h>

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CARD TEST_PHOTO("upright.png")
#define OTHER TEST_PHOTO("other.png")

static void assert_listing(const char *want) {
    run_fovea(0, "list");
    assert_string_equal(test_stdout(), want);
}

static void write_mask(const char *path, int width, int height, fv_box box, int value) {
    FV_SCOPED(fv_image_free) fv_image mask = {0};
    assert_ok(fv_image_create(width, height, 1, &mask, &test_error));
    fv_image window = fv_image_window(&mask, box);
    for (int y = 0; y < window.height; y++)
        memset(fv_image_row(&window, y), value, (size_t)window.width);
    assert_ok(fv_photo_write(path, &mask, &test_error));
}

static void a_failed_lesson_makes_no_file_and_changes_none(void **state) {
    (void)state;
    test_copy_cut_short(CARD, "cut.png");
    write_mask("blank.png", 200, 200, (fv_box){0}, 0);
    run_fovea(1, "learn", "card", CARD, "cut.png", "--json", "-m", "new/m");
    assert_string_equal(test_text(test_line(0), "input"), "cut.png");
    assert_false(test_file_exists("new"));

    run_fovea(0, "learn", "card", CARD);
    test_copy_file("memory.fovea", "before");
    run_fovea(1, "learn", "card", OTHER, "blank.png", OTHER, "--json");
    assert_contains(test_text(test_line(0), "error"), "blank.png: ");
    run_fovea(1, "learn", "card", OTHER, "--box", "500,0,9,9");
    assert_contains(test_stderr(), "other.png: the box 500,0,9,9 lies outside");
    test_write_text("empty.jpg", "");
    run_fovea(1, "learn", "card", OTHER, "empty.jpg");
    assert_contains(test_stderr(), "empty.jpg: the file is empty");
    run_fovea(1, "learn", "card", OTHER, "cut.png");
    assert_contains(test_stderr(), "cut.png: the PNG is damaged or cut short");
    assert_true(test_files_equal("memory.fovea", "before"));

    run_fovea(1, "learn", "card", CARD, "-m", "blank.png");
    assert_contains(test_stderr(), "blank.png: this is not a Fovea memory");
}

static void too_many_photos_are_refused_before_any_is_read(void **state) {
    (void)state;
    for (int i = 0; i <= 400; i++) {
        FV_OWNED char *path = fv_format("many/%d.jpg", i);
        test_write_text(path, "");
    }
    run_fovea(1, "learn", "card", "many");
    assert_contains(test_stderr(), "at most 400 photos");
}

static void a_mask_beside_the_photo_says_where_the_object_is(void **state) {
    (void)state;
    const fv_box half = {30, 20, 60, 90};
    test_copy_file(CARD, "a.png");
    write_mask("a.mask.png", 240, 180, half, 1);
    run_fovea(0, "learn", "half", "a.mask.png", "a.png", "--json");
    assert_int_equal(test_number(test_line(0), "views"), 1);
    assert_near(
        fv_box_overlap(test_box(json_array_get(test_array(test_line(0), "boxes"), 0)), half), 1,
        0.02);
    write_mask("a.mask.png", 120, 90, half, 255);
    run_fovea(1, "learn", "half", "a.png");
    assert_contains(test_stderr(), "a.mask.png: the mask is 120 x 90");
}

static void a_tree_is_one_change_and_a_bad_object_spoils_no_other(void **state) {
    (void)state;
    test_copy_file(CARD, "tree/bad/1.png");
    test_copy_cut_short(CARD, "tree/bad/2.png");
    test_copy_file(CARD, "tree/card/1.png");
    test_copy_file(TEST_PHOTO("plain.jpg"), "tree/card/2.jpg");
    test_copy_file(OTHER, "tree/other/1.png");
    test_write_text("tree/.git/HEAD", "");
    run_fovea(1, "learn", "--tree", "tree", "--json");
    assert_int_equal(test_line_count(), 3);
    assert_contains(test_text(test_line(0), "error"), "tree/bad/2.png");
    assert_string_equal(test_text(test_line(1), "object"), "card");
    assert_listing("card: 2 views\nother: 1 view\n");
    run_fovea(0, "undo");
    assert_string_equal(test_stdout(), "undone: learn --tree tree\n");
    assert_listing("");
    run_fovea(1, "learn", "--tree", "tree/card");
    assert_contains(test_stderr(), "no subfolders");
}

static void twins_are_warned_of_and_named_as_rivals(void **state) {
    (void)state;
    run_fovea(0, "learn", "first", CARD);
    assert_string_equal(test_stderr(), "");
    run_fovea(0, "learn", "second", TEST_PHOTO("plain.jpg"));
    assert_contains(test_stderr(), "\"second\" cannot be told apart from \"first\"");
    run_fovea(0, "recognize", "--json", TEST_PHOTO("card.webp"));
    assert_string_not_equal(test_text(test_line(0), "rival"), test_text(test_line(0), "best"));
}

static void objects_are_renamed_merged_forgotten_and_brought_back(void **state) {
    (void)state;
    run_fovea(0, "learn", "card", CARD);
    run_fovea(0, "learn", "other", OTHER);
    run_fovea(0, "rename", "card", "トランプ é");
    run_fovea(0, "recognize", "--json", CARD);
    assert_string_equal(test_text(test_line(0), "object"), "トランプ é");
    run_fovea(0, "forget", "other", "トランプ é");
    assert_listing("");
    run_fovea(0, "undo");
    run_fovea(0, "merge", "other", "トランプ é");
    run_fovea(0, "list", "--json");
    assert_string_equal(test_stdout(), "{\"object\": \"トランプ é\", \"views\": 2}\n");
    run_fovea(0, "forget", "トランプ é", "--purge");
    run_fovea(1, "undo");
    assert_listing("");
}

static void a_purge_of_several_stops_at_an_unknown_name(void **state) {
    (void)state;
    run_fovea(0, "learn", "card", CARD);
    run_fovea(0, "learn", "other", OTHER);
    run_fovea(0, "learn", "last", CARD);
    run_fovea(1, "forget", "--purge", "card", "other", "lost", "last");
    assert_string_equal(test_stdout(), "card: erased for good\nother: erased for good\n");
    assert_listing("last: 1 view\n");
    run_fovea(1, "forget", "--purge", "card");
}

static void an_export_is_learned_back_exactly_and_stays_in_its_folder(void **state) {
    (void)state;
    const char *listing = "../x: 2 views\na/b: 1 view\n";
    run_fovea(0, "learn", "../x", CARD, TEST_PHOTO("plain.jpg"));
    run_fovea(0, "learn", "a/b", OTHER);
    run_fovea(0, "recognize", "--json", TEST_PHOTO("card.webp"));
    FV_OWNED char *answer = fv_duplicate_text(test_stdout());
    run_fovea(0, "export", "out");
    assert_true(fv_is_folder("out/%2E.%2Fx") && fv_is_folder("out/a%2Fb"));
    run_fovea(1, "export", "out");
    assert_contains(test_stderr(), "new or empty");

    run_fovea(0, "learn", "--tree", "out");
    assert_listing(listing);
    assert_int_equal(unlink("memory.fovea"), 0);
    run_fovea(0, "learn", "--tree", "out");
    assert_listing(listing);
    run_fovea(0, "recognize", "--json", TEST_PHOTO("card.webp"));
    assert_string_equal(test_stdout(), answer);
}

static void names_in_any_script_survive_saving_loading_and_output(void **state) {
    (void)state;
    const char *name = "ポット, чайник ☕", *from_macos = "ホ\u309Aット, чайник ☕";
    test_copy_file(CARD, "写真 é.png");
    run_fovea(0, "learn", name, "写真 é.png", "-m", "память");
    run_fovea(0, "export", "выход", "-m", "память");
    run_fovea(0, "learn", "--tree", "выход");
    assert_listing("ポット, чайник ☕: 1 view\n");
    run_fovea(0, "find", "写真 é.png", "--only", from_macos, "--json", "--draw", "图");
    assert_string_equal(test_text(test_line(0), "input"), "写真 é.png");
    assert_string_equal(
        test_text(json_array_get(test_array(test_line(0), "detections"), 0), "object"), name);
    assert_true(test_file_exists("图/写真 é.find.jpg"));
}

static void a_folder_named_like_a_mask_is_still_learned(void **state) {
    (void)state;
    test_copy_file(CARD, "tree/a.mask.png/card.png");
    run_fovea(0, "learn", "--tree", "tree");
    assert_listing("a.mask.png: 1 view\n");
}

static void a_photo_in_place_of_the_name_gets_a_warning(void **state) {
    (void)state;
    test_copy_file(CARD, "front.png");
    run_fovea(0, "learn", "front.png", OTHER);
    assert_contains(test_stderr(), "front.png was taken as the object's name");
    test_copy_file(CARD, "card/front.png");
    run_fovea(0, "learn", "card", "card");
    assert_string_equal(test_stderr(), "");
}

static void the_sheet_shows_each_view_and_dims_what_is_not_the_object(void **state) {
    (void)state;
    run_fovea(0, "learn", "../x", TEST_PHOTO("cutout-green.png"));
    run_fovea(0, "show", "../x", "--draw", "out", "--json");
    assert_string_equal(test_text(test_line(0), "drawing"), "out/%2E.%2Fx.show.png");
    FV_SCOPED(fv_photo_free) fv_photo sheet = {0};
    assert_ok(fv_photo_read("out/%2E.%2Fx.show.png", 0, &sheet, &test_error));
    size_t red = 0, dimmed_backdrop = 0;
    for (size_t i = 0; i < fv_image_area(&sheet.picture); i++) {
        const uint8_t *rgb = sheet.picture.pixels + 3 * i;
        red += rgb[0] > 180 && rgb[1] < 70;
        dimmed_backdrop += rgb[0] == 128 / 3 && rgb[1] == 128 / 3;
    }
    assert_true(red > 3000 && dimmed_backdrop > 3000);
}

static void a_read_only_memory_answers_and_refuses_changes(void **state) {
    (void)state;
    run_fovea(0, "learn", "card", CARD, "-m", "shelf/m", "--features", "histogram");
    test_copy_file("shelf/m", "before");
    const mode_t file_modes[] = {0444, 0644};
    for (size_t i = 0; i < FV_COUNT(file_modes); i++) {
        assert_int_equal(chmod("shelf/m", file_modes[i]) | chmod("shelf", 0555), 0);
        run_fovea(0, "recognize", "--json", CARD, "-m", "shelf/m");
        assert_string_equal(test_text(test_line(0), "object"), "card");
        run_fovea(1, "forget", "card", "-m", "shelf/m");
        assert_contains(test_stderr(), "read-only");
    }
    assert_int_equal(chmod("shelf", 0755), 0);
    assert_true(test_files_equal("shelf/m", "before"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_failed_lesson_makes_no_file_and_changes_none),
        scratch_test(too_many_photos_are_refused_before_any_is_read),
        scratch_test(a_mask_beside_the_photo_says_where_the_object_is),
        scratch_test(a_tree_is_one_change_and_a_bad_object_spoils_no_other),
        scratch_test(twins_are_warned_of_and_named_as_rivals),
        scratch_test(objects_are_renamed_merged_forgotten_and_brought_back),
        scratch_test(a_purge_of_several_stops_at_an_unknown_name),
        scratch_test(an_export_is_learned_back_exactly_and_stays_in_its_folder),
        scratch_test(names_in_any_script_survive_saving_loading_and_output),
        scratch_test(a_folder_named_like_a_mask_is_still_learned),
        scratch_test(a_photo_in_place_of_the_name_gets_a_warning),
        scratch_test(the_sheet_shows_each_view_and_dims_what_is_not_the_object),
        scratch_test(a_read_only_memory_answers_and_refuses_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
