#include "base/maths.h"
#include "mapping/grid.h"
#include "support/command.h"

#include <fovea/map_file.h>
#include <fovea/photo.h>

#include <png.h>
#include <string.h>

#define HEAD "image: m.pgm\nresolution: 0.1\norigin: [1, 2, 0]\n"
#define PNG_HEAD "image: ../m.png\nresolution: 0.1\norigin: [0, 0, 0]\n"

static fv_error warning;

static fv_status load(const char *yaml, const char *pgm, fv_grid *map) {
    test_write_text("maps/m.yaml", yaml);
    test_write_text("maps/m.pgm", pgm);
    return fv_map_load("maps/m.yaml", map, &warning, &test_error);
}

/* The lowest row, as # for an obstacle, . for free and ? for unknown. */
static void assert_row(const fv_grid *map, const char *expected) {
    char row[16] = "";
    for (int x = 0; x < map->width; x++) row[x] = "?.#"[fv_grid_at(map, (fv_cell){x, 0})];
    assert_string_equal(row, expected);
}

static void assert_loads_as(const char *yaml, const char *pgm, const char *expected) {
    FV_SCOPED(fv_grid_free) fv_grid map = {0};
    assert_ok(load(yaml, pgm, &map));
    assert_row(&map, expected);
}

static void assert_file_is(const char *path, const char *expected) {
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = test_read_file(path);
    assert_int_equal(bytes.size, strlen(expected));
    assert_memory_equal(bytes.data, expected, bytes.size);
}

static void a_graded_map_is_saved_by_its_thresholds_and_unknown_survives(void **state) {
    (void)state;
    int8_t cells[] = {-1, 0, 24, 25, 65, 66, 90, 100, 100, 100, 100, 100, 100, 100};
    fv_grid graded = {cells, 7, 2, 0.05, {-1.25, 3, 0.5}, 65, 25};
    assert_ok(fv_map_save("m.yaml", &graded, &test_error));
    assert_file_is("m.yaml", "image: m.pgm\nmode: trinary\nresolution: 0.05\n"
                             "origin: [-1.250000, 3.000000, 0.500000]\nnegate: 0\n"
                             "occupied_thresh: 0.65\nfree_thresh: 0.196\n");
    FV_SCOPED(fv_bytes_free) fv_bytes picture = test_read_file("m.pgm");
    assert_memory_equal(picture.data + picture.size - 7, "\xcd\xfe\xfe\xcd\xcd\0\0", 7);

    FV_SCOPED(fv_grid_free) fv_grid map = {0};
    assert_ok(fv_map_load("m.yaml", &map, &warning, &test_error));
    assert_row(&map, "?..??##");
    assert_string_equal(warning.message, "");
    assert_memory_equal(&map.origin, &graded.origin, sizeof map.origin);
}

static void any_file_name_stays_text(void **state) {
    (void)state;
    static const char name[] = "- k\xc3\xbc"
                               "che: #1 \"a\\b\"\n.yaml";
    int8_t wall = 100;
    assert_ok(fv_map_save(name, &(fv_grid){&wall, 1, 1, 0.05, {0, 0, 0}, 65, 25}, &test_error));
    FV_SCOPED(fv_grid_free) fv_grid map = {0};
    assert_ok(fv_map_load(name, &map, NULL, &test_error));
    assert_row(&map, "#");
}

static void unknown_that_would_read_as_free_is_kept_with_a_warning(void **state) {
    (void)state;
    assert_loads_as(HEAD "free_thresh: 0.25\n", "P2 4 1 255 205 204 254 0", "?..#");
    assert_contains(warning.message, "maps/m.yaml:4: with free_thresh 0.25, unknown space");
    assert_loads_as(HEAD "free_thresh: 0.25\n", "P2 2 1 255 254 0", ".#");
    assert_string_equal(warning.message, "");
}

static void thresholds_decide_in_every_mode(void **state) {
    (void)state;
    assert_loads_as(HEAD, "P2\n# a comment\n4 1\n255\n80 120 200 230", "#??.");
    assert_loads_as(HEAD "negate: true\n", "P2 3 1 255 0 120 255", ".?#");
    assert_loads_as(HEAD "mode: scale\n", "P2 4 1 255 80 120 200 230", "#??.");
    assert_loads_as(HEAD "mode: raw\noccupied_thresh: 0.5\n", "P2 5 1 255 19 20 50 51 255",
                    ".??#?");
    assert_loads_as("\xEF\xBB\xBF" HEAD "extra: 1\r\n", "P5 2 1 65535\n\x01\x01\xff\xff", "#.");
}

