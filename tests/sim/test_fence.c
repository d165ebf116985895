/* Areas and keep-out masks. */
#include "base/maths.h"
#include "sim/rig.h"

/* The box that the robot's centre has stayed in, and how near it came to a point. */
static fv_point2 lowest, highest;
static const fv_point2 rug = {3, 1.2};
static double nearest_to_rug;

static void note_place(rig *r) {
    fv_point2 at = fv_pose2_position(fv_sim_truth(r->sim).pose);
    if (r->cycles == 1) lowest = highest = at, nearest_to_rug = INFINITY;
    lowest = (fv_point2){fmin(lowest.x, at.x), fmin(lowest.y, at.y)};
    highest = (fv_point2){fmax(highest.x, at.x), fmax(highest.y, at.y)};
    nearest_to_rug = fmin(nearest_to_rug, fv_point2_distance(at, rug));
}

/* Two rooms, a front door at x = 6, and a long street that bends out of sight. */
#define HOUSE(robot)                                                                               \
    "room: [14, 4]\nrobot: {" robot                                                                \
    "}\nthings:\n- {shape: box, size: [0.1, 3, 2], at: [3, 1.5]}\n"                                \
    "- {shape: box, size: [0.1, 3, 2], at: [6, 2.5]}\n"                                            \
    "- {shape: box, size: [0.1, 3, 2], at: [9, 1.5]}\n"
static const fv_point2 indoors[] = {{-1, -1}, {6, -1}, {6, 5}, {-1, 5}};

static fv_occupancy seen_at(rig *r, double x, double y) {
    const fv_grid *map;
    assert_ok(fv_pilot_map(r->pilot, &map, &test_error));
    return fv_grid_occupancy(map, (fv_point2){x, y});
}

static void an_open_front_door_does_not_lead_it_away(void **state) {
    (void)state;
    FV_SCOPED(close_rig)
    rig r = {.options = {.area = indoors, .area_corners = 4}, .watch = note_place};
    open_rig(&r, HOUSE("at: [1, 1]"));
    assert_int_equal(explore(&r, 600).end, FV_EXPLORE_COMPLETE);
    assert_int_equal(seen_at(&r, 3.3, 0.3), FV_FREE);
    assert_int_equal(go(&r, 7, 0.5), FV_PILOT_NO_ROUTE);
    assert_int_equal(go(&r, 5.7, 0.5), FV_PILOT_DONE);
    assert_near(highest.x, 5.7, 0.08);
    assert_true(fv_pilot_allows(r.pilot, (fv_point2){5.9, 0.5}));
    assert_false(fv_pilot_allows(r.pilot, (fv_point2){6.1, 0.5}));
}

static void from_outside_it_explores_its_way_in_and_gets_home_again(void **state) {
    (void)state;
    FV_SCOPED(close_rig)
    rig r = {.options = {.area = indoors, .area_corners = 4}, .watch = note_place};
    open_rig(&r, HOUSE("at: [10, 1]"));
    assert_int_equal(explore(&r, 600).end, FV_EXPLORE_COMPLETE);
    assert_int_equal(seen_at(&r, 2.7, 0.3), FV_FREE);
    assert_true(highest.x < 10.3);
}

static void a_start_on_the_areas_corner_moves_into_it(void **state) {
    (void)state;
    static const fv_point2 wedge[] = {{1, 1}, {5, 1}, {1, 2.9}};
    FV_SCOPED(close_rig)
    rig r = {.options = {.area = wedge, .area_corners = 3}, .watch = note_place};
    open_rig(&r, "room: [6, 3]\nrobot: {at: [1, 1]}");
    assert_int_equal(go(&r, 3, 1.4), FV_PILOT_DONE);
    assert_int_equal(go(&r, 4, 2.5), FV_PILOT_NO_ROUTE);
    assert_true(lowest.x > 0.97 && lowest.y > 0.97 && highest.y < 1.7);
}

