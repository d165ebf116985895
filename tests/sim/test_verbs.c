/* `fovea sim new` and `fovea explore`. */
#include "io/file.h"
#include "support/command.h"

#include <fovea/fovea.h>

#include <string.h>

static double coordinate(const json_t *line, size_t axis) {
    return json_number_value(json_array_get(test_array(line, "position"), axis));
}

static void assert_taught(const char *name) {
    FV_OWNED char *folder = fv_format("flat/teach/%s", name);
    FV_SCOPED(fv_paths_free) fv_paths views = {0};
    assert_ok(fv_folder_list(folder, test_file_exists, &views, &test_error));
    assert_int_equal(views.count, 4);
    FV_SCOPED(fv_photo_free) fv_photo photo = {0};
    assert_ok(fv_photo_read(views.items[3], 0, &photo, &test_error));
    assert_int_equal(photo.full_width, 640);
}

static void a_new_flat_has_its_objects_and_their_teaching_views(void **state) {
    (void)state;
    run_fovea(0, "sim", "new", "--output", "flat", "--sought", "1", "--seed", "4", "--json");
    assert_int_equal(test_line_count(), 13);
    size_t on_floor = 0, on_furniture = 0;
    for (size_t i = 0; i < test_line_count(); i++) {
        assert_int_equal(json_is_true(json_object_get(test_line(i), "sought")), i == 0);
        on_floor += coordinate(test_line(i), 2) < 0.16;
        on_furniture += coordinate(test_line(i), 2) > 0.4;
    }
    assert_true(on_floor >= 2 && on_furniture >= 2);
    assert_taught(test_text(test_line(0), "object"));
    FV_OWNED char *list = fv_format("%s\n", test_text(test_line(0), "object"));
    test_write_text("expected.txt", list);
    assert_true(test_files_equal("flat/sought.txt", "expected.txt"));

    run_fovea(1, "sim", "new", "--output", "flat", "--sought", "0");
    assert_contains(test_stderr(), "flat/world.yaml: it exists already");
    assert_true(test_files_equal("flat/sought.txt", "expected.txt"));
}

static void a_seed_gives_one_world_and_one_run(void **state) {
    (void)state;
    run_fovea(0, "sim", "new", "--output", "a", "--sought", "0", "--seed", "6", "--walkers", "3");
    run_fovea(0, "sim", "new", "--output", "b", "--sought", "0", "--seed", "6", "--walkers", "3");
    run_fovea(0, "sim", "new", "--output", "c", "--sought", "0", "--seed", "7", "--rig", "fixed");
    assert_true(test_files_equal("a/world.yaml", "b/world.yaml"));
    assert_false(test_files_equal("a/plan.pgm", "c/plan.pgm"));
    FV_SCOPED(fv_bytes_free) fv_bytes fixed = test_read_file("c/world.yaml");
    assert_non_null(memmem(fixed.data, fixed.size, "rig: fixed", strlen("rig: fixed")));

    run_fovea(0, "explore", "--robot", "sim:a/world.yaml", "--output", "a/run", "--return-home",
              "--threads", "1");
    run_fovea(0, "explore", "--robot", "sim:b/world.yaml", "--output", "b/run", "--return-home",
              "--threads", "3", "--json");
    assert_true(test_files_equal("a/run/path.tum", "b/run/path.tum"));
    const json_t *done = test_line(test_line_count() - 1);
    assert_string_equal(test_text(done, "event"), "done");
    assert_string_equal(test_text(done, "reason"), "complete");
    assert_true(json_is_true(json_object_get(done, "home")));
    assert_near(test_number(done, "collisions"), 0, 0);
    assert_true(test_number(done, "mapped") >= 0.98);
    assert_true(test_file_exists("b/run/path.png") && test_file_exists("b/run/report.json"));
}

static void the_report_says_why_it_ended_and_what_is_left(void **state) {
    (void)state;
    test_write_text("w.yaml", "room: [7, 4]\nrobot: {at: [1, 1]}\nthings:\n"
                              "- {shape: box, size: [0.1, 3, 2], at: [3, 1.5]}\n"
                              "- {shape: drop, size: [0.6, 1, 1], at: [3, 3.5]}");
    run_fovea(0, "explore", "--robot", "sim:w.yaml", "--output", "run", "--return-home", "--json");
    const json_t *done = test_line(test_line_count() - 1);
    assert_string_equal(test_text(done, "reason"), "unreachable");
    assert_true(json_array_size(test_array(done, "left")) > 0);
    assert_true(json_is_true(json_object_get(done, "home")));
}

