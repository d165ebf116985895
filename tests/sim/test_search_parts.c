/* The pieces of the search: places, beliefs, coverage, viewpoints and bumps. */
#include "base/box.h"
#include "mapping/pose.h"
#include "search/bumps.h"
#include "search/viewpoints.h"
#include "sim/worlds.h"

#define ROOM "room: [6, 4]\nrobot: {at: [1, 2], camera_width: 640}\n"

typedef struct {
    fv_sim *sim;
    fv_pilot *pilot;
    fv_optics optics;
} bench;

static void bench_free(bench *rig) {
    fv_pilot_destroy(rig->pilot);
    fv_sim_close(rig->sim);
}

/* It turns once round, so that the map holds all that is in sight. */
static bench bench_in(const char *yaml) {
    bench rig = {.sim = test_world(yaml)};
    fv_pilot_options piloting = fv_pilot_defaults();
    fv_search_options options = fv_search_defaults();
    assert_ok(fv_pilot_create(fv_sim_robot(rig.sim), &piloting, &rig.pilot, &test_error));
    assert_ok(fv_optics_measure(fv_sim_robot(rig.sim), &options, &rig.optics, &test_error));
    fv_pilot_turn(rig.pilot, 2 * M_PI);
    while (fv_pilot_status(rig.pilot) == FV_PILOT_BUSY)
        assert_ok(fv_pilot_step(rig.pilot, &test_error));
    return rig;
}

#define BENCH(name, yaml) FV_SCOPED(bench_free) bench name = bench_in(yaml)

/* To a thing 10 cm across, with a guessed range of 2 m. */
static fv_sight_line line_to(const bench *rig, float x, float y, fv_point3 target) {
    fv_point3 way = fv_subtract3(target, (fv_point3){x, y, 1});
    return (fv_sight_line){.anchor =
                               fv_pilot_anchor(rig->pilot, (fv_pose2){x, y, fv_bearing_of(way)}),
                           .height = 1,
                           .elevation = fv_elevation_of(way),
                           .range = 2,
                           .range_error = 0.8f,
                           .angular_width = 0.1f / fv_length3(way),
                           .angular_height = 0.1f / fv_length3(way)};
}

static void a_crossing_counts_once_no_single_line_makes_it(void **state) {
    (void)state;
    BENCH(rig, ROOM);
    const fv_point3 target = {3.6f, 2, 0.5f};
    fv_place place = {0}, stray = {0};
    fv_place_add(&place, rig.pilot, line_to(&rig, 1, 2, target));
    fv_place_add(&place, rig.pilot, line_to(&rig, 1.3f, 2, target));
    fv_place_add(&place, rig.pilot, line_to(&rig, 3.6f, 0.5f, target));
    assert_near(fv_length3(fv_subtract3(place.position, target)), 0, 0.02);
    assert_false(fv_place_is_certain(&place));
    fv_place_add(&place, rig.pilot, line_to(&rig, 2.5f, 3.4f, target));
    assert_true(fv_place_is_certain(&place));
    assert_near(place.width, 0.1, 0.005);

    fv_place_add(&stray, rig.pilot, line_to(&rig, 2, 1, (fv_point3){3.6f, 2, 0.9f}));
    assert_true(isinf(fv_place_misfit(&place, &stray, rig.pilot)));
}

static fv_potential *add_thing(fv_potentials *things, fv_point3 position) {
    fv_place place = {.position = position, .width = 0.1f, .height = 0.1f};
    size_t index;
    assert_ok(fv_potentials_add(things, &place, &index, &test_error));
    return &things->items[index];
}

static void see(const fv_potentials *things, fv_potential *thing, int side, float score) {
    fv_potential_weigh(things, thing, FV_SEEN_CLOSE, side, 120, &score);
    fv_potential_reconsider(things, thing);
}

