#include "support/scratch.h"

#include <fovea/pixels.h>

#include <math.h>

static void bgra_from_the_bottom_up_becomes_rgb_over_grey(void **state) {
    (void)state;
    const uint8_t rows[2][8] = {{1, 2, 3, 255, 9, 9, 9, 0}, {0, 0, 255, 51, 4, 5, 6, 255}};
    fv_pixels pixels = {rows[1], 2, 2, 4, true, FV_SAMPLE_UINT8, -8, 4, 1};
    FV_SCOPED(fv_photo_free) fv_photo photo = {0};
    assert_ok(fv_photo_from_pixels(&pixels, &photo, &test_error));
    const uint8_t colours[] = {153, 102, 102, 6, 5, 4, 3, 2, 1, 128, 128, 128};
    assert_memory_equal(photo.picture.pixels, colours, sizeof colours);
    assert_memory_equal(photo.mask.pixels, ((uint8_t[]){0, 255, 255, 0}), 4);
    assert_int_equal(photo.full_width, 2);
}

static void packed_bgr_of_any_width_is_turned_round(void **state) {
    (void)state;
    const uint8_t bgr[] = {3, 2, 1, 6, 5, 4, 9, 8, 7};
    for (int width = 1; width <= 3; width++) {
        fv_pixels pixels = {bgr, width, 1, 3, true, FV_SAMPLE_UINT8, 0, 3, 1};
        FV_SCOPED(fv_photo_free) fv_photo photo = {0};
        assert_ok(fv_photo_from_pixels(&pixels, &photo, &test_error));
        for (int i = 0; i < 3 * width; i++) assert_int_equal(photo.picture.pixels[i], i + 1);
    }
}

static void deep_samples_are_scaled(void **state) {
    (void)state;
    const uint16_t words[] = {0, 64 * 257, 65535};
    const float floats[] = {-0.1f, 0.25f, 1.1f};
    const double doubles[] = {0, 0.25, 1};
    const fv_pixels kinds[] = {{words, 3, 1, 1, .sample = FV_SAMPLE_UINT16, .pixel_step = 2},
                               {floats, 3, 1, 1, .sample = FV_SAMPLE_FLOAT, .pixel_step = 4},
                               {doubles, 3, 1, 1, .sample = FV_SAMPLE_DOUBLE, .pixel_step = 8}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        FV_SCOPED(fv_photo_free) fv_photo photo = {0};
        assert_ok(fv_photo_from_pixels(&kinds[i], &photo, &test_error));
        assert_memory_equal(photo.picture.pixels, ((uint8_t[]){0, 64, 255}), 3);
        assert_null(photo.mask.pixels);
    }
}

static void senseless_pixels_are_refused(void **state) {
    (void)state;
    float value = 255;
    fv_pixels pixels = {&value, 1, 1, 1, .sample = FV_SAMPLE_FLOAT};
    fv_photo photo;
    assert_fails(fv_photo_from_pixels(&pixels, &photo, &test_error), FV_ERR_ARGUMENT, "is 255");
    value = NAN;
    assert_fails(fv_photo_from_pixels(&pixels, &photo, &test_error), FV_ERR_ARGUMENT, "0 to 1");
    assert_null(photo.picture.pixels);
    pixels.channels = 640;
    assert_fails(fv_photo_from_pixels(&pixels, &photo, &test_error), FV_ERR_ARGUMENT, "x 640");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bgra_from_the_bottom_up_becomes_rgb_over_grey),
        cmocka_unit_test(packed_bgr_of_any_width_is_turned_round),
        cmocka_unit_test(deep_samples_are_scaled),
        cmocka_unit_test(senseless_pixels_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
