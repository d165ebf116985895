/* What counts as a showing, and which views it gives. */
#include "base/maths.h"
#include "image/image.h"
#include "support/check.h"
#include "support/stage.h"

#include <fovea/watch.h>

typedef struct {
    int count;
    struct {
        int64_t first, last;
        size_t views;
        bool masked;
        float skin_share; /* Of the masks' pixels. */
        float overlap;    /* The mean of each view's best, with the first tin during the showing. */
    } items[4];
} showings;

typedef stage (*director)(int frame);

static float skin_share(const fv_shown *shown) {
    int skin = 0, all = 0;
    for (const fv_example *view = shown->views; view < shown->views + shown->count; view++)
        for (size_t i = 0; view->mask && i < fv_image_area(view->mask); i++) {
            all += view->mask->pixels[i] != 0;
            skin += view->mask->pixels[i] && stage_is_skin(view->picture->pixels + 3 * i);
        }
    return (float)skin / (float)FV_MAX(all, 1);
}

static void note(const fv_shown *shown, director direct, showings *found) {
    if (!shown) return;
    assert_in_range(found->count, 0, FV_COUNT(found->items) - 1);
    float overlap = 0;
    for (size_t i = 0; i < shown->count; i++) {
        float best = 0;
        for (int frame = (int)shown->first_frame; frame <= shown->last_frame; frame++)
            best = fmaxf(best, fv_box_overlap(shown->boxes[i], stage_box(direct(frame).tins[0])));
        overlap += best / (float)shown->count;
    }
    found->items[found->count++] =
        (__typeof__(*found->items)){shown->first_frame,         shown->last_frame, shown->count,
                                    shown->views->mask != NULL, skin_share(shown), overlap};
}

static showings observe_with(fv_observer_options options, int frames, director direct) {
    showings found = {0};
    fv_observer *observer;
    assert_ok(fv_observer_create(&options, &observer, &test_error));
    for (int i = 0; i < frames; i++) {
        stage scene = direct(i);
        fv_video_frame frame = {*stage_draw(&scene), i, (double)i / STAGE_FPS};
        fv_observation seen;
        assert_ok(fv_observer_step(observer, &frame, &seen, &test_error));
        note(seen.shown, direct, &found);
    }
    note(fv_observer_finish(observer), direct, &found);
    fv_observer_destroy(observer);
    return found;
}

static showings observe(int frames, director direct) {
    return observe_with(fv_observer_defaults(), frames, direct);
}

static stage two_in_turn(int frame) {
    return stage_act("13", frame);
}

static void each_showing_gives_masked_views_without_the_hand(void **state) {
    (void)state;
    showings found = observe(2 * STAGE_ACT_FRAMES, two_in_turn);
    assert_int_equal(found.count, 2);
    for (int i = 0; i < 2; i++) {
        assert_in_range(found.items[i].first - i * STAGE_ACT_FRAMES, STAGE_PAUSE_FRAMES, 16);
        assert_in_range(found.items[i].last - i * STAGE_ACT_FRAMES, 28, STAGE_ACT_FRAMES);
        assert_in_range(found.items[i].views, 7, 10);
        assert_true(found.items[i].masked);
        assert_near(found.items[i].skin_share, 0, 0.01);
        assert_near(found.items[i].overlap, 1, 0.15);
    }
}

/* Two tins stand in view. One is picked up, turned, and put down. */
static stage picked_up(int frame) {
    float time = (float)FV_CLAMP(frame - 25, 0, 30);
    stage_tin lifted = {2,         130 + time, 120 - 50 * sinf(time * FV_PI / 30), 40, 56, 0,
                        time / 30, false};
    lifted.held = frame > 22 && frame < 58;
    return (stage){.tins = {lifted, {1, 50, 100, 60, 80, 0, 0, false}}};
}

