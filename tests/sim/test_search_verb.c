/* `fovea search` and `fovea demo`. */
#include "io/file.h"
#include "sim/worlds.h"
#include "support/command.h"

#include <fovea/fovea.h>

#include <stdlib.h>
#include <string.h>

#define ROBOT "sim:world.yaml"
#define CEREAL "shape: box, size: [0.15, 0.07, 0.2], colour: [30, 110, 220], print: 7"
#define CARTON "shape: box, size: [0.14, 0.1, 0.2], colour: [240, 220, 40], print: 21"

static const fv_point3 cereal_centre = {2.3f, 1.5f, 0.1f};

/* One view of the thing, which stands alone 1 m ahead of the camera. */
static void teach(const char *name, const char *thing) {
    FV_OWNED char *yaml =
        fv_format("room: [3, 3]\nrobot: {at: [1, 1.5], rig: fixed, camera_view: 25, "
                  "camera_width: 240, camera_tilt: -41}\nthings: [{%s, at: [2, 1.5], turn: 90}]",
                  thing);
    TEST_WORLD(sim, yaml);
    test_wait(sim, 1);
    fv_shot shot = test_capture(sim, FV_CAMERA_MAIN, 1);
    assert_ok(fv_photo_write("view.png", &shot.colour, &test_error));
    run_fovea(0, "learn", name, "view.png");
}

/* The cereal is in the room, and the carton is not. */
static void set_the_scene(void) {
    teach("cereal", CEREAL);
    teach("café carton", CARTON);
    test_write_text("world.yaml", "room: [3, 3]\nrobot: {at: [0.8, 1.5], camera_width: 240}\n"
                                  "things: [{" CEREAL ", at: [2.3, 1.5], turn: 90}]");
}

static const json_t *last_line(void) {
    return test_line(test_line_count() - 1);
}

static double distance_to(const json_t *entry, fv_point3 truth) {
    double x, y, z;
    assert_int_equal(json_unpack(test_array(entry, "position"), "[FFF!]", &x, &y, &z), 0);
    return hypot(hypot(x - truth.x, y - truth.y), z - truth.z);
}

static bool has_event(const char *key, const char *value) {
    for (size_t i = 0; i < test_line_count(); i++) {
        const char *text = json_string_value(json_object_get(test_line(i), key));
        if (text && strcmp(text, value) == 0) return true;
    }
    return false;
}

static void it_finds_what_is_there_and_remembers_where(void **state) {
    (void)state;
    test_skip_if_sanitized();
    set_the_scene();
    test_write_text("list.txt", "\uFEFFcereal \r\n\r\ncafé carton\r\ncereal\r\n");
    run_fovea(0, "search", "--list", "list.txt", "--robot", ROBOT, "--output", "run",
              "--time-limit", "90", "--return-home", "--json");
    const json_t *done = last_line(), *found = json_array_get(test_array(done, "found"), 0);
    assert_string_equal(test_text(done, "event"), "done");
    assert_true(has_event("event", "found"));
    assert_int_equal(json_array_size(test_array(done, "found")), 1);
    assert_string_equal(test_text(found, "object"), "cereal");
    assert_true(distance_to(found, cereal_centre) < 0.25);
    assert_true(test_file_exists(test_text(found, "photo")));
    assert_string_equal(json_string_value(json_array_get(test_array(done, "missing"), 0)),
                        "café carton");
    assert_near(test_number(done, "collisions"), 0, 0);
    assert_near(test_number(done, "area"), 8, 2);
    assert_true(json_is_true(json_object_get(done, "home")));
    json_auto_t *saved = json_load_file("run/report.json", 0, NULL);
    assert_true(json_equal(saved, done));
    test_copy_file("run/report.html", "first.html");

    run_fovea(0, "search", "café carton", "--robot", ROBOT, "--map", "run", "--start", "0.8,1.5,0",
              "--output", "run", "--time-limit", "15");
    assert_contains(test_stdout(), "missing    café carton");
    assert_contains(test_stderr(), "run/earlier/1");
    assert_true(test_files_equal("run/earlier/1/report.html", "first.html"));
    assert_true(test_files_equal("run/earlier/1/sightings.json", "run/sightings.json"));

    run_fovea(0, "search", "cereal", "--robot", ROBOT, "--map", "run/map.yaml", "--start",
              "0.8,1.5,0", "--approach", "--json");
    assert_true(has_event("phase", "recalling"));
    assert_string_equal(test_text(last_line(), "reason"), "all_found");
    assert_true(json_is_true(json_object_get(last_line(), "approached")));
    assert_true(test_file_exists("fovea-search/report.html"));
}

