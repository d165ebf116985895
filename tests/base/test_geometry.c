#include "base/affine.h"
#include "base/box.h"
#include "base/maths.h"
#include "support/check.h"

static void check_spot(fv_spot got, float x, float y) {
    assert_near(got.x, x, 1e-5);
    assert_near(got.y, y, 1e-5);
}

static void check_box(fv_box got, fv_box want) {
    assert_memory_equal(&got, &want, sizeof got);
}

static void maps_turn_compose_and_invert(void **state) {
    (void)state;
    fv_affine turn = fv_affine_turn(2, FV_PI / 2), onto = fv_affine_onto((fv_box){10, 20, 3, 5});
    check_spot(fv_affine_apply(turn, (fv_spot){1, 0}), 0, 2);
    check_spot(fv_affine_apply(onto, (fv_spot){1, 1}), 13, 25);
    fv_affine both = fv_affine_compose(turn, onto);
    check_spot(fv_affine_apply(both, (fv_spot){1, 1}), -50, 26);
    check_spot(fv_affine_apply(fv_affine_compose(onto, turn), (fv_spot){1, 1}), 4, 30);
    check_spot(fv_affine_apply(fv_affine_invert(both), (fv_spot){-50, 26}), 1, 1);
    assert_near(fv_affine_determinant(both), 60, 1e-4);
}

static void stretch_is_the_ratio_of_the_axes(void **state) {
    (void)state;
    const fv_affine shear = {{1, 0}, {1, 1}, {7, 7}}, mirror = {{-3, 0}, {0, 1}, {0, 0}};
    assert_near(fv_affine_stretch(fv_affine_turn(5, 1)), 1, 1e-6);
    assert_near(fv_affine_stretch(shear), (3 + sqrt(5)) / 2, 1e-5);
    assert_near(fv_affine_stretch(mirror), 3, 1e-6);
    assert_near(fv_affine_determinant(mirror), -3, 0);
    assert_true(isinf(fv_affine_stretch((fv_affine){{1, 0}, {0, 0}, {0, 0}})));
}

static void boxes_meet_and_join(void **state) {
    (void)state;
    const fv_box a = {0, 0, 4, 2}, b = {3, 1, 3, 4}, beside = {4, 0, 1, 1}, far = {9, 9, 1, 1};
    check_box(fv_box_intersection(a, b), (fv_box){3, 1, 1, 1});
    check_box(fv_box_union(a, b), (fv_box){0, 0, 6, 5});
    assert_near(fv_box_overlap(a, b), 1.0 / 19, 1e-7);
    assert_near(fv_box_overlap(a, a), 1, 0);
    assert_near(fv_box_overlap(a, beside), 0, 0);
    assert_near(fv_box_area(fv_box_intersection(a, far)), 0, 0);
    assert_near(fv_box_overlap((fv_box){0}, (fv_box){0}), 0, 0);
    assert_true(fv_box_holds(a, 0, 0));
    assert_false(fv_box_holds(a, 4, 1));
}

static void boxes_clip_scale_and_pad(void **state) {
    (void)state;
    const fv_box box = {-2, 3, 10, 10};
    check_box(fv_box_clip(box, 6, 8), (fv_box){0, 3, 6, 5});
    check_box(fv_box_scale(box, 2, 0.5f), (fv_box){-4, 1.5f, 20, 5});
    check_box(fv_box_pad(box, 1), (fv_box){-3, 2, 12, 12});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_turn_compose_and_invert),
        cmocka_unit_test(stretch_is_the_ratio_of_the_axes),
        cmocka_unit_test(boxes_meet_and_join),
        cmocka_unit_test(boxes_clip_scale_and_pad),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
