#include "base/alloc.h"
#include "base/maths.h"
#include "base/random.h"
#include "image/blur.h"
#include "image/blur_kernels.h"
#include "support/check.h"

enum { MAX_RADIUS = 12, MAX_WIDTH = 83, SPAN = FV_BLUR_ROWS + 2 * MAX_RADIUS };

static double plain_blur(fv_gaussian gaussian, const float *const *in, int width, int x) {
    double sum = 0;
    for (int dy = -gaussian.radius; dy <= gaussian.radius; dy++)
        for (int dx = -gaussian.radius; dx <= gaussian.radius; dx++)
            sum += (double)in[gaussian.radius + dy][fv_mirror(x + dx, width)] *
                   gaussian.weights[FV_MAX(dx, -dx)] * gaussian.weights[FV_MAX(dy, -dy)];
    return sum;
}

static void check_kernel(const fv_blur_kernels *kernels, int radius, int width) {
    fv_random random = fv_random_seeded(1, (uint64_t)width);
    float weights[MAX_RADIUS + 1], source[SPAN][MAX_WIDTH];
    float got[FV_BLUR_ROWS][MAX_WIDTH + 1] = {{0}}, *out[FV_BLUR_ROWS];
    const float *in[SPAN];
    for (int y = 0; y < SPAN; y++) {
        for (int x = 0; x < width; x++) source[y][x] = fv_random_uniform(&random, 0, 1);
        in[y] = source[y];
    }
    for (int y = 0; y < FV_BLUR_ROWS; y++) out[y] = got[y];
    fv_gaussian gaussian = fv_gaussian_make((float)radius / 2, radius, weights);
    FV_OWNED float *scratch = fv_alloc(fv_blur_scratch(width, radius), sizeof *scratch);
    kernels->rows(gaussian, in, width, scratch, out);
    for (int y = 0; y < FV_BLUR_ROWS; y++) {
        for (int x = 0; x < width; x++)
            assert_near(got[y][x], plain_blur(gaussian, in + y, width, x), 1e-6);
        assert_near(got[y][width], 0, 0);
    }
}

static void each_variant_matches_a_plain_convolution(void **state) {
    (void)state;
    const int widths[] = {1, 2, 3, 7, 8, 17, 64, MAX_WIDTH};
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++)
        for (int radius = 0; radius <= MAX_RADIUS; radius++)
            for (size_t i = 0; i < FV_COUNT(widths); i++)
                check_kernel(fv_blur_kernels_for(isa), radius, widths[i]);
}

static void a_point_spreads_into_a_gaussian(void **state) {
    (void)state;
    enum { WIDTH = 41, HEIGHT = 131, X = 20, Y = 63 };
    static float values[HEIGHT][WIDTH] = {[Y][X] = 1};
    const float sigma = 2.5f, variance = sigma * sigma;
    FV_SCOPED(fv_plane_free) fv_plane blurred = {0};
    assert_ok(fv_blur(&(fv_plane){values[0], WIDTH, HEIGHT}, sigma, &blurred, &test_error));
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            float squared = (float)((x - X) * (x - X) + (y - Y) * (y - Y));
            assert_near(fv_plane_row(&blurred, y)[x],
                        expf(-squared / (2 * variance)) / (2 * FV_PI * variance), 1e-4);
        }
}

static void edges_are_mirrored(void **state) {
    (void)state;
    const int want[] = {0, 1, 2, 1, 0, 1, 2, 1, 0, 1};
    for (int i = 0; i < (int)FV_COUNT(want); i++) assert_int_equal(fv_mirror(i - 4, 3), want[i]);

    float pixel = 0.5f;
    fv_plane dot = {&pixel, 1, 1};
    FV_SCOPED(fv_plane_free) fv_plane blurred = {0};
    assert_fails(fv_blur(&dot, NAN, &blurred, &test_error), FV_ERR_ARGUMENT, "sigma");
    assert_ok(fv_blur(&dot, 9, &blurred, &test_error));
    assert_near(blurred.values[0], 0.5, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_variant_matches_a_plain_convolution),
        cmocka_unit_test(a_point_spreads_into_a_gaussian),
        cmocka_unit_test(edges_are_mirrored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
