/* Whole searches in small rooms, through fovea/search.h. */
#include "robot/sim/make/stages.h"
#include "robot/space.h"
#include "sim/worlds.h"
#include "support/command.h"

#include <fovea/memory.h>
#include <fovea/search.h>

#include <stdio.h>
#include <stdlib.h>

#define CEREAL "shape: box, size: [0.19, 0.07, 0.26], colour: [30, 110, 220], print: 7"
#define OTHER_CEREAL "shape: box, size: [0.19, 0.07, 0.26], colour: [40, 170, 60], print: 8"
#define TABLE "{shape: table, size: [0.9, 0.6, 0.5], colour: [230, 230, 220], at: [3, 2]}"
#define ON_THE_TABLE "at: [3, 2], above: 0.5, turn: 60"
/* A partition hides the far corner from the start. */
#define PARTITION "{shape: box, size: [0.1, 1.6, 2], colour: [200, 200, 200], at: [2, 0.8]}"

static const fv_point3 on_the_table = {3, 2, 0.63f}, in_the_corner = {3.3f, 0.5f, 0.13f};

typedef struct {
    fv_sim *sim;
    fv_robot robot;
    fv_memory *memory;
    fv_recognizer *recognizer;
    fv_pilot *pilot;
    fv_search *search;
    fv_search_options options;
    fv_search_view view;
    fv_search_phase phases[64];
    size_t phase_count;
} trial;

static void trial_free(trial *run) {
    fv_search_destroy(run->search);
    fv_pilot_destroy(run->pilot);
    fv_recognizer_destroy(run->recognizer);
    fv_memory_close(run->memory);
    fv_sim_close(run->sim);
}

#define TRIAL(name) FV_SCOPED(trial_free) trial name = {0}

static void teach_cereal(void) {
    fv_thing cereal = {.shape = FV_FORM_BOX,
                       .size = {0.19f, 0.07f, 0.26f},
                       .colour = {30 / 255.0f, 110 / 255.0f, 220 / 255.0f},
                       .print = 7};
    assert_ok(fv_photograph(&cereal, 1, "cereal", &test_error));
    run_fovea(0, "learn", "cereal", "cereal");
}

static void note_phase(void *user, const fv_search_event *event) {
    trial *run = user;
    if (event->kind == FV_SEARCH_EVENT_PHASE && run->phase_count < FV_COUNT(run->phases))
        run->phases[run->phase_count++] = event->phase;
}

static void prepare(trial *run, fv_method method, const char *robot, const char *things) {
    static const char *const names[] = {"cereal"};
    char yaml[1024];
    snprintf(
        yaml, sizeof yaml,
        "room: [4, 3]\nrobot: {at: [0.7, 0.7], turn: 180, camera_width: 320, %s}\nthings: [%s]",
        robot, things);
    run->sim = test_world(yaml);
    run->robot = *fv_sim_robot(run->sim);
    fv_recognition_options recognition = fv_recognition_defaults();
    recognition.method = method;
    assert_ok(fv_memory_open("memory.fovea", FV_MEMORY_EXISTING, &run->memory, &test_error));
    assert_ok(fv_recognizer_create(run->memory, &recognition, &run->recognizer, &test_error));
    fv_pilot_options piloting = fv_pilot_defaults();
    assert_ok(fv_pilot_create(&run->robot, &piloting, &run->pilot, &test_error));
    run->options = fv_search_defaults();
    run->options.method = method;
    run->options.names = names;
    run->options.name_count = 1;
    run->options.on_event = note_phase;
    run->options.user = run;
}

static void run_to_the_end(trial *run, bool watched) {
    assert_ok(
        fv_search_create(run->pilot, run->recognizer, &run->options, &run->search, &test_error));
    while (fv_search_phase_now(run->search) != FV_SEARCH_OVER) {
        assert_ok(fv_search_step(run->search, &test_error));
        if (watched) assert_ok(fv_search_observe(run->search, &run->view, &test_error));
    }
    assert_ok(fv_search_observe(run->search, &run->view, &test_error));
    assert_int_equal(fv_sim_truth(run->sim).collisions, 0);
}

static void assert_found_at(const trial *run, fv_point3 truth) {
    const fv_search_object *object = run->view.objects;
    assert_int_equal(run->view.end, FV_SEARCH_ALL_FOUND);
    assert_true(object->found && run->view.things[object->thing].verified);
    assert_near(fv_length3(fv_subtract3(object->position, truth)), 0, 0.2);
    assert_non_null(object->photo.picture.pixels);
}

static void a_seed_repeats_on_any_threads_and_however_it_is_watched(void **state) {
    (void)state;
    teach_cereal();
    TRIAL(first);
    TRIAL(second);
    prepare(&first, FV_METHOD_DEFAULT, "rig: foveal", PARTITION ", {" CEREAL ", at: [3.3, 0.5]}");
    prepare(&second, FV_METHOD_DEFAULT, "rig: foveal", PARTITION ", {" CEREAL ", at: [3.3, 0.5]}");
    fv_set_threads(1);
    run_to_the_end(&first, false);
    fv_set_threads(3);
    run_to_the_end(&second, true);
    fv_set_threads(0);
    assert_found_at(&first, in_the_corner);
    assert_true(first.view.time == second.view.time);
    assert_memory_equal(&first.view.objects->position, &second.view.objects->position,
                        sizeof(fv_point3));
}

