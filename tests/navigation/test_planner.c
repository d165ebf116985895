#include "base/random.h"
#include "navigation/floors.h"
#include "navigation/planner.h"

#include <math.h>

static const double radius = 0.22;

static fv_planner *planner_on(const fv_grid *map) {
    fv_planner *planner;
    assert_ok(fv_planner_create(radius, &planner, &test_error));
    assert_ok(fv_planner_set_map(planner, map, NULL, 0, &test_error));
    return planner;
}

/* Two rooms, with a door about y = 3 in the wall at x = 3. */
static fv_grid two_rooms(double door) {
    fv_grid map = test_open_floor(6, 4);
    test_fill(&map, 3, 0, 3.1, 3 - door / 2, 100);
    test_fill(&map, 3, 3 + door / 2, 3.1, 4, 100);
    return map;
}

static void a_route_takes_the_middle_of_the_door(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid map = two_rooms(0.9);
    fv_planner *planner = planner_on(&map);
    fv_route route;
    assert_ok(
        fv_planner_route(planner, (fv_point2){1, 1}, (fv_point2){5, 1}, 0, &route, &test_error));
    assert_near(route.points[0].x, 1, 0.05);
    assert_near(route.points[route.count - 1].x, 5, 0.05);
    assert_near(route.length, 6.2, 0.4);
    int in_door = 0;
    for (size_t i = 0; i < route.count; i++) {
        if (fabs(route.points[i].x - 3.05) > 0.05) continue;
        assert_near(route.points[i].y, 3, 0.13);
        in_door++;
    }
    assert_int_equal(in_door, 2);
    fv_planner_destroy(planner);
}

static fv_status cross(const fv_grid *map, const fv_point2 *obstacles, size_t count) {
    fv_planner *planner = planner_on(map);
    fv_route route;
    assert_ok(fv_planner_set_map(planner, map, obstacles, count, &test_error));
    fv_status status =
        fv_planner_route(planner, (fv_point2){2.9, 1}, (fv_point2){5, 1}, 0, &route, &test_error);
    fv_planner_destroy(planner);
    return status;
}

static void only_a_wide_and_known_door_is_a_way(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid narrow = two_rooms(0.4);
    FV_SCOPED(fv_grid_free) fv_grid wide = two_rooms(0.6);
    assert_fails(cross(&narrow, NULL, 0), FV_ERR_NOT_FOUND, "no route leads");
    assert_ok(cross(&wide, NULL, 0));
    assert_int_equal(cross(&wide, &(fv_point2){3.05, 3}, 1), FV_ERR_NOT_FOUND);
    test_fill(&wide, 3, 2.7, 3.1, 3.3, FV_CELL_UNKNOWN);
    assert_int_equal(cross(&wide, NULL, 0), FV_ERR_NOT_FOUND);
}

static void slack_ends_a_route_as_near_as_the_robot_fits(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid map = two_rooms(0.9);
    fv_planner *planner = planner_on(&map);
    const fv_point2 from = {1, 1}, by_the_wall = {2.92, 1};
    fv_route route;
    assert_fails(fv_planner_route(planner, from, by_the_wall, 0, &route, &test_error),
                 FV_ERR_NOT_FOUND, "does not fit");
    assert_ok(fv_planner_route(planner, from, by_the_wall, 0.3, &route, &test_error));
    assert_near(route.points[route.count - 1].x, 2.775, 1e-6);
    assert_int_equal(fv_planner_route(planner, from, (fv_point2){1e12, -1e12}, 1, &route, NULL),
                     FV_ERR_NOT_FOUND);
    assert_int_equal(fv_planner_route(planner, from, (fv_point2){NAN, 0}, 1, &route, NULL),
                     FV_ERR_ARGUMENT);
    fv_planner_destroy(planner);
}

