/* The two files that a search reads for itself: the list of names, and earlier sightings. */
#include "io/file.h"
#include "jobs/search/names.h"
#include "jobs/search/sightings.h"
#include "support/scratch.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTES(literal) (&(fv_bytes){(uint8_t *)(literal), sizeof(literal) - 1})
#define LIST FV_SCOPED(fv_name_list_free) fv_name_list

static void assert_reads_as_two(const fv_bytes *text) {
    LIST list = {0};
    assert_ok(fv_name_list_parse(text, &list, &test_error));
    assert_int_equal(list.count, 2);
    assert_string_equal(list.items[0], "a b");
    assert_string_equal(list.items[1], "é");
}

static void a_list_reads_the_same_however_it_was_saved(void **state) {
    (void)state;
    assert_reads_as_two(BYTES("a b\né\n"));
    assert_reads_as_two(BYTES("a b\ré"));
    assert_reads_as_two(BYTES("a b\né\ne\u0301"));
    assert_reads_as_two(BYTES("\uFEFFa b\r\né\r\n\x1A"));
    assert_reads_as_two(BYTES("\n \t\n  a b\u00A0\n\n\uFEFFé\t\na b\n\n"));
    assert_reads_as_two(BYTES("\xFF\xFE"
                              "a\0 \0b\0\r\0\n\0\xE9\0"));
    assert_reads_as_two(BYTES("\xFE\xFF\0a\0 \0b\0\n\0\xE9"));
}

static void a_bad_line_is_named(void **state) {
    (void)state;
    LIST list = {0};
    assert_fails(fv_name_list_parse(BYTES("mug\r\ncaf\xE9\r\n"), &list, &test_error), FV_ERR_FORMAT,
                 "line 2 is not UTF-8 text; save the list as plain text in UTF-8");
    assert_fails(fv_name_list_parse(BYTES("m\0u\0g\0"), &list, &test_error), FV_ERR_FORMAT,
                 "line 1 is not UTF-8");
    assert_fails(fv_name_list_parse(BYTES("\xFF\xFEm\0u"), &list, &test_error), FV_ERR_FORMAT,
                 "not UTF-16");
    test_write_text("blank.txt", "\r\n  \r\n");
    assert_fails(fv_name_list_read("blank.txt", &list, &test_error), FV_ERR_FORMAT,
                 "blank.txt: the list is empty");
    test_write_text("table.txt", "mug\r\n\r\nshoe\t2\r\n");
    assert_fails(fv_name_list_read("table.txt", &list, &test_error), FV_ERR_FORMAT,
                 "table.txt: line 3: an object's name cannot hold");
}

static void a_list_may_come_through_a_pipe(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(dprintf(ends[1], "mug\nshoe\n"), 9);
    close(ends[1]);
    FV_OWNED char *path = fv_format("/dev/fd/%d", ends[0]);
    LIST list = {0};
    assert_ok(fv_name_list_read(path, &list, &test_error));
    close(ends[0]);
    assert_int_equal(list.count, 2);
    assert_string_equal(list.items[1], "shoe");
    assert_int_equal(mkfifo("idle", S_IRWXU), 0);
    assert_fails(fv_name_list_read("idle", &list, &test_error), FV_ERR_FORMAT,
                 "idle: nothing came");
}

static void too_many_names_are_refused_but_repeats_do_not_count(void **state) {
    (void)state;
    LIST list = {0};
    for (int i = 0; i < 2 * FV_SEARCH_MAX_NAMES; i++) {
        char name[16];
        snprintf(name, sizeof name, "thing %d", i / 2);
        assert_ok(fv_name_list_add(&list, name, &test_error));
    }
    assert_fails(fv_name_list_add(&list, "one more", &test_error), FV_ERR_LIMIT, "at most 256");
}

static void each_untaught_name_gets_its_nearest(void **state) {
    (void)state;
    fv_objects taught = {
        (fv_object[]){{"kettle", 1}, {"mug", 1}, {"shirt", 1}, {"shoe", 1}, {"shoes", 1}}, 5};
    LIST list = {0};
    assert_ok(fv_name_list_parse(BYTES("mug\nshoe"), &list, &test_error));
    assert_ok(fv_name_list_check(&list, &taught, &test_error));
    assert_ok(fv_name_list_parse(BYTES("shoo\nKettle"), &list, &test_error));
    assert_fails(fv_name_list_check(&list, &taught, &test_error), FV_ERR_NOT_FOUND,
                 "\"shoo\" (nearest: \"shoe\", \"shoes\", \"shirt\"); no object is called "
                 "\"Kettle\" (nearest: \"kettle\"");
}

static size_t sightings_of(const char *map) {
    FV_SCOPED(fv_sightings_free) fv_sightings sightings = {0};
    assert_ok(fv_sightings_load(map, &sightings, &test_error));
    return json_object_size(sightings.by_name);
}

static void sightings_belong_to_the_map_beside_them(void **state) {
    (void)state;
    FV_SCOPED(fv_sightings_free) fv_sightings saved = {0}, loaded = {0};
    assert_ok(fv_sightings_note(&saved, "mug", (fv_point3){9, 9, 9}, 0, &test_error));
    assert_ok(fv_sightings_note(&saved, "mug", (fv_point3){1.5f, -2, 0.8f}, 86400, &test_error));
    assert_ok(fv_make_folders("run", &test_error));
    assert_ok(fv_sightings_save("run/sightings.json", &saved, &test_error));
    assert_int_equal(sightings_of("run/map.yaml"), 1);
    assert_int_equal(sightings_of("run/office.yaml"), 0);
    assert_int_equal(sightings_of("map.yaml"), 0);

    fv_point3 position;
    const char *date;
    assert_ok(fv_sightings_load("run", &loaded, &test_error));
    assert_false(fv_sightings_find(&loaded, "shoe", &position, NULL));
    assert_true(fv_sightings_find(&loaded, "mug", &position, &date));
    assert_near(position.y, -2, 0);
    assert_string_equal(date, "1970-01-02T00:00:00Z");
}

static void damaged_sightings_are_refused(void **state) {
    (void)state;
    fv_sightings sightings = {0};
    test_write_text("run/sightings.json", "{\"objects\":\n{");
    assert_fails(fv_sightings_load("run", &sightings, &test_error), FV_ERR_FORMAT,
                 "run/sightings.json: line 2");
    test_write_text("run/sightings.json", "{\"objects\": {\"mug\": {\"position\": [1, 2]}}}");
    assert_fails(fv_sightings_load("run", &sightings, &test_error), FV_ERR_FORMAT,
                 "\"mug\" needs a \"position\"");
    test_write_text("run/sightings.json", "{\"format\": 2}");
    assert_fails(fv_sightings_load("run", &sightings, &test_error), FV_ERR_UNSUPPORTED, "newer");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_reads_the_same_however_it_was_saved),
        scratch_test(a_bad_line_is_named),
        scratch_test(a_list_may_come_through_a_pipe),
        cmocka_unit_test(too_many_names_are_refused_but_repeats_do_not_count),
        cmocka_unit_test(each_untaught_name_gets_its_nearest),
        scratch_test(sightings_belong_to_the_map_beside_them),
        scratch_test(damaged_sightings_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
