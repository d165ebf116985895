/* Photos as people really save them, through the command. */
#include "base/box.h"
#include "base/maths.h"
#include "image/resize.h"
#include "support/command.h"

#include <fovea/photo.h>

#include <stdio.h>
#include <unistd.h>

#define CARD TEST_PHOTO("upright.png")

static const fv_box card_box = {30, 20, 120, 90};

static void teach_cards(void) {
    run_fovea(0, "learn", "card", CARD, "--box", "30,20,120,90");
    run_fovea(0, "learn", "other", TEST_PHOTO("other.png"), "--box", "30,20,120,90");
}

static void assert_card_found(const json_t *line, float scale) {
    const json_t *best = json_array_get(test_array(line, "detections"), 0);
    assert_string_equal(test_text(best, "object"), "card");
    assert_true(json_is_true(json_object_get(best, "trusted")));
    assert_near(fv_box_overlap(test_box(json_object_get(best, "box")),
                               fv_box_scale(card_box, scale, scale)),
                1, 0.25);
}

static void orientations_give_the_upright_answer_alone_in_a_list_and_in_a_folder(void **state) {
    (void)state;
    teach_cards();
    for (int orientation = 1; orientation <= 8; orientation++) {
        char from[sizeof TEST_PHOTO("exif1.jpg")], to[16];
        snprintf(from, sizeof from, TEST_PHOTO("exif%d.jpg"), orientation);
        snprintf(to, sizeof to, "d/%d", orientation);
        test_copy_file(from, to);
        run_fovea(0, "find", "--json", to, "--features", "histogram,sift");
        assert_card_found(test_line(0), 1);
    }
    run_fovea(0, "find", "--json", "d/1", "d/2", "d/3", "d/4", "d/5", "d/6", "d/7", "d/8", "d");
    assert_int_equal(test_line_count(), 16);
    for (size_t i = 0; i < 16; i++) assert_card_found(test_line(i), 1);
}

static void other_depths_colours_and_formats_are_recognised(void **state) {
    (void)state;
    teach_cards();
    run_fovea(0, "recognize", "--json", CARD, TEST_PHOTO("deep.png"), TEST_PHOTO("grey.png"),
              TEST_PHOTO("grey.jpg"), TEST_PHOTO("cmyk.jpg"), TEST_PHOTO("card.heic"),
              TEST_PHOTO("profile.jpg"), TEST_PHOTO("card.webp"));
    assert_int_equal(test_line_count(), 8);
    for (size_t i = 0; i < 8; i++) assert_string_equal(test_text(test_line(i), "object"), "card");
    assert_near(test_number(test_line(1), "score"), test_number(test_line(0), "score"), 0);
    assert_true(json_array_size(test_array(test_line(0), "features")) >= 2);
}

static void colour_under_transparency_has_no_effect(void **state) {
    (void)state;
    run_fovea(0, "learn", "--json", "oval", TEST_PHOTO("cutout-green.png"));
    assert_near(
        fv_box_overlap(test_box(json_array_get(test_array(test_line(0), "boxes"), 0)), card_box), 1,
        0.02);
    run_fovea(0, "learn", "--json", "oval", TEST_PHOTO("cutout-black.png"));
    assert_int_equal(test_number(test_line(0), "views"), 1);
}

static void a_folder_is_read_in_natural_order_by_content_without_its_junk(void **state) {
    (void)state;
    test_copy_file(TEST_PHOTO("plain.jpg"), "d/IMG_10.JPG");
    test_copy_file(CARD, "d/IMG_2.JPG");
    test_copy_file(TEST_PHOTO("plain.jpg"), "d/no extension");
    test_copy_file(CARD, "d/IMG_2.mask.png");
    test_copy_file(CARD, "d/inner/deeper.png");
    assert_int_equal(symlink(CARD, "d/写真.png"), 0);
    assert_int_equal(symlink("d", "link"), 0);
    const char *junk[] = {"d/.DS_Store", "d/Thumbs.db",    "d/._IMG_2.JPG",
                          "d/notes.txt", "bare/.DS_Store", "bare/Thumbs.db"};
    for (size_t i = 0; i < FV_COUNT(junk); i++) test_write_text(junk[i], "junk");

    run_fovea(0, "attend", "--json", "link/");
    const char *files[] = {"link/IMG_2.JPG", "link/IMG_10.JPG", "link/no extension",
                           "link/写真.png"};
    assert_int_equal(test_line_count(), FV_COUNT(files));
    for (size_t i = 0; i < FV_COUNT(files); i++) {
        assert_string_equal(test_text(test_line(i), "input"), "link/");
        assert_string_equal(test_text(test_line(i), "file"), files[i]);
        assert_int_equal(test_number(test_line(i), "frame"), i);
    }
    run_fovea(1, "attend", "--json", "bare");
    assert_contains(test_text(test_line(0), "error"), "bare: the folder holds no pictures");
}

static void a_file_name_that_is_not_utf8_still_gives_json(void **state) {
    (void)state;
    test_copy_file(CARD, "caf\xe9\"\n.png");
    run_fovea(0, "attend", "--json", "caf\xe9\"\n.png");
    assert_string_equal(test_text(test_line(0), "input"), "caf\xef\xbf\xbd\"\n.png");
}

