#include "base/maths.h"
#include "mapping/grid.h"
#include "mapping/pose.h"
#include "support/laser.h"

static const double tolerance = 0.08;

/* Feeds scans, and checks that it is never sure of a wrong pose. Returns how often it was sure. */
static size_t follow(fv_localiser *localiser, const test_reading *readings, size_t count,
                     fv_pose2 origin) {
    size_t sure = 0;
    for (const test_reading *at = readings; at < readings + count; at++) {
        assert_ok(fv_localiser_add_scan(localiser, &at->scan, at->odometry, &test_error));
        if (!fv_localiser_is_sure(localiser)) continue;
        sure++;
        assert_true(fv_pose2_near(fv_localiser_pose(localiser), fv_pose2_compose(origin, at->truth),
                                  tolerance, 0.03));
    }
    return sure;
}

static void finds_itself_in_a_turned_map_among_walkers(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid plan = test_ring_plan();
    test_rig rig = test_hobby_rig();
    rig.walkers = 2;
    FV_SCOPED(test_drive_free) test_drive drive = test_ring_drive(&plan, rig);
    plan.origin = (fv_pose2){500, -40, 1};
    fv_localiser *localiser;
    assert_ok(fv_localiser_create(&plan, NULL, &localiser, &test_error));
    assert_in_range(follow(localiser, drive.items, drive.count, plan.origin), drive.count * 3 / 4,
                    drive.count);
    /* The scans from before it was sure have their poses too. */
    fv_pose2 first = fv_pose2_compose(plan.origin, drive.items[0].truth);
    assert_near(fv_pose2_distance(fv_localiser_scan_pose(localiser, 0).pose, first), 0, tolerance);
    fv_localiser_destroy(localiser);
}

static void a_symmetric_room_needs_a_guess(void **state) {
    (void)state;
    static const fv_point2 route[] = {{3, 2}, {5, 3}};
    FV_SCOPED(fv_grid_free) fv_grid plan = test_plan(6, 4);
    FV_SCOPED(test_drive_free)
    test_drive drive = test_drive_through(&plan, test_hobby_rig(), route, FV_COUNT(route));
    fv_localiser *localiser;
    assert_ok(fv_localiser_create(&plan, NULL, &localiser, &test_error));
    assert_int_equal(follow(localiser, drive.items, drive.count, plan.origin), 0);
    fv_localiser_destroy(localiser);

    fv_pose2 guess = fv_pose2_compose(drive.items[0].truth, (fv_pose2){0.7, -0.7, 0.5});
    assert_ok(fv_localiser_create(&plan, &guess, &localiser, &test_error));
    assert_int_equal(follow(localiser, drive.items, drive.count, plan.origin), drive.count);
    fv_localiser_destroy(localiser);
}

static void recovers_after_being_carried_away(void **state) {
    (void)state;
    enum { LIFTED = 60, PUT_DOWN = 220, LAST_SCANS = 50 };
    FV_SCOPED(fv_grid_free) fv_grid plan = test_ring_plan();
    FV_SCOPED(test_drive_free) test_drive drive = test_ring_drive(&plan, test_hobby_rig());
    fv_pose2 unseen = fv_pose2_compose(drive.items[LIFTED].odometry,
                                       fv_pose2_inverse(drive.items[PUT_DOWN].odometry));
    for (size_t i = PUT_DOWN; i < drive.count; i++)
        drive.items[i].odometry = fv_pose2_compose(unseen, drive.items[i].odometry);

    fv_localiser *localiser;
    assert_ok(fv_localiser_create(&plan, &drive.items[0].truth, &localiser, &test_error));
    assert_true(follow(localiser, drive.items, LIFTED, plan.origin) > 0);
    const test_reading *last = drive.items + drive.count - LAST_SCANS;
    bool was_lost = false;
    for (const test_reading *at = drive.items + PUT_DOWN; at < last; at++) {
        assert_ok(fv_localiser_add_scan(localiser, &at->scan, at->odometry, &test_error));
        was_lost |= !fv_localiser_is_sure(localiser);
    }
    assert_true(was_lost);
    assert_int_equal(follow(localiser, last, LAST_SCANS, plan.origin), LAST_SCANS);
    fv_localiser_destroy(localiser);
}

static void a_map_with_no_walls_is_refused(void **state) {
    (void)state;
    FV_SCOPED(fv_grid_free) fv_grid map = {0};
    assert_ok(fv_grid_create(20, 20, 0.05, (fv_pose2){0}, &map, &test_error));
    fv_localiser *localiser;
    assert_fails(fv_localiser_create(&map, NULL, &localiser, &test_error), FV_ERR_ARGUMENT,
                 "no obstacle");
    map.resolution = 100;
    assert_fails(fv_localiser_create(&map, NULL, &localiser, &test_error), FV_ERR_LIMIT, "1000 m");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_itself_in_a_turned_map_among_walkers),
        cmocka_unit_test(a_symmetric_room_needs_a_guess),
        cmocka_unit_test(recovers_after_being_carried_away),
        cmocka_unit_test(a_map_with_no_walls_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