static fv_grid scattered(uint64_t seed, fv_cell *posts, size_t count) {
    fv_grid map = test_open_floor(5.15, 3.35);
    fv_random random = fv_random_seeded(seed, 0);
    map.origin = (fv_pose2){-3, 2, 0.7};
    for (size_t i = 0; i < count; i++) {
        posts[i].x = (int)fv_random_below(&random, (size_t)map.width);
        posts[i].y = (int)fv_random_below(&random, (size_t)map.height);
        map.cells[fv_grid_index(&map, posts[i])] = 66;
    }
    return map;
}

static void cells_are_blocked_exactly_where_the_disc_would_touch(void **state) {
    (void)state;
    fv_cell posts[25];
    FV_SCOPED(fv_grid_free) fv_grid map = scattered(1, posts, 25);
    fv_planner *planner = planner_on(&map);
    for (fv_cell cell = {1, 1}; cell.y < map.height - 1; cell.y++)
        for (cell.x = 1; cell.x < map.width - 1; cell.x++) {
            double nearest = INFINITY;
            for (size_t i = 0; i < 25; i++)
                nearest = fmin(nearest, hypot(posts[i].x - cell.x, posts[i].y - cell.y));
            assert_int_equal(planner->weights[fv_grid_index(&map, cell)] == FV_BLOCKED,
                             nearest * map.resolution < radius + FV_LEAST_GAP - 1e-9);
        }
    fv_planner_destroy(planner);
}

/* No cell can be reached more cheaply by way of a neighbour. */
static void assert_costs_are_least(const fv_planner *planner) {
    const fv_grid *map = &planner->map;
    for (fv_cell cell = {1, 1}; cell.y < map->height - 1; cell.y++)
        for (cell.x = 1; cell.x < map->width - 1; cell.x++) {
            size_t index = fv_grid_index(map, cell);
            for (int k = 0; k < 9 && planner->weights[index] != FV_BLOCKED; k++) {
                fv_cell other = {cell.x + k % 3 - 1, cell.y + k / 3 - 1};
                uint64_t step =
                    (uint64_t)planner->weights[index] * (k % 2 ? FV_STRAIGHT : FV_DIAGONAL);
                assert_true(planner->costs[index] <=
                            planner->costs[fv_grid_index(map, other)] + step);
            }
        }
}

static void a_star_finds_the_least_cost(void **state) {
    (void)state;
    int routes = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        fv_cell posts[14];
        FV_SCOPED(fv_grid_free) fv_grid map = scattered(seed, posts, 14);
        fv_planner *planner = planner_on(&map);
        fv_point2 from = fv_grid_centre(&map, (fv_cell){5, 9});
        fv_point2 to = fv_grid_centre(&map, (fv_cell){95, 55});
        assert_ok(fv_planner_spread(planner, from, &test_error));
        assert_costs_are_least(planner);
        double least = fv_planner_cost(planner, to);
        fv_route route;
        fv_status status = fv_planner_route(planner, from, to, 0, &route, NULL);
        assert_int_equal(status == FV_OK, isfinite(least) != 0);
        if (status == FV_OK) assert_near(fv_planner_cost(planner, to), least, 0);
        routes += status == FV_OK;
        fv_planner_destroy(planner);
    }
    assert_true(routes >= 6);
}

static void a_planner_with_no_map_says_so(void **state) {
    (void)state;
    fv_planner *planner;
    assert_fails(fv_planner_create(0, &planner, &test_error), FV_ERR_ARGUMENT, "radius");
    assert_ok(fv_planner_create(radius, &planner, &test_error));
    assert_fails(fv_planner_spread(planner, (fv_point2){0}, &test_error), FV_ERR_ARGUMENT,
                 "no map");
    assert_true(isinf(fv_planner_cost(planner, (fv_point2){0})));
    fv_planner_destroy(planner);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_route_takes_the_middle_of_the_door),
        cmocka_unit_test(only_a_wide_and_known_door_is_a_way),
        cmocka_unit_test(slack_ends_a_route_as_near_as_the_robot_fits),
        cmocka_unit_test(cells_are_blocked_exactly_where_the_disc_would_touch),
        cmocka_unit_test(a_star_finds_the_least_cost),
        cmocka_unit_test(a_planner_with_no_map_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
