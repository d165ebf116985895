/* The kernels, the graph and the particles, each alone. */
#include "base/maths.h"
#include "mapping/align_kernels.h"
#include "mapping/correlate_kernels.h"
#include "mapping/graph.h"
#include "mapping/particles.h"
#include "support/laser.h"

static void every_variant_sums_pairs_as_plain_code_does(void **state) {
    (void)state;
    static fv_line_pairs pairs = {.count = 77};
    const float move[3] = {0.02f, -0.01f, 0.005f}, scale = 0.05f;
    fv_random random = fv_random_seeded(1, 0);
    double hessian[3][3] = {0}, gradient[3] = {0};
    for (size_t at = 0; at < pairs.count; at++) {
        double distance = pairs.distance[at] = fv_random_uniform(&random, -0.1f, 0.1f);
        pairs.weight[at] = fv_random_uniform(&random, 0, 1);
        for (int i = 0; i < 3; i++) {
            pairs.slope[i][at] = fv_random_uniform(&random, -1, 1);
            distance += pairs.slope[i][at] * move[i];
        }
        double weight = pairs.weight[at] / (1 + distance * distance / (scale * scale));
        for (int i = 0; i < 3; i++) {
            gradient[i] += weight * pairs.slope[i][at] * distance;
            for (int j = 0; j < 3; j++)
                hessian[i][j] += weight * pairs.slope[i][at] * pairs.slope[j][at];
        }
    }
    for (fv_isa isa = FV_ISA_BASELINE; isa <= fv_isa_best(); isa++) {
        fv_pair_sums sums;
        fv_align_kernels_for(isa)->sum(&pairs, move, scale, &sums);
        for (int i = 0; i < 3; i++) {
            assert_near(sums.gradient[i], gradient[i], 1e-5);
            for (int j = 0; j < 3; j++) assert_near(sums.hessian[i][j], hessian[i][j], 1e-4);
        }
    }
}

static void every_variant_correlates_as_plain_code_does(void **state) {
    (void)state;
    enum { WIDTH = 3 * FV_CORRELATE_BLOCK, FIELD = 400, POINTS = 157, TURN = 9, BEFORE = 33000 };
    fv_random random = fv_random_seeded(2, 0);
    uint16_t field[FIELD + WIDTH];
    int32_t offsets[POINTS];
    for (size_t i = 0; i < FV_COUNT(field); i++) field[i] = (uint16_t)fv_random_below(&random, 417);
    for (size_t i = 0; i < POINTS; i++) offsets[i] = (int32_t)fv_random_below(&random, FIELD);
    for (fv_isa isa = FV_ISA_BASELINE; isa <= fv_isa_best(); isa++) {
        uint16_t best[WIDTH + 1], label[WIDTH + 1] = {0};
        for (size_t x = 0; x <= WIDTH; x++) best[x] = BEFORE;
        fv_correlate_kernels_for(isa)->row(field, offsets, POINTS, WIDTH, TURN, best, label);
        for (int x = 0; x <= WIDTH; x++) {
            int sum = 0;
            for (int i = 0; i < POINTS && x < WIDTH; i++) sum += field[x + offsets[i]];
            assert_int_equal(best[x], FV_MAX(sum, BEFORE));
            assert_int_equal(label[x], sum > BEFORE ? TURN : 0);
        }
    }
}

static void the_graph_closes_a_circle_despite_a_false_edge(void **state) {
    (void)state;
    enum { SIDES = 40 };
    const fv_pose2 step = {1, 0, 2 * M_PI / SIDES}, drifting = {1.05, 0.02, step.yaw + 0.02};
    FV_SCOPED(fv_graph_free) fv_graph graph = {0};
    fv_pose2 guess = {0}, truth = {0};
    for (size_t i = 0; i < SIDES; i++, guess = fv_pose2_compose(guess, drifting)) {
        assert_ok(fv_graph_add_pose(&graph, guess, &test_error));
        fv_edge edge = {i, (i + 1) % SIDES, fv_belief_around(step, 0.01, 0.002), false};
        assert_ok(fv_graph_add_edge(&graph, edge, &test_error));
    }
    fv_edge false_match = {5, 25, fv_belief_around((fv_pose2){0}, 0.01, 0.002), true};
    assert_ok(fv_graph_add_edge(&graph, false_match, &test_error));
    assert_ok(fv_graph_optimise(&graph, &test_error));
    for (size_t i = 0; i < SIDES; i++, truth = fv_pose2_compose(truth, step))
        assert_true(fv_pose2_near(graph.poses[i], truth, 0.02, 0.005));
}

