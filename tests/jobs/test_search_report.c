/* The reports of a search whose end is set out by hand. */
#include "io/file.h"
#include "jobs/search/markup.h"
#include "jobs/search/outcome.h"
#include "support/command.h"
#include "support/studio.h"

#include <fovea/photo.h>

#include <stdlib.h>
#include <string.h>

#define AWKWARD_NAME "../<b>\"mug\" & 'co'"

enum { WIDTH = 8, HEIGHT = 4 };

/* A strip of floor, 4 m by 1 m, with a wall along its lower side. */
static int8_t cells[HEIGHT][WIDTH] = {
    {-1, -1, -1, -1, -1, -1, -1, -1}, {100, 100, 100, 100, 100, 100, 100, 100}, {0}, {0}};
static const uint8_t coverage[HEIGHT][WIDTH] = {[2] = {0, 255, 255}};
static const fv_grid map = {&cells[0][0], WIDTH, HEIGHT, 0.5, {-1, 0, 0}, 65, 25};
static const fv_timed_pose path[] = {{0, {0, 1.5, 0}}, {9, {2, 1.5, 0}}};
static const fv_search_thing things[] = {
    {.position = {1, 1.25f, 0.5f}, .views = {[9] = 2}, .score = 0.9f, .verified = true},
    {.position = {2.5f, 1.5f, 0}, .object = 1, .score = 0.3f, .promising = true}};
static const size_t early[] = {1, FV_SEARCH_NONE, FV_SEARCH_NONE}, late[] = {0, 1, FV_SEARCH_NONE};
static const fv_search_look looks[] = {{2, FV_SEARCH_EXPLORING, 1, early},
                                       {5, FV_SEARCH_LOOKING_BACK, 0, late},
                                       {8, FV_SEARCH_LOOKING_BACK, 1, late}};

static fv_search_view view_of(fv_search_object objects[3], fv_search_photo photo) {
    objects[0] = (fv_search_object){AWKWARD_NAME, true, 0, 0.9f, things[0].position, 5, photo};
    objects[1] = (fv_search_object){"shoe", false, 1, 0.3f, things[1].position, 0, photo};
    objects[2] = (fv_search_object){.name = "keys", .thing = FV_SEARCH_NONE};
    return (fv_search_view){.phase = FV_SEARCH_OVER,
                            .end = FV_SEARCH_TIME_LIMIT,
                            .map = &map,
                            .coverage = &coverage[0][0],
                            .area = 4,
                            .covered = 0.125,
                            .path = path,
                            .path_count = 2,
                            .objects = objects,
                            .object_count = 3,
                            .things = things,
                            .thing_count = 2,
                            .looks = looks,
                            .look_count = 3};
}

static char *text_of(const char *file) {
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = test_read_file(file);
    return fv_format("%.*s", (int)bytes.size, (const char *)bytes.data);
}

static void the_drawing_has_each_layer_in_its_place(void **state) {
    (void)state;
    fv_search_object objects[3];
    fv_search_view view = view_of(objects, (fv_search_photo){0});
    FILE *out = fopen("map.svg", "w");
    assert_ok(fv_search_draw(&view, out, &test_error));
    assert_fails(fv_search_draw(&(fv_search_view){0}, out, &test_error), FV_ERR_ARGUMENT, "no map");
    fclose(out);
    FV_OWNED char *svg = text_of("map.svg");
    assert_contains(svg, "class='wall' d='M0 0m0 1h8v1h-8z'");
    assert_contains(svg, "class='seen' d='M0 0m1 2h2v1h-2z'");
    /* A metre is 250 units, the margin is 36, and y runs down from 2 m. */
    assert_contains(svg, "class='trail' d='M286.0 161.0 786.0 161.0'");
    assert_contains(svg, "translate(536.0 223.5)'><g class='mark pin'>");
    assert_contains(svg, "translate(911.0 161.0)'><g class='mark pin guess'>");
    assert_contains(svg, "M0 0L-1.9 -21.9");
    assert_null(strstr(svg, "<b>"));
}

static void objects_on_one_shelf_get_pins_of_their_own(void **state) {
    (void)state;
    fv_search_object objects[3];
    fv_search_view view = view_of(objects, (fv_search_photo){0});
    objects[1].position = objects[0].position;
    FILE *out = fopen("map.svg", "w");
    assert_ok(fv_search_draw(&view, out, &test_error));
    fclose(out);
    FV_OWNED char *svg = text_of("map.svg");
    assert_contains(svg, "translate(536.0 255.5)'><g class='mark pin guess'>");
}