static void of_several_objects_the_moved_one_is_followed_until_it_rests(void **state) {
    (void)state;
    showings found = observe(100, picked_up);
    assert_int_equal(found.count, 1);
    assert_in_range(found.items[0].last, 52, 64);
    assert_near(found.items[0].overlap, 1, 0.25);
}

static void the_papers_method_follows_the_moved_one_too(void **state) {
    (void)state;
    fv_observer_options options = fv_observer_defaults();
    options.method = FV_METHOD_PAPER;
    showings found = observe_with(options, 60, picked_up);
    assert_int_equal(found.count, 1);
    assert_true(found.items[0].masked);
    assert_near(found.items[0].overlap, 1, 0.6);
}

static stage empty_hand(int frame) {
    return stage_act("0", frame);
}

static stage passer_by(int frame) {
    return (stage){.walker_x = 8 * (float)frame - 61};
}

static stage changing_exposure(int frame) {
    float dimming =
        frame < 30 ? 0.5f * fv_square(sinf((float)frame / 5)) : (float)(frame / 8 % 2) / 2;
    return (stage){.tins = {{1, 120, 90, 48, 64, 0, 0, false}}, .dimming = dimming};
}

static stage sweeping_camera(int frame) {
    float pan = 5 * (float)frame;
    return (stage){.tins = {{1, 200 - pan, 90, 48, 64, 0, 0, false}}, .pan = pan};
}

static void hands_people_light_and_sweeps_are_no_showings(void **state) {
    (void)state;
    const director nothing[] = {empty_hand, passer_by, changing_exposure, sweeping_camera};
    for (size_t i = 0; i < FV_COUNT(nothing); i++)
        assert_int_equal(observe(48, nothing[i]).count, 0);
}

static stage circling_camera(int frame) {
    float time = (float)frame;
    return (stage){.tins = {{4, 120 + 8 * sinf(time / 4), 90, 56, 70, 0, time / 60, false}},
                   .pan = 3 * time};
}

static void a_camera_that_circles_an_object_shows_it(void **state) {
    (void)state;
    showings found = observe(40, circling_camera);
    assert_int_equal(found.count, 1);
    assert_in_range(found.items[0].views, 7, 10);
    assert_near(found.items[0].overlap, 1, 0.3);
}

static void a_box_says_which_object_even_if_it_never_moves(void **state) {
    (void)state;
    fv_observer_options options = fv_observer_defaults();
    options.box = stage_box(picked_up(0).tins[0]);
    showings found = observe_with(options, 10, picked_up);
    assert_int_equal(found.count, 1);
    assert_in_range(found.items[0].views, 1, 2);
    assert_near(found.items[0].overlap, 1, 0.1);
}

static void wrong_options_and_times_are_refused(void **state) {
    (void)state;
    fv_observer *observer;
    fv_observer_options options = fv_observer_defaults();
    options.views = 0;
    assert_fails(fv_observer_create(&options, &observer, &test_error), FV_ERR_ARGUMENT, "views");
    options.views = 1;
    assert_ok(fv_observer_create(&options, &observer, &test_error));
    fv_video_frame frame = {*stage_draw(&(stage){.pan = 0}), 0, 5};
    fv_observation seen;
    assert_ok(fv_observer_step(observer, &frame, &seen, &test_error));
    frame.time = 4;
    assert_fails(fv_observer_step(observer, &frame, &seen, &test_error), FV_ERR_ARGUMENT,
                 "go back");
    fv_observer_destroy(observer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_showing_gives_masked_views_without_the_hand),
        cmocka_unit_test(of_several_objects_the_moved_one_is_followed_until_it_rests),
        cmocka_unit_test(the_papers_method_follows_the_moved_one_too),
        cmocka_unit_test(hands_people_light_and_sweeps_are_no_showings),
        cmocka_unit_test(a_camera_that_circles_an_object_shows_it),
        cmocka_unit_test(a_box_says_which_object_even_if_it_never_moves),
        cmocka_unit_test(wrong_options_and_times_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