static void collected_views_reach_the_memory(void **state) {
    (void)state;
    test_skip_if_sanitized();
    set_the_scene();
    run_fovea(0, "search", "cereal", "--robot", ROBOT, "--collect", "--set", "provisional=0",
              "--time-limit", "90", "--json");
    double added = test_number(json_array_get(test_array(last_line(), "collected"), 0), "added");
    assert_true(added >= 1);
    run_fovea(0, "list", "--json");
    assert_int_equal(test_line_count(), 2);
    assert_near(test_number(test_line(1), "views"), 1 + added, 0);
    run_fovea(0, "undo");
    assert_contains(test_stdout(), "search --collect");
}

static void collecting_alone_needs_a_memory_but_no_object(void **state) {
    (void)state;
    test_write_text("world.yaml", "room: [3, 3]\nrobot: {at: [0.8, 1.5], camera_width: 240}");
    run_fovea(1, "search", "--robot", ROBOT, "--collect");
    assert_false(test_file_exists("memory.fovea"));
    fv_memory *memory;
    assert_ok(fv_memory_open("memory.fovea", FV_MEMORY_CREATE, &memory, &test_error));
    fv_memory_close(memory);
    run_fovea(0, "search", "--robot", ROBOT, "--collect", "--time-limit", "2", "--json");
    assert_string_equal(test_text(last_line(), "reason"), "time_limit");
}

/* How far along x the search of an empty room took the robot's centre. */
static double farthest_x(const char *path) {
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    double farthest = 0;
    for (char line[256]; fgets(line, sizeof line, file);)
        farthest = fmax(farthest, strtod(strchr(line, ' '), NULL));
    fclose(file);
    return farthest;
}

static void a_mask_keeps_it_out_and_does_not_count_as_floor(void **state) {
    (void)state;
    test_skip_if_sanitized();
    teach("cereal", CEREAL);
    test_write_text("world.yaml", "room: [7, 2]\nrobot: {at: [0.8, 1], camera_width: 160}");
    test_write_text("mask.pgm", "P2 2 1 255 0 0\n");
    test_write_text("mask.yaml", "image: mask.pgm\nresolution: 3\norigin: [2.5, -0.5, 0]\n");
    run_fovea(0, "search", "cereal", "--robot", ROBOT, "--keep-out", "mask.yaml", "--output", "run",
              "--json");
    assert_string_equal(test_text(last_line(), "reason"), "exhausted");
    assert_near(test_number(last_line(), "area"), 2.5 * 2, 1);
    assert_near(farthest_x("run/path.tum"), 1.65, 0.63); /* It drove, and its rim stayed clear. */
    run_fovea(1, "search", "cereal", "--robot", ROBOT, "--keep-out", "gone.yaml");
    assert_contains(test_stderr(), "gone.yaml");
}

static void a_map_of_another_building_is_named_as_the_cause(void **state) {
    (void)state;
    set_the_scene();
    test_write_text("hall.yaml", "room: [7, 1.5]\nrobot: {at: [1, 0.75], floor_camera: false}");
    run_fovea(0, "explore", "--robot", "sim:hall.yaml", "--output", "hall", "--time-limit", "1");
    run_fovea(0, "search", "cereal", "--robot", ROBOT, "--map", "hall", "--time-limit", "1",
              "--json");
    assert_true(json_is_false(json_object_get(last_line(), "localised")));
    assert_contains(test_stderr(), "never found itself in the saved map");
    run_fovea(1, "search", "cereal", "--robot", "sim:hall");
    assert_contains(test_stderr(), "hall: this is a folder; name the YAML file in it");
}

static void what_is_wrong_is_refused_before_the_robot_moves(void **state) {
    (void)state;
    set_the_scene();
    run_fovea(1, "search", "serial", "--robot", "sim:no-such-world.yaml");
    assert_contains(test_stderr(), "\"serial\" (nearest: \"cereal\", \"café carton\")");
    run_fovea(1, "search", "--list", "gone.txt", "--robot", ROBOT, "--json");
    assert_string_equal(test_text(test_line(0), "input"), "gone.txt");
    run_fovea(1, "search", "cereal", "--robot", ROBOT, "--calibration", "gone.yaml");
    assert_contains(test_stderr(), "gone.yaml");
    assert_false(test_file_exists("fovea-search"));

    run_fovea(1, "search", "cereal", "--robot", ROBOT, "--output", "view.png/run");
    assert_contains(test_stderr(), "view.png: cannot make the folder");
    test_write_text("mine/photos/holiday.jpg", "precious");
    run_fovea(1, "search", "cereal", "--robot", ROBOT, "--output", "mine", "--json");
    assert_int_equal(test_line_count(), 1);
    assert_contains(test_stderr(), "mine/photos: it exists already");
    run_fovea(1, "demo", "--output", "mine");
    assert_false(test_file_exists("mine/flat-1"));

    run_fovea(2, "search", "cereal");
    run_fovea(2, "search", "--robot", ROBOT);
    run_fovea(2, "search", "cereal", "--robot", ROBOT, "--time-limit", "0");
    run_fovea(2, "search", "cereal", "--robot", ROBOT, "--set", "coverage=2");
}