static size_t tiles_in_common(const fv_tile_map *a, const fv_tile_map *b) {
    size_t count = 0;
    for (size_t i = 0; i < fv_extent_area(a->extent); i++)
        for (size_t j = 0; a->tiles[i] && j < fv_extent_area(b->extent); j++)
            count += a->tiles[i] == b->tiles[j];
    return count;
}

static void a_shared_map_is_copied_only_where_it_is_written(void **state) {
    (void)state;
    fv_surfel wall = {.x = 0.5f, .y = 0.5f, .nx = -1, .weight = 1}, found;
    fv_surfel moved = fv_rigid_place(fv_rigid_of((fv_pose2){.y = 0.8}), wall);
    fv_cloud cloud = {.items = &wall, .count = 1};
    FV_SCOPED(fv_tile_map_free) fv_tile_map map = {0};
    FV_SCOPED(fv_tile_map_free) fv_tile_map copy = {0};
    assert_ok(fv_tile_map_add(&map, &cloud, (fv_point2){0}, (fv_pose2){0}, &test_error));
    assert_ok(fv_tile_map_add(&map, &cloud, (fv_point2){0}, (fv_pose2){.x = -30}, &test_error));
    assert_ok(fv_tile_map_share(&map, &copy, &test_error));
    assert_int_equal(tiles_in_common(&map, &copy), 2);

    assert_ok(fv_tile_map_add(&copy, &cloud, (fv_point2){0}, (fv_pose2){.y = 0.8}, &test_error));
    assert_int_equal(tiles_in_common(&map, &copy), 1);
    assert_false(fv_tile_map_target(&map).find(&map, &moved, &found));
    assert_true(fv_tile_map_target(&copy).find(&copy, &moved, &found));
    assert_near(found.y, moved.y, 0.002);
}

static void the_particles_alone_follow_the_ring(void **state) {
    (void)state;
    enum { PARTICLES = 12 };
    FV_SCOPED(fv_grid_free) fv_grid plan = test_ring_plan();
    FV_SCOPED(test_drive_free) test_drive drive = test_ring_drive(&plan, test_hobby_rig());
    FV_SCOPED(fv_trail_free) fv_trail trail = {.max_range = 30};
    FV_SCOPED(fv_particles_free) fv_particles filter = {0};
    assert_ok(fv_particles_create(PARTICLES, 0, &filter, &test_error));
    size_t resamplings = 0;
    for (const test_reading *at = drive.items; at < drive.items + drive.count; at++) {
        assert_ok(fv_trail_add(&trail, &at->scan, at->odometry, &test_error));
        if (!fv_trail_at_keyframe(&trail)) continue;
        assert_ok(fv_particles_step(&filter, &trail, &test_error));
        bool resampled = false;
        for (size_t i = 0; i < PARTICLES; i++) resampled |= filter.items[i].parent != i;
        resamplings += resampled;
    }
    assert_in_range(resamplings, 1, filter.steps / 4);

    assert_int_equal(filter.steps, trail.keyframe_count);
    for (size_t i = 0; i < trail.keyframe_count; i++) {
        fv_pose2 truth =
            fv_pose2_between(drive.items[0].truth, drive.items[trail.keyframes[i].moment].truth);
        assert_near(fv_pose2_distance(filter.best_path[i], truth), 0, 0.2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_sums_pairs_as_plain_code_does),
        cmocka_unit_test(every_variant_correlates_as_plain_code_does),
        cmocka_unit_test(the_graph_closes_a_circle_despite_a_false_edge),
        cmocka_unit_test(a_shared_map_is_copied_only_where_it_is_written),
        cmocka_unit_test(the_particles_alone_follow_the_ring),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