static void sides_add_up_but_repeats_and_middling_views_do_not(void **state) {
    (void)state;
    FV_SCOPED(fv_potentials_free) fv_potentials things = {.name_count = 1};
    fv_potential *thing = add_thing(&things, (fv_point3){0});
    for (int i = 0; i < 10; i++) see(&things, thing, i % 2, 3.2f);
    assert_true(fv_potential_proof(&things, thing, 0) < 0);
    see(&things, thing, 9, 3.2f);
    assert_true(fv_potential_proof(&things, thing, 0) > 0);

    fv_potential *look_alike = add_thing(&things, (fv_point3){0});
    for (int side = 0; side < FV_SEARCH_BINS; side++) see(&things, look_alike, side, 2);
    assert_true(fv_potential_proof(&things, look_alike, 0) < 0);
}

static int count_kept(fv_potentials *things) {
    int kept = 0;
    fv_potentials_rank(things, (bool[]){true});
    for (size_t i = 0; i < things->count; i++) kept += things->items[i].worth > 0;
    return kept;
}

static void how_many_are_kept_follows_the_scores_unless_n_is_set(void **state) {
    (void)state;
    FV_SCOPED(fv_potentials_free) fv_potentials things = {.name_count = 1};
    const float scores[] = {-0.9f, -1, -1.1f, -7};
    for (size_t i = 0; i < FV_COUNT(scores); i++)
        see(&things, add_thing(&things, (fv_point3){0}), 0, scores[i]);
    assert_int_equal(count_kept(&things), 3);
    see(&things, add_thing(&things, (fv_point3){0}), 0, 3);
    assert_int_equal(count_kept(&things), 1);
    things.most = 2;
    assert_int_equal(count_kept(&things), 2);
}

static void the_next_view_is_from_a_new_side_or_a_new_height(void **state) {
    (void)state;
    BENCH(rig, ROOM);
    FV_SCOPED(fv_potentials_free) fv_potentials things = {.name_count = 1};
    FV_SCOPED(fv_viewpoints_free)
    fv_viewpoints viewpoints = {.pilot = rig.pilot, .optics = &rig.optics, .things = &things};
    fv_potential *thing = add_thing(&things, (fv_point3){3.5f, 2, 0.05f});
    thing->worth = 1;
    const fv_point2 afar = {1, 2}, above = {2.8, 2};
    fv_view_try(&viewpoints, thing, afar);
    assert_near(fv_view_merit(&viewpoints, thing, afar), 0, 0);
    assert_true(fv_view_merit(&viewpoints, thing, above) > 0.5f);

    things.as_published = true;
    assert_near(fv_view_merit(&viewpoints, thing, above), 0, 0);
    fv_viewpoint best;
    assert_ok(fv_viewpoint_for_things(&viewpoints, &best, &test_error));
    double turn = fabs(atan2(best.place.y - 2, 3.5 - best.place.x));
    assert_true(best.value > 0 && turn > 20 * FV_DEGREE && best.cost < 2.5f);
}

static void coverage_ends_at_walls_and_grows_with_a_second_side(void **state) {
    (void)state;
    BENCH(rig, ROOM "things: [{shape: box, size: [0.1, 0.3, 2], at: [2.5, 1.6]}]");
    fv_pilot_go(rig.pilot, (fv_point2){4, 3}, NULL);
    while (fv_pilot_status(rig.pilot) == FV_PILOT_BUSY)
        assert_ok(fv_pilot_step(rig.pilot, &test_error));
    FV_SCOPED(fv_coverage_free) fv_coverage coverage = {.optics = &rig.optics};
    assert_ok(fv_coverage_refresh(&coverage, rig.pilot, &test_error));
    assert_near(coverage.area, 22, 2);
    fv_sweep_shot shot = {fv_pilot_anchor(rig.pilot, (fv_pose2){1, 2, 0}),
                          .tilt = rig.optics.tilts[0]};
    assert_ok(fv_coverage_add(&coverage, rig.pilot, shot, &test_error));
    const fv_point2 open = {3.5, 2.3}, hidden = {3.5, 1.33}, behind = {0.5, 2};
    float once = fv_coverage_at(&coverage, open);
    assert_true(once > 0.4f && once < 0.9f);
    assert_near(fv_coverage_at(&coverage, hidden) + fv_coverage_at(&coverage, behind), 0, 0);

    fv_prospect prospect;
    fv_coverage_prospect(&coverage, (fv_point2){1, 2}, &prospect);
    assert_near(fv_prospect_gain(&prospect, &rig.optics, 0, 0), 0, 0.01);
    assert_true(fv_prospect_gain(&prospect, &rig.optics, 0, 1) > 1);
    shot.anchor = fv_pilot_anchor(rig.pilot, (fv_pose2){5.3, 2.3, M_PI});
    assert_ok(fv_coverage_add(&coverage, rig.pilot, shot, &test_error));
    assert_true(fv_coverage_at(&coverage, open) > once + 0.2f);
}