static void bad_files_are_named_and_the_others_answered_in_order(void **state) {
    (void)state;
    teach_cards();
    test_copy_cut_short(TEST_PHOTO("plain.jpg"), "cut.jpg");
    test_write_text("empty.png", "");
    const char *verbs[] = {"recognize", "find", "attend"};
    const char *inputs[] = {"cut.jpg", CARD, "empty.png", "absent.jpg", TEST_PHOTO("huge.png")};
    for (size_t v = 0; v < FV_COUNT(verbs); v++) {
        run_fovea(1, verbs[v], "--json", inputs[0], inputs[1], inputs[2], inputs[3], inputs[4]);
        assert_int_equal(test_line_count(), FV_COUNT(inputs));
        for (size_t i = 0; i < FV_COUNT(inputs); i++) {
            assert_string_equal(test_text(test_line(i), "input"), inputs[i]);
            if (i == 1) continue;
            assert_contains(test_text(test_line(i), "error"), inputs[i]);
            assert_contains(test_stderr(), inputs[i]);
        }
        assert_null(json_object_get(test_line(1), "error"));
    }
    run_fovea(1, "match", "--json", "cut.jpg", CARD);
    assert_string_equal(test_text(test_line(0), "input"), "cut.jpg");
}

static void boxes_and_points_are_in_the_full_size_picture(void **state) {
    (void)state;
    enum { SCALE = 17 };
    {
        FV_SCOPED(fv_photo_free) fv_photo small = {0};
        FV_SCOPED(fv_image_free) fv_image large = {0};
        assert_ok(fv_photo_read(CARD, 0, &small, &test_error));
        assert_ok(fv_resize_by(&small.picture, SCALE, &large, &test_error));
        assert_ok(fv_photo_write("large.jpg", &large, &test_error));
    }
    run_fovea(0, "learn", "--json", "card", "large.jpg", "--box", "510,340,2040,1530");
    fv_box taught = test_box(json_array_get(test_array(test_line(0), "boxes"), 0));
    assert_near(fv_box_overlap(taught, fv_box_scale(card_box, SCALE, SCALE)), 1, 0.2);
    run_fovea(0, "find", "--json", "large.jpg");
    assert_card_found(test_line(0), SCALE);
#ifndef __SANITIZE_ADDRESS__
    assert_in_range(test_peak_megabytes(), 1, 499);
#endif

    run_fovea(0, "match", "--json", CARD, "large.jpg", "--set", "side=480");
    const json_t *matches = test_array(test_line(0), "matches");
    size_t right = 0;
    for (size_t i = 0; i < json_array_size(matches); i++) {
        fv_box pair = test_box(json_array_get(matches, i));
        right += hypotf((pair.w + 0.5f) / SCALE - 0.5f - pair.x,
                        (pair.h + 0.5f) / SCALE - 0.5f - pair.y) < 1;
    }
    assert_true(right >= 20 && right > json_array_size(matches) * 3 / 4);
}

static void drawings_overwrite_neither_each_other_nor_an_input(void **state) {
    (void)state;
    test_copy_file(CARD, "a/x.png");
    test_copy_file(TEST_PHOTO("grey.png"), "b/x.png");
    test_copy_file(TEST_PHOTO("plain.jpg"), "out/x.attend.jpg");
    run_fovea(0, "attend", "--json", "a/x.png", "b", "./out/x.attend.jpg", "--draw", "out");
    const char *drawings[] = {"out/x-2.attend.jpg", "out/x-3.attend.jpg",
                              "out/x.attend.attend.jpg"};
    for (size_t i = 0; i < FV_COUNT(drawings); i++)
        assert_string_equal(test_text(test_line(i), "drawing"), drawings[i]);
    assert_true(test_files_equal("out/x.attend.jpg", TEST_PHOTO("plain.jpg")));

    FV_SCOPED(fv_photo_free) fv_photo plain = {0};
    FV_SCOPED(fv_photo_free) fv_photo drawn = {0};
    assert_ok(fv_photo_read(CARD, 0, &plain, &test_error));
    assert_ok(fv_photo_read(drawings[0], 0, &drawn, &test_error));
    /* More than JPEG alone changes, and less than another picture would. */
    assert_in_range(test_picture_difference(&plain.picture, &drawn.picture), 3, 40);
}

static void answers_do_not_depend_on_the_thread_count(void **state) {
    (void)state;
    teach_cards();
    run_fovea(0, "find", "--json", "--all", "--threads", "1", CARD, TEST_PHOTO("other.png"),
              TEST_PHOTO("plain.jpg"));
    FV_OWNED char *alone = fv_duplicate_text(test_stdout());
    run_fovea(0, "find", "--json", "--all", "--threads", "5", CARD, TEST_PHOTO("other.png"),
              TEST_PHOTO("plain.jpg"));
    assert_string_equal(test_stdout(), alone);
}

static void only_limits_the_search_to_taught_names(void **state) {
    (void)state;
    teach_cards();
    run_fovea(0, "find", "--json", CARD, TEST_PHOTO("other.png"), "--only", "card");
    assert_card_found(test_line(0), 1);
    assert_int_equal(json_array_size(test_array(test_line(1), "detections")), 0);
    run_fovea(1, "find", CARD, "--only", "crad");
    assert_contains(test_stderr(), "the nearest name is \"card\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(orientations_give_the_upright_answer_alone_in_a_list_and_in_a_folder),
        scratch_test(other_depths_colours_and_formats_are_recognised),
        scratch_test(colour_under_transparency_has_no_effect),
        scratch_test(a_folder_is_read_in_natural_order_by_content_without_its_junk),
        scratch_test(a_file_name_that_is_not_utf8_still_gives_json),
        scratch_test(bad_files_are_named_and_the_others_answered_in_order),
        scratch_test(boxes_and_points_are_in_the_full_size_picture),
        scratch_test(drawings_overwrite_neither_each_other_nor_an_input),
        scratch_test(answers_do_not_depend_on_the_thread_count),
        scratch_test(only_limits_the_search_to_taught_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
