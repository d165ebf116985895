/* Whole searches in small rooms, through fovea/search.h. */
#include "base/clock.h"
#include "sim/searches.h"

#include <fovea/descriptor.h>

#include <stdatomic.h>

static void a_seed_repeats_on_any_threads_and_however_it_is_watched(void **state) {
    (void)state;
    test_skip_if_sanitized();
    teach_cereal();
    TRIAL(first);
    TRIAL(second);
    prepare(&first, FV_METHOD_DEFAULT, "rig: foveal", CEREAL_IN_THE_CORNER);
    prepare(&second, FV_METHOD_DEFAULT, "rig: foveal", CEREAL_IN_THE_CORNER);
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
    prepare(&run, FV_METHOD_DEFAULT, "rig: fixed", CEREAL_ON_THE_TABLE);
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
    test_skip_if_sanitized();
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_DEFAULT, "rig: foveal", CEREAL_ON_THE_TABLE);
    run.robot.body.has_camera[FV_CAMERA_DEPTH] = false;
    run_to_the_end(&run, false);
    assert_found_at(&run, on_the_table);
}

static void a_look_alike_is_not_taken_for_an_absent_object(void **state) {
    (void)state;
    test_skip_if_sanitized();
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
    test_skip_if_sanitized();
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
    test_skip_if_sanitized();
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_DEFAULT, "rig: foveal", CEREAL_IN_THE_CORNER);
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
    test_skip_if_sanitized();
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

static const double a_moment = 0.01;
static _Atomic double held_until;
static atomic_bool is_stuck;

static fv_status get_stuck(void *user, const fv_image *picture, const fv_image *mask, float *vector,
                           fv_error *err) {
    (void)user, (void)mask, (void)err;
    *vector = picture->pixels[0];
    while (fv_steady_time() < held_until) {
        is_stuck = true;
        fv_sleep_until(fv_steady_time() + a_moment);
    }
    return FV_OK;
}

static void a_real_robot_is_steered_on_while_recognition_is_stuck(void **state) {
    (void)state;
    teach_cereal();
    fv_descriptor slow = {.name = "slow", .version = 1, .length = 1, .describe = get_stuck};
    TRIAL(run);
    assert_ok(fv_descriptor_register(&slow, &run.extra_feature, &test_error));
    prepare(&run, FV_METHOD_DEFAULT, "rig: foveal", TABLE ", {" CEREAL ", " ON_THE_TABLE "}");
    run.robot.lockstep = false;
    assert_ok(fv_search_create(run.pilot, run.recognizer, &run.options, &run.search, &test_error));
    held_until = fv_steady_time() + 60;
    for (int scans = 0; scans < 50 && fv_steady_time() < held_until; scans += is_stuck) {
        double before = fv_pilot_time(run.pilot);
        assert_ok(fv_search_step(run.search, &test_error));
        if (scans) assert_true(fv_pilot_time(run.pilot) > before);
        fv_sleep_until(fv_steady_time() + a_moment);
    }
    bool still_held = fv_steady_time() < held_until;
    held_until = 0;
    assert_ok(fv_descriptor_unregister("slow", &test_error));
    assert_true(still_held);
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
        scratch_test(a_real_robot_is_steered_on_while_recognition_is_stuck),
        scratch_test(wrong_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