static void an_area_that_cannot_be_reached_ends_the_run_near_the_start(void **state) {
    (void)state;
    static const fv_point2 next_door[] = {{-5, 0}, {-1, 0}, {-1, 4}, {-5, 4}};
    FV_SCOPED(close_rig)
    rig r = {.options = {.area = next_door, .area_corners = 4}, .watch = note_place};
    open_rig(&r, HOUSE("at: [1, 1]"));
    assert_int_equal(explore(&r, 600).end, FV_EXPLORE_UNREACHABLE);
    assert_true(highest.x < 5.5);
}

/* A square of 1.2 m about the rug, standing on its corner, in coarse and graded cells. */
static fv_grid rug_mask(void) {
    fv_grid mask;
    fv_pose2 origin = fv_pose2_compose((fv_pose2){rug.x, rug.y, M_PI / 4}, (fv_pose2){-1, -1, 0});
    assert_ok(fv_grid_create(10, 10, 0.2, origin, &mask, &test_error));
    paint(&mask, (fv_point2){0, 0}, (fv_point2){2, 2}, 50);
    paint(&mask, (fv_point2){0.4, 0.4}, (fv_point2){1.6, 1.6}, 80);
    return mask;
}

static void it_keeps_its_whole_body_off_the_mask(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid mask = rug_mask();
    FV_SCOPED(close_rig) rig r = {.options.keep_out = &mask, .watch = note_place};
    open_rig(&r, HALL);
    assert_int_equal(go(&r, 5.2, 1.2), FV_PILOT_DONE);
    assert_int_equal(go(&r, rug.x, rug.y), FV_PILOT_NO_ROUTE);
    assert_true(nearest_to_rug > 0.6 + 0.22);
    assert_true(highest.y > rug.y + 0.6 * M_SQRT2 + 0.22);
    assert_false(fv_pilot_allows(r.pilot, (fv_point2){rug.x + 0.8, rug.y}));
    assert_true(fv_pilot_allows(r.pilot, (fv_point2){rug.x + 0.5, rug.y + 0.5}));
}

static void a_start_on_the_mask_leaves_it_by_the_shortest_way(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid mask = rug_mask();
    FV_SCOPED(close_rig) rig r = {.options.keep_out = &mask, .watch = note_place};
    open_rig(&r, "room: [6, 3]\nrobot: {at: [2.7, 1.5]}");
    assert_int_equal(go(&r, 5.2, 1.2), FV_PILOT_DONE);
    assert_true(nearest_to_rug > 0.4);
}

static void an_area_that_makes_no_sense_is_refused(void **state) {
    (void)state;
    static const struct {
        fv_point2 corners[4];
        size_t count;
        const char *cause;
    } areas[] = {{{{0, 0}, {1, 1}}, 2, "from 3 to 1024 corners"},
                 {{{0, 0}, {1, 1}, {2, 2}}, 3, "encloses no floor"},
                 {{{0, 0}, {4, 0}, {0, 3}, {5, 3}}, 4, "sides cross"},
                 {{{0, 0}, {4, 0}, {NAN, 3}}, 3, "corner 3"}};
    for (size_t i = 0; i < FV_COUNT(areas); i++) {
        FV_SCOPED(close_rig)
        rig r = {.options = {.area = areas[i].corners, .area_corners = areas[i].count}};
        assert_fails(try_rig(&r, HALL), FV_ERR_ARGUMENT, areas[i].cause);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(an_open_front_door_does_not_lead_it_away),
        scratch_test(from_outside_it_explores_its_way_in_and_gets_home_again),
        scratch_test(a_start_on_the_areas_corner_moves_into_it),
        scratch_test(an_area_that_cannot_be_reached_ends_the_run_near_the_start),
        scratch_test(it_keeps_its_whole_body_off_the_mask),
        scratch_test(a_start_on_the_mask_leaves_it_by_the_shortest_way),
        scratch_test(an_area_that_makes_no_sense_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
