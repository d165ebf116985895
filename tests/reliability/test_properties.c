/* What must hold for any input, tried on seeded random ones. */
#include "base/maths.h"
#include "jobs/job_memory.h"
#include "mapping/grid.h"
#include "mapping/pose.h"
#include "memory/drawn_views.h"
#include "reliability/no_sync.h"

#include <fovea/map_file.h>
#include <fovea/navigation.h>

static fv_pose2 any_pose(fv_random *random, float reach) {
    double x = fv_random_uniform(random, -reach, reach),
           y = fv_random_uniform(random, -reach, reach);
    return (fv_pose2){x, y, fv_random_uniform(random, -FV_PI, FV_PI)};
}

static fv_cell any_cell(fv_random *random, const fv_grid *map) {
    int x = (int)fv_random_below(random, (size_t)map->width);
    return (fv_cell){x, (int)fv_random_below(random, (size_t)map->height)};
}

/* Turned and graded, with thin walls at any angle, some of them of unknown cells. */
static fv_grid any_map(fv_random *random) {
    fv_grid map;
    double resolution = fv_random_uniform(random, 0.03f, 0.12f);
    assert_ok(fv_grid_create(90, 70, resolution, any_pose(random, 50), &map, &test_error));
    for (size_t i = 0; i < fv_grid_area(&map); i++)
        map.cells[i] = (int8_t)fv_random_below(random, 25);
    for (int wall = 0; wall < 8; wall++) {
        fv_cell from = any_cell(random, &map), to = any_cell(random, &map);
        int8_t value = (int8_t)(wall ? 66 + (int)fv_random_below(random, 35) : FV_CELL_UNKNOWN);
        for (int i = 0; i < 50; i++)
            map.cells[fv_grid_index(&map, (fv_cell){from.x + (to.x - from.x) * i / 120,
                                                    from.y + (to.y - from.y) * i / 120})] = value;
    }
    return map;
}

static double room_at(const fv_grid *map, fv_point2 point) {
    double least = INFINITY;
    for (fv_cell cell = {0, 0}; cell.y < map->height; cell.y++)
        for (cell.x = 0; cell.x < map->width; cell.x++)
            if (fv_grid_at(map, cell) == FV_OCCUPIED)
                least = fmin(least, fv_point2_distance(fv_grid_centre(map, cell), point));
    return least;
}

static void a_route_never_crosses_an_obstacle(void **state) {
    (void)state;
    int routes = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        fv_random random = fv_random_seeded(seed, 0);
        FV_SCOPED(fv_grid_free) fv_grid map = any_map(&random);
        double radius = fv_random_uniform(&random, 0.1f, 0.3f);
        fv_point2 from = fv_grid_centre(&map, any_cell(&random, &map));
        fv_point2 to = fv_grid_centre(&map, any_cell(&random, &map));
        fv_planner *planner;
        fv_route route = {0};
        assert_ok(fv_planner_create(radius, &planner, &test_error));
        assert_ok(fv_planner_set_map(planner, &map, NULL, 0, &test_error));
        routes += fv_planner_route(planner, from, to, 0.2, &route, NULL) == FV_OK;
        for (size_t i = 0; i < route.count; i++) {
            assert_int_equal(fv_grid_occupancy(&map, route.points[i]), FV_FREE);
            assert_true(room_at(&map, route.points[i]) > radius);
            double step = fv_point2_distance(i ? route.points[i - 1] : from, route.points[i]);
            assert_true(step < (i ? 1.5 * map.resolution : 0.41));
        }
        if (route.count) assert_true(fv_point2_distance(route.points[route.count - 1], to) < 0.21);
        fv_planner_destroy(planner);
    }
    assert_in_range(routes, 30, 60);
}

