#include "base/alloc.h"
#include "base/maths.h"
#include "navigation/points.h"
#include "navigation/steer.h"
#include "support/check.h"

static const fv_robot_body body = {
    .radius = 0.22f, .max_speed = {0.3f, 1}, .max_acceleration = {0.8f, 3}};
static const fv_point2 ahead = {1, 0};

static void an_open_way_is_driven_straight_at_full_speed(void **state) {
    (void)state;
    fv_steering steering = fv_steer(&body, NULL, 0, ahead, 0);
    assert_near(steering.velocity.forward, 0.3, 1e-6);
    assert_near(steering.velocity.turn, 0, 0);
}

static void a_target_behind_is_turned_to_on_the_spot(void **state) {
    (void)state;
    fv_steering steering = fv_steer(&body, NULL, 0, (fv_point2){-1, -0.3}, 0);
    assert_near(steering.velocity.forward, 0, 0);
    assert_near(steering.velocity.turn, -1, 0);
}

static void a_post_is_passed_on_the_side_that_was_chosen_before(void **state) {
    (void)state;
    const fv_point2 post = {0.45, 0};
    for (int side = -1; side <= 1; side += 2) {
        fv_steering steering = fv_steer(&body, &post, 1, ahead, 0.5 * side);
        assert_false(steering.blocked);
        assert_true(post.x * sin(side * steering.direction) > body.radius);
    }
}

static void a_dead_end_stops_it(void **state) {
    (void)state;
    fv_point2 cup[31];
    for (int i = 0; i < 31; i++)
        cup[i] = (fv_point2){0.27 * cos(0.1 * (i - 15)), 0.27 * sin(0.1 * (i - 15))};
    fv_steering steering = fv_steer(&body, cup, FV_COUNT(cup), ahead, 0);
    assert_true(steering.blocked);
    assert_near(steering.velocity.forward, 0, 0);
}

static void a_fast_robot_slows_so_that_it_can_stop(void **state) {
    (void)state;
    fv_robot_body fast = body;
    fast.max_speed.forward = 1.5f;
    const fv_point2 wall = {1, 0};
    double speed = fv_steer(&fast, &wall, 1, (fv_point2){5, 0}, 0).velocity.forward;
    assert_true(speed > 0.5);
    assert_true(0.3 * speed + speed * speed / (2 * 0.8) < wall.x - body.radius);
}

/* Beam 2 of 8 points to the left of an upright laser. */
static double run_with_blocked_beam(fv_scan scan, double direction) {
    float ranges[] = {INFINITY, NAN, -INFINITY, 0, 50, INFINITY, INFINITY, INFINITY};
    scan.ranges = ranges;
    scan.count = FV_COUNT(ranges);
    scan.angle_step = FV_PI / 4;
    scan.range_min = 0.3f;
    scan.range_max = 10;
    fv_point_list near = {0};
    assert_true(fv_point_list_add_scan(&near, &scan, body.radius, 100));
    assert_int_equal(near.count, 1);
    double run = fv_free_run(&body, near.items, near.count, direction);
    fv_free(near.items);
    return run;
}

static void a_range_of_minus_infinity_closes_that_way_alone(void **state) {
    (void)state;
    assert_near(run_with_blocked_beam((fv_scan){0}, M_PI / 2), 0, 0);
    assert_near(run_with_blocked_beam((fv_scan){0}, M_PI / 6), 0, 0);
    assert_true(isinf(run_with_blocked_beam((fv_scan){0}, -M_PI / 2)));
    assert_near(run_with_blocked_beam((fv_scan){.upside_down = true}, -M_PI / 2), 0, 0);
    assert_near(run_with_blocked_beam((fv_scan){.mount.yaw = -M_PI / 2}, 0), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_open_way_is_driven_straight_at_full_speed),
        cmocka_unit_test(a_target_behind_is_turned_to_on_the_spot),
        cmocka_unit_test(a_post_is_passed_on_the_side_that_was_chosen_before),
        cmocka_unit_test(a_dead_end_stops_it),
        cmocka_unit_test(a_fast_robot_slows_so_that_it_can_stop),
        cmocka_unit_test(a_range_of_minus_infinity_closes_that_way_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