/* A robot of the caller's own: the simulator's, with a laser that can die. */
static struct {
    const fv_robot *real;
    int cycles, dies_at, stops_at;
    fv_velocity command;
    fv_search_end last_shown;
} trial;

static fv_status sense(void *self, fv_robot_state *state, fv_error *err) {
    if (++trial.cycles == trial.dies_at) return fv_fail(err, FV_ERR_IO, "the laser is silent");
    return trial.real->sense(self, state, err);
}

static fv_status drive(void *self, fv_velocity velocity, fv_error *err) {
    trial.command = velocity;
    return trial.real->drive(self, velocity, err);
}

static bool should_stop(void *user) {
    (void)user;
    return trial.stops_at && trial.cycles >= trial.stops_at;
}

static void note_view(void *user, const fv_search_view *view) {
    (void)user;
    trial.last_shown = view->end;
}

static void cut_short(int dies_at, int stops_at, fv_status status, fv_search_end end) {
    FV_SCOPED(test_close_world) fv_sim *sim = NULL;
    assert_ok(fv_sim_open("world.yaml", 0, &sim, &test_error));
    fv_robot robot = *fv_sim_robot(sim);
    robot.sense = sense;
    robot.drive = drive;
    trial = (__typeof__(trial)){fv_sim_robot(sim), .dies_at = dies_at, .stops_at = stops_at};
    fv_job job = {.memory = "memory.fovea", .should_stop = should_stop};
    fv_search_request request = {.names = {(const char *[]){"café carton"}, 1},
                                 .driver = &robot,
                                 .output = "run",
                                 .on_view = note_view};
    assert_int_equal(fv_job_search(&job, &request, &test_error), status);
    assert_true(trial.command.forward == 0 && trial.command.turn == 0);
    assert_int_equal(trial.last_shown, end);
    json_auto_t *report = json_load_file("run/report.json", 0, NULL);
    assert_string_equal(test_text(report, "reason"), fv_search_end_name(end));
    if (status != FV_OK) assert_contains(test_text(report, "error"), "the laser is silent");
    assert_true(test_file_exists("run/report.html") && test_file_exists("run/map.pgm"));
}

static void a_stop_or_a_dead_laser_brakes_the_robot_and_still_gives_a_report(void **state) {
    (void)state;
    set_the_scene();
    cut_short(0, 1, FV_OK, FV_SEARCH_STOPPED);
    cut_short(0, 30, FV_OK, FV_SEARCH_STOPPED);
    cut_short(30, 0, FV_ERR_IO, FV_SEARCH_FAILED);
}

static void stop_at_a_look(void *user, const char *json, const char *text) {
    (void)text;
    *(bool *)user |= strstr(json, "\"event\": \"look\"") != NULL;
}

static bool has_looked(void *user) {
    return *(bool *)user;
}

static void the_demo_searches_and_keeps_what_its_folder_held(void **state) {
    (void)state;
    test_skip_if_sanitized();
    test_write_text("demo/flat-1/world.yaml", "room: [3, 3]\nrobot: {at: [1, 1]}");
    run_fovea(0, "explore", "--robot", "sim:demo/flat-1/world.yaml", "--output", "demo",
              "--time-limit", "0.1");
    bool looked = false;
    fv_job job = {.memory = "memory.fovea",
                  .on_result = stop_at_a_look,
                  .should_stop = has_looked,
                  .user = &looked};
    assert_ok(fv_job_demo(&job, "demo", &test_error));
    assert_true(looked);
    assert_true(test_file_exists("demo/flat-2/memory.fovea"));
    assert_true(test_file_exists("demo/earlier/1/map.yaml"));
    assert_true(test_file_exists("demo/report.html"));
    assert_false(test_file_exists("memory.fovea"));
}

int main(void) {
    setenv("FOVEA_FEATURES", "histogram,sift", 1);
    const struct CMUnitTest tests[] = {
        scratch_test(it_finds_what_is_there_and_remembers_where),
        scratch_test(collected_views_reach_the_memory),
        scratch_test(collecting_alone_needs_a_memory_but_no_object),
        scratch_test(a_mask_keeps_it_out_and_does_not_count_as_floor),
        scratch_test(a_map_of_another_building_is_named_as_the_cause),
        scratch_test(what_is_wrong_is_refused_before_the_robot_moves),
        scratch_test(a_stop_or_a_dead_laser_brakes_the_robot_and_still_gives_a_report),
        scratch_test(the_demo_searches_and_keeps_what_its_folder_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