static void a_refresh_nearby_agrees_with_a_whole_one(void **state) {
    (void)state;
    BENCH(rig, "room: [11, 3]\nrobot: {at: [1, 1.5], laser_noise: 0}");
    FV_SCOPED(fv_coverage_free) fv_coverage coverage = {.optics = &rig.optics};
    assert_ok(fv_coverage_refresh_nearby(&coverage, rig.pilot, &test_error));
    assert_true(coverage.area > 25);
    for (int x = 1; x < 11; x++) {
        fv_anchor place = fv_pilot_anchor(rig.pilot, (fv_pose2){x, 1.5, x % 2 ? 0 : M_PI});
        assert_ok(fv_coverage_add(&coverage, rig.pilot,
                                  (fv_sweep_shot){place, .tilt = rig.optics.tilts[0]},
                                  &test_error));
    }
    assert_ok(fv_coverage_refresh(&coverage, rig.pilot, &test_error));
    size_t count = (size_t)coverage.width * (size_t)coverage.height;
    FV_OWNED fv_patch_seen *whole = fv_duplicate(coverage.cells, count, sizeof *whole);
    assert_ok(fv_coverage_refresh_nearby(&coverage, rig.pilot, &test_error));
    assert_memory_equal(coverage.cells, whole, count * sizeof *whole);
    assert_true(fv_coverage_at(&coverage, (fv_point2){6.5, 1.5}) > 0.5f);
}

static void a_small_thing_is_a_bump_and_walls_are_not(void **state) {
    (void)state;
    BENCH(rig, ROOM "things: [{shape: box, size: [0.09, 0.09, 0.2], at: [3, 2.2]}]");
    fv_shot depth = test_capture(rig.sim, FV_CAMERA_DEPTH, 2);
    FV_SCOPED(fv_bumps_free) fv_bumps bumps = {0};
    assert_ok(fv_bumps_find(&depth, &bumps, &test_error));
    assert_int_equal(bumps.count, 1);
    fv_pose3 camera = fv_pose3_compose(fv_pose3_lifted(fv_sim_truth(rig.sim).pose, 0), depth.mount);
    fv_box truth = fv_optics_project(&depth, &camera, (fv_point3){3, 2.2f, 0.1f}, 0.22f);
    assert_true(fv_box_containment(bumps.items->box, truth) > 0.9f);
    assert_near(bumps.items->box.h, truth.h, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_crossing_counts_once_no_single_line_makes_it),
        cmocka_unit_test(sides_add_up_but_repeats_and_middling_views_do_not),
        cmocka_unit_test(how_many_are_kept_follows_the_scores_unless_n_is_set),
        scratch_test(the_next_view_is_from_a_new_side_or_a_new_height),
        scratch_test(coverage_ends_at_walls_and_grows_with_a_second_side),
        scratch_test(a_refresh_nearby_agrees_with_a_whole_one),
        scratch_test(a_small_thing_is_a_bump_and_walls_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
