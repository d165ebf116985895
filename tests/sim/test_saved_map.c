/* Driving on a saved map. */
#include "sim/rig.h"

/* Three rooms in a row. The first wall has doors at both ends, and the second at the bottom. */
#define FLAT(robot, more)                                                                          \
    "room: [10, 4]\nrobot: {" robot "}\nthings:\n- {shape: box, size: [0.1, 2, 2], at: [3, 2]}\n"  \
    "- {shape: box, size: [0.1, 3, 2], at: [7.6, 2.5]}\n"                                          \
    "- {shape: box, size: [1, 0.6, 1], at: [0.5, 3.7]}\n"                                          \
    "- {shape: box, size: [0.6, 1.2, 1], at: [5.5, 3.4]}\n" more

static const fv_pose2 anywhere = {-31, 17, 2};
static const double border = 0.5;

static void draw(fv_grid *map, double left, double bottom, double right, double top, int8_t value) {
    paint(map, (fv_point2){left + border, bottom + border},
          (fv_point2){right + border, top + border}, value);
}

/* A graded map of a bare room whose corner lies at `frame`. */
static fv_grid room_map(double length, double resolution, fv_pose2 frame) {
    fv_grid map;
    assert_ok(fv_grid_create((int)((length + 2 * border) / resolution), (int)(5 / resolution),
                             resolution, fv_pose2_compose(frame, (fv_pose2){-border, -border, 0}),
                             &map, &test_error));
    draw(&map, -0.1, -0.1, length + 0.1, 4.1, 78);
    draw(&map, 0, 0, length, 4, 12);
    return map;
}

static fv_grid flat_map(double resolution, fv_pose2 frame) {
    fv_grid map = room_map(10, resolution, frame);
    draw(&map, 2.94, 1, 3.06, 3, 78);
    draw(&map, 7.54, 1, 7.66, 4, 78);
    draw(&map, 0, 3.4, 1, 4, 78);
    draw(&map, 5.2, 2.8, 5.8, 4, 78);
    return map;
}

static void assert_placed(rig *r, fv_pose2 frame) {
    assert_true(fv_pilot_is_localised(r->pilot));
    fv_pose2 truth = fv_pose2_compose(frame, fv_sim_truth(r->sim).pose);
    assert_true(fv_pose2_near(fv_pilot_pose(r->pilot), truth, 0.08, 0.03));
    assert_int_equal(fv_sim_truth(r->sim).collisions, 0);
}

static fv_occupancy shown(rig *r, fv_pose2 frame, double x, double y) {
    const fv_grid *map;
    assert_ok(fv_pilot_map(r->pilot, &map, &test_error));
    return fv_grid_occupancy(map, fv_pose2_to_world(frame, (fv_point2){x, y}));
}

static void an_order_finds_the_robot_first_in_a_turned_map_of_any_resolution(void **state) {
    (void)state;
    const fv_pose2 frame = {400, -250, -1};
    const double resolutions[] = {0.01, 0.05, 0.1};
    for (int i = 0; i < 3; i++) {
        FV_SCOPED(fv_grid_free) fv_grid map = flat_map(resolutions[i], frame);
        FV_SCOPED(close_rig) rig r = {.options.map = &map, .offset = anywhere};
        open_rig(&r, FLAT("at: [1.5, 2], turn: 70, laser_view: 180", ""));
        assert_false(fv_pilot_is_localised(r.pilot));
        fv_anchor start = fv_pilot_anchor(r.pilot, fv_pilot_pose(r.pilot));
        fv_pilot_go(r.pilot, fv_pose2_to_world(frame, (fv_point2){9, 3}), NULL);
        assert_int_equal(finish_order(&r), FV_PILOT_DONE);
        assert_near(fv_pose2_distance(fv_sim_truth(r.sim).pose, (fv_pose2){9, 3, 0}), 0, 0.1);
        assert_placed(&r, frame);
        fv_pose2 began = fv_pose2_between(frame, fv_pilot_anchor_pose(r.pilot, start));
        assert_true(fv_pose2_near(began, (fv_pose2){1.5, 2, 70 * FV_DEGREE}, 0.08, 0.03));
        assert_ok(fv_pilot_refine(r.pilot, &test_error));
        assert_placed(&r, frame);
        assert_int_equal(shown(&r, frame, 5.5, 3.5), FV_OCCUPIED);
    }
}

static void a_symmetric_room_needs_a_guess_or_the_maps_own_odometry(void **state) {
    (void)state;
    static const char room[] = "room: [6, 4]\nrobot: {at: [1, 1.5]}";
    FV_SCOPED(fv_grid_free) fv_grid map = room_map(6, 0.05, (fv_pose2){0});
    FV_SCOPED(close_rig) rig same = {.options.map = &map};
    open_rig(&same, room);
    assert_placed(&same, (fv_pose2){0});

    const fv_pose2 guess = {1.7, 0.9, 0.5};
    FV_SCOPED(close_rig) rig told = {.options = {.map = &map, .start = &guess}, .offset = anywhere};
    open_rig(&told, room);
    assert_placed(&told, (fv_pose2){0});

    FV_SCOPED(close_rig) rig lost = {.options.map = &map, .offset = anywhere};
    open_rig(&lost, room);
    fv_pilot_localise(lost.pilot);
    assert_fails(try_order(&lost), FV_ERR_NOT_FOUND, "more than one place; give its start pose");
}