static void the_house_with_scanned_objects_is_mapped(void **state) {
    (void)state;
    FV_OWNED char *plan = fv_duplicate_text(test_data("plans/aws-small-house/map.yaml"));
    run_fovea(0, "sim", "new", "--output", "house", "--plan", plan, "--meshes", test_data("meshes"),
              "--sought", "0", "--json");
    assert_int_equal(test_line_count(), 14);
    run_fovea(0, "explore", "--robot", "sim:house/world.yaml", "--output", "run", "--json");
    const json_t *done = test_line(test_line_count() - 1);
    assert_near(test_number(done, "collisions"), 0, 0);
    assert_true(test_number(done, "mapped") >= 0.98);
}

static void meshes_that_will_not_do_are_refused_before_anything_is_written(void **state) {
    (void)state;
    test_write_text("meshes/notes.txt", "scanned on Monday");
    test_write_text("meshes/wedge.obj", "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0.1\nf 1 2 3\n");
    run_fovea(1, "sim", "new", "--output", "flat", "--meshes", "meshes", "--sought", "2");
    assert_contains(test_stderr(), "meshes: it holds 1 mesh");
    test_write_text("meshes/millimetres.obj", "v 0 0 0\nv 100 0 0\nv 0 100 50\nf 1 2 3\n");
    run_fovea(1, "sim", "new", "--output", "flat", "--meshes", "meshes", "--sought", "2");
    assert_contains(test_stderr(), "millimetres.obj: it is 100 m long");
    assert_false(test_file_exists("flat"));
}

static void a_plan_whose_unknown_would_read_as_free_is_warned_of(void **state) {
    (void)state;
    test_write_text("m.pgm", "P2 3 2 255  254 254 205  254 254 205");
    test_write_text("m.yaml", "image: m.pgm\nresolution: 2\norigin: [0, 0, 0]\nfree_thresh: 0.25");
    run_fovea(0, "sim", "new", "--output", "flat", "--plan", "m.yaml", "--sought", "0", "--json");
    assert_contains(test_stderr(), "m.yaml:4: with free_thresh 0.25, unknown space");
    assert_true(test_line_count() > 0);
    for (size_t i = 0; i < test_line_count(); i++) assert_true(coordinate(test_line(i), 0) < 4);

    test_write_text("world.yaml", "plan: m.yaml\nrobot: {at: [1, 1]}");
    run_fovea(0, "explore", "--robot", "sim:world.yaml", "--output", "run", "--time-limit", "1");
    assert_contains(test_stderr(), "m.yaml:4: with free_thresh 0.25, unknown space");
}

static void wrong_usage_exits_with_2(void **state) {
    (void)state;
    run_fovea(2, "sim", "new");
    run_fovea(2, "sim", "new", "--output", "flat", "--rig", "zoom");
    run_fovea(2, "sim", "new", "--output", "flat", "--sought", "2.5");
    run_fovea(2, "explore", "--robot", "world.yaml", "--output", "run");
    assert_contains(test_stderr(), "sim:WORLD.yaml");
    run_fovea(1, "explore", "--robot", "sim:gone.yaml", "--output", "run", "--json");
    assert_contains(test_text(test_line(0), "error"), "gone.yaml");
    assert_false(test_file_exists("run"));
}

static const char *const two_rooms = "room: [7, 4]\nrobot: {at: [1, 1]}\n"
                                     "things: [{shape: box, size: [0.1, 3, 2], at: [3, 1.5]}]";

static void a_map_that_is_not_its_own_is_not_overwritten(void **state) {
    (void)state;
    test_write_text("world.yaml", two_rooms);
    test_write_text("mine/map.yaml", "image: office.pgm");
    run_fovea(1, "explore", "--robot", "sim:world.yaml", "--output", "mine");
    assert_contains(test_stderr(), "mine/map.yaml: it exists already");
    for (int i = 0; i < 2; i++)
        run_fovea(0, "explore", "--robot", "sim:world.yaml", "--output", "run", "--time-limit",
                  "1");
    assert_contains(test_stdout(), "the time limit was reached");
    assert_true(test_files_equal("run/map.pgm", "run/earlier/1/map.pgm"));
}

