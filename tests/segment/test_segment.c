#include "base/box.h"
#include "base/maths.h"
#include "image/mask.h"
#include "segment/segment.h"
#include "support/check.h"
#include "support/noise.h"
#include "support/studio.h"

/* The intersection over union of the subject's mask with the thing's true pixels. */
static double agreement(fv_subject subject, const test_thing *thing, fv_placement at) {
    FV_SCOPED(fv_image_free) fv_image mask = {0};
    assert_ok(fv_segment(&subject, 1, &mask, &test_error));
    FV_SCOPED(fv_image_free) fv_image truth = test_cover(thing, at, mask.width, mask.height);
    double both = 0, either = 0;
    for (size_t p = 0; p < fv_image_area(&mask); p++) {
        both += mask.pixels[p] && truth.pixels[p];
        either += mask.pixels[p] || truth.pixels[p];
    }
    return both / either;
}

static double agreement_alone(const test_thing *thing, fv_placement at, int width, int height) {
    FV_SCOPED(fv_image_free) fv_image photo = test_backdrop(width, height, TEST_TABLE, 0);
    test_put(thing, at, &photo);
    test_add_grain(&photo, 1);
    return agreement((fv_subject){.picture = &photo}, thing, at);
}

static void the_object_is_cut_out_wherever_it_lies(void **state) {
    (void)state;
    assert_near(agreement_alone(&test_cereal, (fv_placement){160, 120, 1, 0.4f}, 320, 240), 1,
                0.05);
    assert_near(agreement_alone(&test_ball, (fv_placement){500, 110, 0.5f, 0}, 640, 480), 1, 0.1);
    assert_near(agreement_alone(&test_ball, (fv_placement){30, 120, 1.3f, 0}, 320, 240), 1, 0.1);
}

static void a_tight_crop_is_all_object(void **state) {
    (void)state;
    assert_near(agreement_alone(&test_ball, (fv_placement){55, 55, 1, 0}, 110, 110), 1, 0.1);
    assert_near(agreement_alone(&test_cereal, (fv_placement){60, 80, 1, 0}, 120, 160), 1, 0.1);
}

static void what_shows_through_an_object_is_left_out(void **state) {
    (void)state;
    const test_thing stool = {"stool", TEST_STOOL, 0x9c4a12, 130, 170};
    assert_near(agreement_alone(&stool, (fv_placement){120, 120, 1, 0}, 240, 240), 1, 0.2);
}

static void a_box_or_a_hint_chooses_between_two_things(void **state) {
    (void)state;
    const fv_placement left = {80, 120, 0.8f, 0};
    FV_SCOPED(fv_image_free) fv_image photo = test_backdrop(400, 240, TEST_TABLE, 0);
    fv_box ball = test_put(&test_ball, left, &photo);
    test_put(&test_tea, (fv_placement){250, 120, 1.1f, 0}, &photo);
    assert_near(agreement((fv_subject){&photo, .box = fv_box_pad(ball, 6)}, &test_ball, left), 1,
                0.06);
    fv_plane hint = {(float[]){0, 0, -9, -9, -9}, 5, 1};
    assert_near(agreement((fv_subject){&photo, .hint = &hint}, &test_ball, left), 1, 0.1);
}

static void a_mask_is_never_empty(void **state) {
    (void)state;
    const int sizes[][2] = {{1, 1}, {2, 2}, {1, 300}, {4000, 1}, {5, 2000}, {64, 48}};
    for (size_t i = 0; i < 2 * FV_COUNT(sizes); i++) {
        const int *size = sizes[i / 2];
        FV_SCOPED(fv_image_free) fv_image mask = {0};
        FV_SCOPED(fv_image_free)
        fv_image picture = test_noise(size[0], size[1], 3, 0, i % 2 ? 1 : 256, i);
        assert_ok(fv_segment(&(fv_subject){.picture = &picture}, 1, &mask, &test_error));
        assert_int_equal(mask.width, size[0]);
        assert_int_equal(mask.height, size[1]);
        assert_true(fv_box_area(fv_mask_box(&mask)) >= 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_object_is_cut_out_wherever_it_lies),
        cmocka_unit_test(a_tight_crop_is_all_object),
        cmocka_unit_test(what_shows_through_an_object_is_left_out),
        cmocka_unit_test(a_box_or_a_hint_chooses_between_two_things),
        cmocka_unit_test(a_mask_is_never_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
