#include "navigation/floors.h"
#include "navigation/frontiers.h"

/* A corridor along x whose ends are unknown, with graded values throughout. */
static fv_grid corridor(void) {
    fv_grid map = test_open_floor(12, 3);
    test_fill(&map, 0, 0, 12, 3, FV_CELL_UNKNOWN);
    test_fill(&map, 1, 0.9, 11, 2.1, 71);
    test_fill(&map, 1, 1, 11, 2, 45);
    test_fill(&map, 1, 1.05, 11, 1.95, 12);
    return map;
}

static fv_frontiers find(const fv_grid *map, fv_point2 from) {
    fv_planner *planner;
    fv_frontiers frontiers = {0};
    assert_ok(fv_planner_create(0.22, &planner, &test_error));
    assert_ok(fv_planner_set_map(planner, map, NULL, 0, &test_error));
    assert_ok(fv_frontiers_find(planner, from, &frontiers, &test_error));
    for (size_t i = 0; i < frontiers.count; i++)
        assert_true(fv_frontier_remains(planner, frontiers.items[i].position));
    assert_false(fv_frontier_remains(planner, from));
    fv_planner_destroy(planner);
    return frontiers;
}

static void a_graded_map_has_frontiers_at_its_ends_and_none_along_its_walls(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid map = corridor();
    FV_SCOPED(fv_frontiers_free) fv_frontiers frontiers = find(&map, (fv_point2){4, 1.5});
    assert_int_equal(frontiers.count, 2);
    for (size_t i = 0; i < 2; i++) {
        assert_near(frontiers.items[i].position.x, i ? 11 : 1, 0.05);
        assert_near(frontiers.items[i].position.y, 1.5, 0.05);
        assert_near(frontiers.items[i].length, 0.8, 0.06);
        assert_true(frontiers.items[i].reachable);
    }
    assert_near(frontiers.lookouts[1].cost / frontiers.lookouts[0].cost, 7.0 / 3, 0.1);
}

static void a_goal_is_kept_until_it_is_clearly_beaten(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid map = corridor();
    const fv_point2 west = {1, 1.5}, east = {11, 1.5};
    for (int step = -2; step <= 2; step++) {
        fv_pose2 pose = {6 + 0.4 * step, 1.5, M_PI / 2};
        FV_SCOPED(fv_frontiers_free) fv_frontiers both = find(&map, (fv_point2){pose.x, pose.y});
        assert_int_equal(fv_frontiers_choose(&both, pose, &west, NULL, 0), 0);
        assert_int_equal(fv_frontiers_choose(&both, pose, &east, NULL, 0), 1);
        if (step) assert_int_equal(fv_frontiers_choose(&both, pose, NULL, NULL, 0), step > 0);
    }
    FV_SCOPED(fv_frontiers_free) fv_frontiers both = find(&map, (fv_point2){2, 1.5});
    assert_int_equal(fv_frontiers_choose(&both, (fv_pose2){2, 1.5, 0}, &east, NULL, 0), 0);
}

static void a_frontier_that_failed_waits_its_turn_and_is_then_dropped(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid map = corridor();
    FV_SCOPED(fv_frontiers_free) fv_frontiers both = find(&map, (fv_point2){4, 1.5});
    const fv_pose2 pose = {4, 1.5, M_PI};
    const fv_attempt attempts[] = {{{1, 1.5}, 1}, {{11, 1.5}, 2}, {{1.1, 1.4}, 1}};
    const size_t choices[] = {0, 1, 0, SIZE_MAX};
    for (size_t count = 0; count <= 3; count++)
        assert_int_equal(fv_frontiers_choose(&both, pose, NULL, attempts, count), choices[count]);
}

static void a_frontier_past_a_slit_is_listed_but_not_chosen(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid map = corridor();
    test_fill(&map, 3, 1, 3.1, 1.8, 100);
    FV_SCOPED(fv_frontiers_free) fv_frontiers both = find(&map, (fv_point2){4, 1.5});
    assert_int_equal(both.count, 2);
    assert_false(both.items[0].reachable);
    assert_int_equal(fv_frontiers_choose(&both, (fv_pose2){4, 1.5, M_PI}, NULL, NULL, 0), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_graded_map_has_frontiers_at_its_ends_and_none_along_its_walls),
        cmocka_unit_test(a_goal_is_kept_until_it_is_clearly_beaten),
        cmocka_unit_test(a_frontier_that_failed_waits_its_turn_and_is_then_dropped),
        cmocka_unit_test(a_frontier_past_a_slit_is_listed_but_not_chosen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