static void a_plain_robot_places_it_by_two_views_and_ends_facing_it(void **state) {
    (void)state;
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_DEFAULT, "rig: fixed", TABLE ", {" CEREAL ", " ON_THE_TABLE "}");
    run.options.approach = true;
    run_to_the_end(&run, false);
    assert_found_at(&run, on_the_table);
    assert_true(run.view.approached);
    fv_pose2 ahead = fv_pose2_between(fv_sim_truth(run.sim).pose, (fv_pose2){3, 2, 0});
    assert_near(ahead.x, 0.8, 0.3);
    assert_near(ahead.y, 0, 0.15);
}

static void stereo_stands_in_for_a_depth_camera(void **state) {
    (void)state;
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_DEFAULT, "rig: foveal", TABLE ", {" CEREAL ", " ON_THE_TABLE "}");
    run.robot.body.has_camera[FV_CAMERA_DEPTH] = false;
    run_to_the_end(&run, false);
    assert_found_at(&run, on_the_table);
}

static void a_look_alike_is_not_taken_for_an_absent_object(void **state) {
    (void)state;
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_DEFAULT, "rig: foveal", TABLE ", {" OTHER_CEREAL ", " ON_THE_TABLE "}");
    run.options.return_home = true;
    run_to_the_end(&run, false);
    assert_int_equal(run.view.end, FV_SEARCH_EXHAUSTED);
    assert_false(run.view.objects->found);
    assert_true(run.view.covered > 0.8 && run.view.home);
    assert_near(fv_sim_truth(run.sim).pose.x, 0.7, 0.3);
}

static void the_paper_takes_its_behaviours_in_turn_and_keeps_n_things(void **state) {
    (void)state;
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_PAPER, "rig: foveal", TABLE ", {" OTHER_CEREAL ", " ON_THE_TABLE "}");
    run.options.candidates = 1;
    run.options.coverage = 0.6;
    run_to_the_end(&run, false);
    const fv_search_phase expected[] = {FV_SEARCH_COVERING, FV_SEARCH_LOOKING_BACK, FV_SEARCH_OVER};
    assert_int_equal(run.phase_count, FV_COUNT(expected));
    assert_memory_equal(run.phases, expected, sizeof expected);
    size_t promising = 0;
    for (size_t i = 0; i < run.view.thing_count; i++) promising += run.view.things[i].promising;
    assert_int_equal(promising, 1);
    assert_true(run.view.looks[0].phase == FV_SEARCH_COVERING);
}

static void it_looks_first_where_the_object_was_and_then_everywhere(void **state) {
    (void)state;
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_DEFAULT, "rig: foveal", PARTITION ", {" CEREAL ", at: [3.3, 0.5]}");
    run.options.last_seen = &(fv_last_seen){"cereal", {0.7f, 2.6f, 0.1f}};
    run.options.last_seen_count = 1;
    test_wait(run.sim, 1);
    run_to_the_end(&run, false);
    size_t recalls = 0;
    for (size_t i = 0; i < run.phase_count; i++) recalls += run.phases[i] == FV_SEARCH_RECALLING;
    assert_true(recalls > 0);
    assert_found_at(&run, in_the_corner);
}

static void collecting_circles_the_object(void **state) {
    (void)state;
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_DEFAULT, "rig: foveal", "{" CEREAL ", at: [2, 1.5]}");
    run.options.collect = true;
    run_to_the_end(&run, false);
    assert_int_equal(run.view.collection_count, 1);
    assert_string_equal(run.view.collections->name, "cereal");
    assert_true(run.view.collections->photo_count >= 6);
    const uint16_t *views = run.view.things[run.view.collections->thing].views;
    for (int side = 0; side < FV_SEARCH_BINS; side++) {
        int within_sixty_degrees = 0;
        for (int k = 0; k < 6; k++) within_sixty_degrees += views[(side + k) % FV_SEARCH_BINS];
        assert_true(within_sixty_degrees > 0);
    }
}

static void wrong_options_are_refused(void **state) {
    (void)state;
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_DEFAULT, "rig: fixed", TABLE);
    fv_search_options wrong[5];
    for (size_t i = 0; i < FV_COUNT(wrong); i++) wrong[i] = run.options;
    wrong[0].name_count = 0;
    wrong[1].time_limit = NAN;
    wrong[2].coverage = 1.5;
    wrong[3].method = FV_METHOD_PAPER;
    wrong[4].names = (const char *[]){"cereal", "cereal"};
    wrong[4].name_count = 2;
    for (size_t i = 0; i < FV_COUNT(wrong); i++)
        assert_int_equal(
            fv_search_create(run.pilot, run.recognizer, &wrong[i], &run.search, &test_error),
            FV_ERR_ARGUMENT);
    run.options.names = (const char *[]){"serial"};
    assert_int_equal(
        fv_search_create(run.pilot, run.recognizer, &run.options, &run.search, &test_error),
        FV_ERR_NOT_FOUND);
    assert_near(fv_sim_truth(run.sim).distance, 0, 0);
}

int main(void) {
    setenv("FOVEA_FEATURES", "histogram,sift", 1);
    const struct CMUnitTest tests[] = {
        scratch_test(a_seed_repeats_on_any_threads_and_however_it_is_watched),
        scratch_test(a_plain_robot_places_it_by_two_views_and_ends_facing_it),
        scratch_test(stereo_stands_in_for_a_depth_camera),
        scratch_test(a_look_alike_is_not_taken_for_an_absent_object),
        scratch_test(the_paper_takes_its_behaviours_in_turn_and_keeps_n_things),
        scratch_test(it_looks_first_where_the_object_was_and_then_everywhere),
        scratch_test(collecting_circles_the_object),
        scratch_test(wrong_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