static void a_second_run_goes_on_from_the_first_ones_map(void **state) {
    (void)state;
    test_write_text("world.yaml", two_rooms);
    test_write_text("mask.pgm", "P2 2 1 255  254 0");
    test_write_text("mask.yaml", "image: mask.pgm\nresolution: 4\norigin: [-1.5, 0, 0]");
    const char *const limits[][2] = {{"--area", "2.5,9,-9,-9"}, {"--keep-out", "mask.yaml"}};
    for (int i = 0; i < 2; i++) {
        run_fovea(0, "explore", "--robot", "sim:world.yaml", "--output", "run", "--json",
                  limits[i][0], limits[i][1]);
        assert_near(test_number(test_line(test_line_count() - 1), "mapped"), 0.55, 0.15);
    }
    run_fovea(0, "explore", "--robot", "sim:world.yaml", "--output", "run", "--json", "--map",
              "run", "--start", "1.5,0.6,-0.3");
    assert_true(test_number(test_line(test_line_count() - 1), "mapped") > 0.99);

    test_copy_file("run/map.yaml", "run/mask.yaml");
    run_fovea(1, "explore", "--robot", "sim:world.yaml", "--output", "run", "--keep-out",
              "run/mask.yaml");
    assert_contains(test_stderr(), "run/map.pgm: the keep-out mask uses this file");

    test_write_text("run/sightings.json", "{\"objects\": {\"mug\": {\"position\": [1, 1, 0]}}}");
    run_fovea(0, "explore", "--robot", "sim:world.yaml", "--output", "run", "--map", "run",
              "--start", "1.5,0.6,-0.3", "--time-limit", "3");
    assert_true(test_file_exists("run/sightings.json"));

    test_write_text("mask.pgm", "P2 2 1 255  254 254");
    run_fovea(1, "explore", "--robot", "sim:world.yaml", "--output", "x", "--map", "mask.yaml");
    assert_contains(test_stderr(), "mask.yaml: the map has no obstacle");
    run_fovea(1, "explore", "--robot", "sim:world.yaml", "--output", "x", "--area", "0,0,0,5");
    assert_contains(test_stderr(), "encloses no floor");
    run_fovea(2, "explore", "--robot", "sim:world.yaml", "--output", "x", "--area", "0,0,5");
    run_fovea(2, "explore", "--robot", "sim:world.yaml", "--output", "x", "--start", "0,0,0");
    assert_false(test_file_exists("x"));
}

static bool after_ten_seconds(void *cycles) {
    return ++*(int *)cycles >= 100;
}

static void a_run_that_is_stopped_still_writes_its_map(void **state) {
    (void)state;
    int cycles = 0;
    test_write_text("world.yaml", two_rooms);
    fv_job job = {.should_stop = after_ten_seconds, .user = &cycles};
    fv_explore_request request = {"sim:world.yaml", "run", .return_home = true};
    assert_ok(fv_job_explore(&job, &request, &test_error));

    json_t *report = json_load_file("run/report.json", 0, NULL);
    assert_string_equal(test_text(report, "reason"), "stopped");
    assert_near(test_number(report, "time"), 10, 0.01);
    assert_true(json_is_false(json_object_get(report, "home")));
    assert_true(coordinate(json_array_get(test_array(report, "left"), 0), 0) > 3);
    json_decref(report);
    FV_SCOPED(fv_grid_free) fv_grid map = {0};
    assert_ok(fv_map_load("run/map.yaml", &map, NULL, &test_error));
    assert_int_equal(fv_grid_occupancy(&map, (fv_point2){2, 2}), FV_FREE);
    assert_int_equal(fv_grid_occupancy(&map, (fv_point2){5, 1}), FV_UNKNOWN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_new_flat_has_its_objects_and_their_teaching_views),
        scratch_test(a_seed_gives_one_world_and_one_run),
        scratch_test(the_report_says_why_it_ended_and_what_is_left),
        scratch_test(the_house_with_scanned_objects_is_mapped),
        scratch_test(meshes_that_will_not_do_are_refused_before_anything_is_written),
        scratch_test(a_plan_whose_unknown_would_read_as_free_is_warned_of),
        scratch_test(wrong_usage_exits_with_2),
        scratch_test(a_map_that_is_not_its_own_is_not_overwritten),
        scratch_test(a_second_run_goes_on_from_the_first_ones_map),
        scratch_test(a_run_that_is_stopped_still_writes_its_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
