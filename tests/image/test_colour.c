#include "base/error.h"
#include "base/maths.h"
#include "image/colour.h"
#include "image/colour_kernels.h"
#include "support/check.h"
#include "support/noise.h"

static double plain_linear(int level) {
    double coded = level / 255.0;
    return coded <= 0.04045 ? coded / 12.92 : pow((coded + 0.055) / 1.055, 2.4);
}

static double plain_f(double t) {
    return t > pow(6 / 29.0, 3) ? cbrt(t) : t / (3 * pow(6 / 29.0, 2)) + 4 / 29.0;
}

static void check_lab(const uint8_t rgb[3], float l, float a, float b) {
    double red = plain_linear(rgb[0]), green = plain_linear(rgb[1]), blue = plain_linear(rgb[2]);
    double x = plain_f((0.412453 * red + 0.357580 * green + 0.180423 * blue) / 0.950456);
    double y = plain_f(0.212671 * red + 0.715160 * green + 0.072169 * blue);
    double z = plain_f((0.019334 * red + 0.119193 * green + 0.950227 * blue) / 1.088754);
    assert_near(l, 116 * y - 16, 0.002);
    assert_near(a, 500 * (x - y), 0.005);
    assert_near(b, 200 * (y - z), 0.005);
}

static void each_variant_matches_the_formulas(void **state) {
    (void)state;
    enum { MOST = 1000 };
    float linear[256];
    for (int level = 0; level < 256; level++) linear[level] = (float)plain_linear(level);
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++)
        for (size_t count = 1; count < MOST; count = 2 * count + 3) {
            /* The short rows are dark, for the straight piece. */
            FV_SCOPED(fv_image_free)
            fv_image row = test_noise((int)count, 1, 3, 0, count < 50 ? 40 : 256, count);
            float l[MOST] = {0}, a[MOST] = {0}, b[MOST] = {0}, grey[MOST] = {0};
            fv_colour_kernels_for(isa)->lab(row.pixels, count, linear, l, a, b);
            fv_colour_kernels_for(isa)->luma(row.pixels, count, grey);
            for (size_t i = 0; i < count; i++) {
                const uint8_t *rgb = row.pixels + 3 * i;
                check_lab(rgb, l[i], a[i], b[i]);
                assert_near(grey[i], (0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]) / 255,
                            1e-6);
            }
            assert_true(l[count] == 0 && a[count] == 0 && b[count] == 0 && grey[count] == 0);
        }
}

static void red_has_its_known_coordinates(void **state) {
    (void)state;
    FV_SCOPED(fv_lab_free) fv_lab lab = {0};
    assert_ok(fv_to_lab(&(fv_image){(uint8_t[]){255, 0, 0}, 1, 1, 3, 3}, &lab, &test_error));
    assert_near(lab.l.values[0], 53.24, 0.01);
    assert_near(lab.a.values[0], 80.09, 0.01);
    assert_near(lab.b.values[0], 67.20, 0.01);
}

static void grey_is_the_same_in_one_channel_or_three(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image whole = test_noise(301, 250, 1, 0, 256, 1), rgb = {0};
    fv_image grey = fv_image_window(&whole, (fv_box){2, 1, 297, 249});
    FV_SCOPED(fv_lab_free) fv_lab one = {0}, three = {0};
    FV_SCOPED(fv_plane_free) fv_plane luma_one = {0}, luma_three = {0};
    assert_ok(fv_to_rgb(&grey, &rgb, &test_error));
    assert_ok(fv_to_lab(&grey, &one, &test_error));
    assert_ok(fv_to_lab(&rgb, &three, &test_error));
    assert_ok(fv_to_grey_plane(&grey, &luma_one, &test_error));
    assert_ok(fv_to_grey_plane(&rgb, &luma_three, &test_error));
    for (size_t i = 0; i < fv_image_area(&rgb); i++) {
        assert_near(luma_one.values[i], rgb.pixels[3 * i] / 255.0, 1e-7);
        assert_true(luma_one.values[i] == luma_three.values[i]);
        assert_true(one.l.values[i] == three.l.values[i]);
        assert_true(one.a.values[i] == 0 && three.a.values[i] == 0);
        assert_true(one.b.values[i] == 0 && three.b.values[i] == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_variant_matches_the_formulas),
        cmocka_unit_test(red_has_its_known_coordinates),
        cmocka_unit_test(grey_is_the_same_in_one_channel_or_three),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