static void the_steering_can_always_stop_short_of_what_it_sees(void **state) {
    (void)state;
    int driven = 0;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        fv_random random = fv_random_seeded(seed, 1);
        fv_robot_body body = {.radius = fv_random_uniform(&random, 0.1f, 0.3f),
                              .max_speed = {1, 1},
                              .max_acceleration = {0.5f, 2}};
        fv_point2 points[12];
        for (size_t i = 0; i < FV_COUNT(points); i++)
            points[i] = fv_pose2_position(any_pose(&random, 1.5f));
        fv_point2 target = {1, fv_random_uniform(&random, -0.5f, 0.5f)};
        double speed = fv_steer(&body, points, FV_COUNT(points), target, 0).velocity.forward;
        double braking = speed * speed / (2 * body.max_acceleration.forward);
        assert_true(speed >= 0 && speed <= body.max_speed.forward);
        driven += speed > 0;
        for (size_t i = 0; speed > 0 && i < FV_COUNT(points); i++)
            if (points[i].x > 0)
                assert_true(hypot(points[i].x - fmin(points[i].x, braking), points[i].y) >
                            body.radius);
    }
    assert_in_range(driven, 1000, 3000);
}

static void a_map_means_the_same_once_cropped_saved_and_loaded(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 10; seed++) {
        fv_random random = fv_random_seeded(seed, 2);
        FV_SCOPED(fv_grid_free) fv_grid map = any_map(&random);
        FV_SCOPED(fv_grid_free) fv_grid cropped = {0};
        FV_SCOPED(fv_grid_free) fv_grid loaded = {0};
        memset(map.cells, 40, seed * (size_t)map.width);
        assert_ok(fv_grid_crop(&map, &cropped, &test_error));
        assert_ok(fv_map_save("map.yaml", &cropped, &test_error));
        assert_ok(fv_map_load("map.yaml", &loaded, NULL, &test_error));
        assert_int_equal(loaded.height, map.height - (int)seed);
        for (fv_cell cell = {0, 0}; cell.y < map.height; cell.y++)
            for (cell.x = 0; cell.x < map.width; cell.x++)
                assert_int_equal(fv_grid_occupancy(&loaded, fv_grid_centre(&map, cell)),
                                 fv_grid_at(&map, cell));
    }
}

static uint64_t digest_of(fv_memory *memory) {
    FV_SCOPED(fv_catalogue_free) fv_catalogue catalogue = {0};
    assert_ok(fv_memory_catalogue(memory, &catalogue, &test_error));
    return catalogue.digest;
}

/* Few names and few views, so that they clash. */
static fv_status make_any_change(fv_memory *memory, fv_random *random) {
    static const char *const names[] = {"a", "b", "c"};
    const char *name = names[fv_random_below(random, 3)],
               *other = names[fv_random_below(random, 3)];
    size_t kind = fv_random_below(random, 7);
    if (kind == 0) return fv_memory_rename(memory, name, other, NULL);
    if (kind == 1) return fv_memory_merge(memory, name, other, NULL);
    if (kind == 2) return fv_memory_forget(memory, name, NULL);
    assert_ok(add_view(memory, name, (int)kind));
    return FV_OK;
}

static void any_changes_are_undone_to_each_earlier_state(void **state) {
    (void)state;
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    fv_random random = fv_random_seeded(0, 3);
    for (int round = 0; round < 4; round++) {
        uint64_t before[FV_UNDO_LEVELS];
        for (size_t made = 0; made < FV_UNDO_LEVELS;) {
            before[made] = digest_of(memory);
            made += make_any_change(memory, &random) == FV_OK;
        }
        fv_change change;
        for (int i = FV_UNDO_LEVELS - 1; i >= round; i--) {
            assert_ok(fv_memory_undo(memory, &change, &test_error));
            assert_true(digest_of(memory) == before[i]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_route_never_crosses_an_obstacle),
        scratch_test(the_steering_can_always_stop_short_of_what_it_sees),
        scratch_test(a_map_means_the_same_once_cropped_saved_and_loaded),
        scratch_test(any_changes_are_undone_to_each_earlier_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
