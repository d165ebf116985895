#include "base/error.h"
#include "base/maths.h"
#include "image/image.h"
#include "pursuit/album.h"
#include "support/check.h"
#include "support/stage.h"

#include <fovea/pursuit.h>

static const stage START = {.tins = {{.kind = 1, .x = 60, .y = 90, .width = 30, .height = 40}}};

static fv_tracker *start(fv_method method) {
    fv_tracker *tracker;
    assert_ok(fv_tracker_create(stage_draw(&START), stage_box(START.tins[0]), method, &tracker,
                                &test_error));
    return tracker;
}

static fv_track update(fv_tracker *tracker, const stage *scene) {
    fv_track track;
    assert_ok(fv_tracker_update(tracker, stage_draw(scene), &track, &test_error));
    return track;
}

static void assert_holds(fv_track track, stage_tin tin, float least_overlap) {
    assert_true(track.held);
    assert_near(fv_box_overlap(track.box, stage_box(tin)), 1, 1 - least_overlap);
}

static void it_follows_an_object_that_grows_and_turns_on_its_side(void **state) {
    (void)state;
    fv_tracker *tracker = start(FV_METHOD_DEFAULT);
    stage scene = START;
    stage_tin *tin = scene.tins;
    fv_track track = {0};
    for (int i = 0; i < 30; i++) {
        tin->x += 3;
        tin->width *= 1.03f;
        tin->height *= 1.03f;
        tin->angle += FV_PI / 60;
        track = update(tracker, &scene);
    }
    assert_holds(track,
                 (stage_tin){.x = tin->x, .y = tin->y, .width = tin->height, .height = tin->width},
                 0.8f);
    fv_tracker_destroy(tracker);
}

static void it_waits_while_the_object_passes_behind_a_board(void **state) {
    (void)state;
    fv_tracker *tracker = start(FV_METHOD_DEFAULT);
    stage scene = START;
    scene.screen = (fv_box){85, 0, 90, STAGE_HEIGHT};
    fv_track track = {0};
    for (int i = 0; i < 50; i++) {
        scene.tins[0].x += 3;
        track = update(tracker, &scene);
        if (i == 30) assert_false(track.held);
    }
    assert_holds(track, scene.tins[0], 0.7f);
    fv_tracker_destroy(tracker);
}

static void it_takes_no_other_object_for_the_lost_one(void **state) {
    (void)state;
    fv_tracker *tracker = start(FV_METHOD_DEFAULT);
    stage scene = {.tins = {{0}, {.kind = 2, .x = 120, .y = 60, .width = 30, .height = 40}}};
    for (int i = 0; i < 20; i++) assert_true(!update(tracker, &scene).held || i < 6);
    scene.tins[0] = (stage_tin){.kind = 1, .x = 200, .y = 140, .width = 30, .height = 40};
    for (int i = 0; i < 8; i++) update(tracker, &scene);
    assert_holds(update(tracker, &scene), scene.tins[0], 0.8f);
    fv_tracker_destroy(tracker);
}

static void the_papers_tracker_shifts_and_falls_back_on_motion(void **state) {
    (void)state;
    fv_tracker *tracker = start(FV_METHOD_PAPER);
    stage scene = START;
    for (int i = 0; i < 12; i++) {
        scene.tins[0].x += 3;
        assert_holds(update(tracker, &scene), scene.tins[0], 0.6f);
    }
    fv_track track = {0};
    scene.tins[0].x = 190;
    for (int i = 0; i < 10; i++) {
        scene.tins[0].y += 3;
        track = update(tracker, &scene);
    }
    assert_holds(track, scene.tins[0], 0.6f);
    assert_near(track.box.w, START.tins[0].width, 1e-3);
    fv_tracker_destroy(tracker);
}

static void odd_boxes_and_frames_are_followed_or_refused(void **state) {
    (void)state;
    fv_tracker *tracker;
    fv_track track;
    const fv_image *frame = stage_draw(&START);
    fv_image grey = {frame->pixels, 50, FV_PURSUIT_MIN_SIDE, 1, frame->stride}, tiny = grey;
    const fv_box odd[] = {{0, 0, 2, 2}, {-1e6f, -1e6f, 1e7f, 1e7f}, {0, 5, 50, 2}};
    for (size_t i = 0; i < 2 * FV_COUNT(odd); i++) {
        assert_ok(fv_tracker_create(&grey, odd[i / 2], (fv_method)(i % 2), &tracker, &test_error));
        for (int k = 0; k < 8; k++)
            assert_ok(fv_tracker_update(tracker, &grey, &track, &test_error));
        assert_true(isfinite(track.box.x + track.box.y) && track.box.w > 0 && track.box.h > 0);
        assert_fails(fv_tracker_update(tracker, frame, &track, &test_error), FV_ERR_ARGUMENT,
                     "came after frames of 50x16");
        fv_tracker_destroy(tracker);
    }
    const fv_box bad[] = {{300, 0, 20, 20}, {5, 5, -3, 10}, {NAN, 0, 9, 9}};
    for (size_t i = 0; i < FV_COUNT(bad); i++)
        assert_fails(fv_tracker_create(frame, bad[i], FV_METHOD_DEFAULT, &tracker, &test_error),
                     FV_ERR_ARGUMENT, "must cover");
    tiny.height = 3;
    assert_fails(fv_tracker_create(&tiny, odd[0], FV_METHOD_DEFAULT, &tracker, &test_error),
                 FV_ERR_ARGUMENT, "too small");
}

static void smear(const fv_image *picture, int length) {
    for (int y = 0; y < picture->height; y++)
        for (int i = 0; i < 3 * (picture->width - length); i++) {
            uint8_t *at = fv_image_row(picture, y) + i;
            int sum = 0;
            for (int k = 0; k < length; k++) sum += at[3 * k];
            *at = (uint8_t)(sum / length);
        }
}

static void the_album_keeps_sharp_views_from_all_through_a_showing(void **state) {
    (void)state;
    FV_SCOPED(fv_album_free) fv_album album = {.wanted = 5};
    stage scene = {.tins = {{.kind = 2, .x = 120, .y = 90, .width = 60, .height = 80}}};
    /* It is held still for half of the time, and every second frame is blurred. */
    for (int i = 0; i < 60; i++) {
        scene.tins[0].turn = (float)FV_MAX(i - 30, 0) / 30;
        const fv_image *frame = stage_draw(&scene);
        if (i % 2) smear(frame, 5);
        fv_outline outline = {frame, NULL, stage_box(scene.tins[0])};
        assert_ok(fv_album_offer(&album, frame, i, outline, &test_error));
    }
    fv_album_choose(&album);
    assert_int_equal(album.count, 5);
    for (size_t i = 0; i < album.count; i++) assert_int_equal(album.views[i].frame % 2, 0);
    assert_true(album.views[1].frame > 30);
    assert_true(album.views[4].frame >= 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_follows_an_object_that_grows_and_turns_on_its_side),
        cmocka_unit_test(it_waits_while_the_object_passes_behind_a_board),
        cmocka_unit_test(it_takes_no_other_object_for_the_lost_one),
        cmocka_unit_test(the_papers_tracker_shifts_and_falls_back_on_motion),
        cmocka_unit_test(odd_boxes_and_frames_are_followed_or_refused),
        cmocka_unit_test(the_album_keeps_sharp_views_from_all_through_a_showing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