static void a_wrong_guess_is_overruled(void **state) {
    (void)state;
    const fv_pose2 guess = {8.8, 2, 1.5};
    FV_SCOPED(fv_grid_free) fv_grid map = flat_map(0.05, (fv_pose2){0});
    FV_SCOPED(close_rig) rig r = {.options = {.map = &map, .start = &guess}, .offset = anywhere};
    open_rig(&r, FLAT("at: [4.2, 2]", ""));
    fv_pilot_localise(r.pilot);
    assert_int_equal(finish_order(&r), FV_PILOT_DONE);
    assert_placed(&r, (fv_pose2){0});
}

static void doors_and_furniture_are_taken_as_they_are_now(void **state) {
    (void)state;
    const fv_pose2 frame = {0};
    FV_SCOPED(fv_grid_free) fv_grid map = flat_map(0.05, frame);
    draw(&map, 2.94, 3, 3.06, 4, 100);
    draw(&map, 4.2, 1.2, 4.8, 2, 100);
    FV_SCOPED(close_rig) rig r = {.options.map = &map, .offset = anywhere};
    open_rig(&r, FLAT("at: [1.5, 2]", "- {shape: box, size: [0.1, 1, 2], at: [3, 0.5]}\n"
                                      "- {shape: box, size: [0.6, 0.8, 1], at: [6, 0.4]}"));
    fv_pilot_localise(r.pilot);
    assert_int_equal(finish_order(&r), FV_PILOT_DONE);
    assert_int_equal(go(&r, 9, 1), FV_PILOT_DONE);
    assert_placed(&r, frame);
    assert_int_equal(shown(&r, frame, 3.02, 3.5), FV_FREE);
    assert_int_equal(shown(&r, frame, 4.5, 1.6), FV_FREE);
    assert_true(shown(&r, frame, 6, 0.78) == FV_OCCUPIED ||
                shown(&r, frame, 6, 0.82) == FV_OCCUPIED);
}

static void what_the_map_lacks_is_explored(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid map = flat_map(0.05, (fv_pose2){0});
    draw(&map, 6.2, -1, 11, 5, FV_CELL_UNKNOWN);
    const char *const starts[] = {FLAT("at: [1.5, 2]", ""), FLAT("at: [9, 3]", "")};
    for (int i = 0; i < 2; i++) {
        FV_SCOPED(close_rig) rig r = {.options.map = &map, .offset = anywhere};
        open_rig(&r, starts[i]);
        assert_int_equal(explore(&r, 600).end, FV_EXPLORE_COMPLETE);
        assert_placed(&r, (fv_pose2){0});
        assert_true(mapped(&r) > 0.99);
    }
}

static void the_map_of_another_building_is_refused(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid map = room_map(5, 0.05, (fv_pose2){0});
    draw(&map, 1.5, 0, 1.6, 3, 100);
    FV_SCOPED(close_rig) rig r = {.options.map = &map};
    open_rig(&r, FLAT("at: [4.2, 2]", ""));
    fv_pilot_localise(r.pilot);
    assert_fails(try_order(&r), FV_ERR_NOT_FOUND, "fits the saved map nowhere");
    assert_true(r.command.forward == 0 && r.command.turn == 0);
    assert_int_equal(fv_sim_truth(r.sim).collisions, 0);

    static const fv_point2 area[] = {{0, 0}, {4, 0}, {4, 4}};
    FV_SCOPED(close_rig) rig fenced = {.options = {.map = &map, .area = area, .area_corners = 3}};
    open_rig(&fenced, FLAT("at: [4.2, 2]", ""));
    fv_pilot_localise(fenced.pilot);
    assert_fails(try_order(&fenced), FV_ERR_NOT_FOUND, "may not drive");
    assert_near(fv_sim_truth(fenced.sim).distance, 0, 0);
}

static void a_map_that_fits_only_the_first_room_is_found_out(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid map = flat_map(0.05, (fv_pose2){0});
    draw(&map, 3.2, -1, 11, 5, 0);
    for (int i = 0; i < 5; i++) draw(&map, 3.9 + 1.4 * i, 0.4, 4 + 1.4 * i, 3.6, 100);
    FV_SCOPED(close_rig) rig r = {.options.map = &map};
    open_rig(&r, FLAT("at: [1, 2]", ""));
    assert_placed(&r, (fv_pose2){0});
    fv_status status = FV_OK;
    for (int i = 0; i < 6 && status == FV_OK; i++) {
        fv_pilot_go(r.pilot, (fv_point2){i % 2 ? 7 : 3.3, 0.5}, NULL);
        status = try_order(&r);
    }
    assert_fails(status, FV_ERR_NOT_FOUND, "fits the saved map nowhere");
}

/* Poor wheels, in a corridor that is bare for longer than the laser reaches. */
static void drift_in_a_bare_corridor_is_undone_at_its_end(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid map = room_map(22, 0.05, (fv_pose2){0});
    FV_SCOPED(close_rig) rig r = {.options.map = &map};
    open_rig(
        &r, "room: [22, 4]\nrobot: {at: [1, 2], laser_range: 3, odometry_error: 0.15, speed: 0.6}");
    assert_int_equal(go(&r, 21, 2), FV_PILOT_DONE);
    assert_placed(&r, (fv_pose2){0});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(an_order_finds_the_robot_first_in_a_turned_map_of_any_resolution),
        scratch_test(a_symmetric_room_needs_a_guess_or_the_maps_own_odometry),
        scratch_test(a_wrong_guess_is_overruled),
        scratch_test(doors_and_furniture_are_taken_as_they_are_now),
        scratch_test(what_the_map_lacks_is_explored),
        scratch_test(the_map_of_another_building_is_refused),
        scratch_test(a_map_that_fits_only_the_first_room_is_found_out),
        scratch_test(drift_in_a_bare_corridor_is_undone_at_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