static void coverage_stays_on_the_map_while_it_looks_back(void **state) {
    (void)state;
    static const uint8_t viewpoints[HEIGHT][WIDTH] = {[3] = {0, 0, 100, 200, 255, 255}};
    fv_search_object objects[3];
    fv_search_view view = view_of(objects, (fv_search_photo){0});
    view.phase = FV_SEARCH_LOOKING_BACK;
    view.viewpoints = &viewpoints[0][0];
    FILE *out = fopen("map.svg", "w");
    assert_ok(fv_search_draw(&view, out, &test_error));
    fclose(out);
    FV_OWNED char *svg = text_of("map.svg");
    assert_contains(svg, "class='seen' d='M0 0m1 2h2v1h-2z'");
    assert_contains(svg, "class='best' d='M0 0m3 3h3v1h-3z'");
}

static void assert_boxed(const char *file, fv_box box) {
    FV_SCOPED(fv_photo_free) fv_photo photo = {0};
    assert_ok(fv_photo_read(file, 0, &photo, &test_error));
    const uint8_t *edge = fv_image_row(&photo.picture, (int)(box.y + box.h / 2)) + 3 * (int)box.x;
    assert_true(edge[1] > edge[0] + 60);
}

static void assert_page(void) {
    FV_OWNED char *page = text_of("run/report.html");
    assert_contains(page, "<h1>Found 1 of 3 objects</h1>");
    assert_contains(page, "../&#60;b&#62;&#34;mug&#34; &#38; &#39;co&#39;");
    assert_null(strstr(page, "<b>\"mug"));
    assert_contains(page, "the laser &#60;died&#62;");
    assert_contains(page, "Missing</strong> after 12% of 4&nbsp;m² was seen");
    assert_contains(page, "scored 0.30 and was not verified");
    assert_contains(page, "7.00, 8.00, 9.00</span> on 1970-01-01");
    assert_contains(page, "<rect class='other' x='0' width='1' height='1'/><rect class='right' "
                          "x='1' width='2' height='1'/><path class='verified' d='M1.5 0v1'/>");
    assert_contains(page, "<rect class='doubt' x='1' width='2'");
    for (const char *at = page; (at = strstr(at, "src=")); at++)
        assert_memory_equal(at, "src='data:", strlen("src='data:"));
}

static void a_guess_is_never_reported_as_a_find(void **state) {
    (void)state;
    fv_box box;
    FV_SCOPED(fv_image_free) fv_image picture = test_portrait(&test_cereal, 0, &box);
    FV_SCOPED(fv_sightings_free) fv_sightings sightings = {0};
    assert_ok(fv_sightings_note(&sightings, "keys", (fv_point3){7, 8, 9}, 0, &test_error));
    fv_search_object objects[3];
    fv_search_outcome outcome = {.request = &(fv_search_request){0},
                                 .view =
                                     view_of(objects, (fv_search_photo){picture, box, .time = 5}),
                                 .failure = "the laser <died>",
                                 .gains = &(fv_gains){0},
                                 .sightings = &sightings};
    FV_SCOPED(fv_run_folder_free) fv_run_folder folder = {0};
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    assert_ok(fv_run_folder_claim("run", true, &folder, &test_error));
    assert_ok(fv_outcome_save_pictures(&outcome, &folder, &test_error));
    fv_outcome_describe(&outcome, &folder, &reply);

    assert_int_equal(json_array_size(test_array(reply.json, "found")), 1);
    assert_int_equal(json_array_size(test_array(reply.json, "missing")), 2);
    assert_int_equal(json_array_size(test_array(reply.json, "guesses")), 1);
    const char *photo = test_text(json_array_get(test_array(reply.json, "found"), 0), "photo");
    assert_string_equal(photo, "run/photos/%2E.%2F<b>\"mug\" & 'co'.jpg");
    assert_boxed(photo, box);
    assert_true(test_file_exists("run/photos/unverified/shoe.jpg"));
    assert_contains(reply.text, "missing    shoe; the best guess, unverified, is at 2.50,1.50");
    assert_page();
}

static void base_64_is_padded_as_the_standard_says(void **state) {
    (void)state;
    static const char *const endings[] = {",", ",Zg==", ",Zm8=", ",Zm9v", ",Zm9vYg=="};
    for (size_t size = 0; size < 5; size++) {
        char text[64] = "";
        FILE *out = fmemopen(text, sizeof text, "w");
        fv_markup_jpeg(out, &(fv_bytes){(uint8_t *)"foob", size});
        fclose(out);
        assert_string_equal(strchr(text, ','), endings[size]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_drawing_has_each_layer_in_its_place),
        scratch_test(objects_on_one_shelf_get_pins_of_their_own),
        scratch_test(coverage_stays_on_the_map_while_it_looks_back),
        scratch_test(a_guess_is_never_reported_as_a_find),
        cmocka_unit_test(base_64_is_padded_as_the_standard_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