static void a_colour_png_is_averaged(void **state) {
    (void)state;
    uint8_t pixels[] = {255, 0, 0, 205, 205, 205, 250, 255, 240};
    assert_ok(fv_photo_write("m.png", &(fv_image){pixels, 3, 1, 3, 9}, &test_error));
    assert_loads_as(PNG_HEAD, "", "#?.");
}

static void what_is_transparent_is_unknown(void **state) {
    (void)state;
    const uint8_t grey_and_alpha[] = {0, 255, 0, 0, 255, 255, 255, 0, 255, 128};
    png_image png = {
        .version = PNG_IMAGE_VERSION, .width = 5, .height = 1, .format = PNG_FORMAT_GA};
    assert_true(png_image_write_to_file(&png, "m.png", 0, grey_and_alpha, 0, NULL));
    assert_loads_as(PNG_HEAD "mode: scale", "", "#?.??");
    assert_loads_as(PNG_HEAD, "", "#?.??");
}

static void a_malformed_map_is_named_by_file_and_line(void **state) {
    (void)state;
    static const char good[] = "P2 1 1 255 0";
    static const char *const cases[][3] = {
        {"image: m.pgm\nresolution: 0,05\n", good, "m.yaml:2: 'resolution' should be a number"},
        {"image: m.pgm\nresolution: 0.05\n", good, "m.yaml:1: 'origin' is missing"},
        {"image: m.pgm\nresolution: 1\norigin: [0, 0]", good,
         "m.yaml:3: 'origin' should be a list"},
        {HEAD "mode: grey", good, "m.yaml:4: 'mode'"},
        {HEAD "negate: 2", good, "m.yaml:4: 'negate'"},
        {HEAD "free_thresh: 0.9", good, "m.yaml:4: 'free_thresh'"},
        {HEAD "resolution: 0.2", good, "m.yaml:4: 'resolution' is given twice"},
        {HEAD "a: b: c", good, "m.yaml:4: not valid YAML"},
        {"", good, "m.yaml:1: expected lines"},
        {HEAD, "P5 6000 6000 255\nabc", "m.yaml:1: maps/m.pgm: the picture is cut short"},
        {HEAD, "P2 2 1 255 0 256", "pixel 1"},
        {HEAD, "P5 -1", "header is damaged"},
        {HEAD, "BM", "not a PGM or PNG"}};
    fv_grid map;
    for (size_t i = 0; i < FV_COUNT(cases); i++)
        assert_fails(load(cases[i][0], cases[i][1], &map), FV_ERR_FORMAT, cases[i][2]);

    static char nested[100000];
    memset(nested, '[', sizeof nested - 1);
    assert_fails(load(nested, good, &map), FV_ERR_LIMIT, "nested 64 deep");
}

static void a_trajectory_keeps_its_stamps_to_the_microsecond(void **state) {
    (void)state;
    const fv_timed_pose poses[] = {{976052857.337530, {1, -2, M_PI / 3}}, {5, {0, 0, 0}}};
    assert_ok(fv_trajectory_save("t.tum", poses, FV_COUNT(poses), &test_error));
    assert_file_is("t.tum", "976052857.337530 1.000000 -2.000000 0 0 0 0.500000000 0.866025404\n"
                            "5.000000 0.000000 0.000000 0 0 0 0.000000000 1.000000000\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_graded_map_is_saved_by_its_thresholds_and_unknown_survives),
        scratch_test(any_file_name_stays_text),
        scratch_test(unknown_that_would_read_as_free_is_kept_with_a_warning),
        scratch_test(thresholds_decide_in_every_mode),
        scratch_test(a_colour_png_is_averaged),
        scratch_test(what_is_transparent_is_unknown),
        scratch_test(a_malformed_map_is_named_by_file_and_line),
        scratch_test(a_trajectory_keeps_its_stamps_to_the_microsecond),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
