/* The work on a place must not grow with the visits to it. */
#include "base/alloc.h"
#include "base/maths.h"
#include "mapping/loops.h"
#include "support/laser.h"

enum { LAPS = 16 };

static test_drive drive_laps(void) {
    static const fv_point2 corners[] = {{1.5, 1.5}, {14.5, 1.5}, {14.5, 8.5}, {1.5, 8.5}};
    fv_point2 route[LAPS * FV_COUNT(corners)];
    for (size_t i = 0; i < FV_COUNT(route); i++) route[i] = corners[i % FV_COUNT(corners)];
    FV_SCOPED(fv_grid_free) fv_grid plan = test_ring_plan();
    test_rig rig = test_hobby_rig();
    rig.beams = 120;
    rig.stride = 0.19;
    return test_drive_through(&plan, rig, route, FV_COUNT(route));
}

static void the_last_of_many_laps_is_as_true_as_the_first(void **state) {
    (void)state;
    FV_SCOPED(test_drive_free) test_drive drive = drive_laps();
    fv_slam *slam = test_map_drive(&drive, fv_slam_defaults());
    assert_near(fv_pose2_distance(fv_slam_pose(slam), drive.items[drive.count - 1].truth), 0, 0.1);
    assert_ok(fv_slam_refine(slam, &test_error));
    assert_near(test_worst_error(&drive, slam), 0, 0.1);
    fv_slam_destroy(slam);
}

static void later_laps_add_no_landmarks_and_keep_no_clouds(void **state) {
    (void)state;
    FV_SCOPED(test_drive_free) test_drive drive = drive_laps();
    FV_SCOPED(fv_trail_free) fv_trail trail = {.max_range = 30};
    FV_SCOPED(fv_graph_free) fv_graph graph = {0};
    FV_SCOPED(fv_loops_free) fv_loops loops = {.searches = true};
    for (const test_reading *at = drive.items; at < drive.items + drive.count; at++) {
        assert_ok(fv_trail_add(&trail, &at->scan, at->truth, &test_error));
        if (!fv_trail_at_keyframe(&trail)) continue;
        size_t newest = graph.pose_count;
        fv_edge step = {newest - 1, newest, trail.keyframes[newest].step, false};
        assert_ok(fv_graph_add_pose(&graph, at->truth, &test_error));
        if (newest > 0) assert_ok(fv_graph_add_edge(&graph, step, &test_error));
        assert_ok(fv_loops_update(&loops, &trail, graph.poses, &graph, &(fv_loop_result){0},
                                  &test_error));
    }
    assert_true(trail.keyframe_count > 1700);
    assert_in_range(loops.landmark_count, 1000, 1300);
    size_t clouds = 0;
    for (size_t i = 0; i < trail.keyframe_count; i++) clouds += trail.keyframes[i].cloud.count > 0;
    assert_in_range(clouds, loops.landmark_count, loops.landmark_count + FV_RECENT_KEYFRAMES + 1);
}

static fv_edge metre_between(size_t from, size_t to) {
    return (fv_edge){from, to, fv_belief_around((fv_pose2){1, 0, 0}, 0.01, 0.01), false};
}

static void a_loop_shortens_separations_on_both_sides(void **state) {
    (void)state;
    enum { COUNT = 400 };
    FV_SCOPED(fv_separations_free) fv_separations all = {0};
    for (size_t i = 0; i < COUNT; i++) {
        fv_edge step = metre_between(i - 1, i);
        assert_ok(fv_separations_extend(&all, i > 0 ? &step : NULL, &test_error));
    }
    assert_near(fv_separation_of(&all, COUNT - 11), 10, 1e-9);
    assert_near(fv_separation_of(&all, 20), FV_FARTHEST_SEPARATION, 0);
    fv_edge loop = metre_between(20, COUNT - 1);
    assert_ok(fv_separations_close(&all, &loop, true, &test_error));
    assert_near(fv_separation_of(&all, 0), 21, 1e-9);
    assert_near(fv_separation_of(&all, 50), 31, 1e-9);
    assert_near(fv_separation_of(&all, 300), 99, 1e-9);
}

static void smoothing_a_part_leaves_the_rest(void **state) {
    (void)state;
    FV_SCOPED(fv_graph_free) fv_graph graph = {0};
    for (size_t i = 0; i < 5; i++) {
        assert_ok(fv_graph_add_pose(&graph, (fv_pose2){2.0 * (double)i, 0, 0}, &test_error));
        if (i > 0) assert_ok(fv_graph_add_edge(&graph, metre_between(i - 1, i), &test_error));
    }
    assert_ok(
        fv_graph_optimise_part(&graph, (fv_graph_part){2, (bool[5]){[4] = true}}, &test_error));
    const double expected[] = {0, 2, 4, 6, 8};
    for (size_t i = 0; i < 5; i++) assert_near(graph.poses[i].x, expected[i], 1e-3);
    assert_ok(fv_graph_optimise_part(&graph, (fv_graph_part){.first = 2}, &test_error));
    assert_near(graph.poses[1].x, 2, 0);
    assert_near(graph.poses[4].x, 5, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_of_many_laps_is_as_true_as_the_first),
        cmocka_unit_test(later_laps_add_no_landmarks_and_keep_no_clouds),
        cmocka_unit_test(a_loop_shortens_separations_on_both_sides),
        cmocka_unit_test(smoothing_a_part_leaves_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
