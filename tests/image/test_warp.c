#include "base/error.h"
#include "base/maths.h"
#include "image/pyramid.h"
#include "image/warp_kernels.h"
#include "support/check.h"
#include "support/noise.h"

#include <string.h>

/* Each pixel weighs by a tent round its centre. */
static double plain_sample(const fv_image *image, double x, double y, int channel) {
    x = fmin(fmax(x - 0.5, 0), image->width - 1);
    y = fmin(fmax(y - 0.5, 0), image->height - 1);
    double sum = 0;
    for (int row = 0; row < image->height; row++)
        for (int column = 0; column < image->width; column++)
            sum += fmax(1 - fabs(x - column), 0) * fmax(1 - fabs(y - row), 0) *
                   fv_image_row(image, row)[column * image->channels + channel];
    return sum;
}

static void check_row(const fv_warp_kernels *kernels, const fv_image *image, int count) {
    enum { MOST = 151, GUARD = 0xa5 };
    fv_random random = fv_random_seeded((uint64_t)count, (uint64_t)image->width);
    fv_spot start = {fv_random_uniform(&random, -3, 6), fv_random_uniform(&random, -3, 6)};
    fv_spot step = {fv_random_uniform(&random, -0.2f, 1), fv_random_uniform(&random, -0.2f, 1)};
    uint8_t row[3 * MOST + 1];
    memset(row, GUARD, sizeof row);
    kernels->row(image, start, step, row, count);
    /* Two roundings of half a level, and two weights that are right to 1/512. */
    for (int i = 0; i < count; i++)
        for (int c = 0; c < image->channels; c++)
            assert_near(
                row[i * image->channels + c],
                plain_sample(image, start.x + (double)i * step.x, start.y + (double)i * step.y, c),
                2);
    assert_int_equal(row[count * image->channels], GUARD);
}

static void each_variant_matches_plain_interpolation(void **state) {
    (void)state;
    const int sizes[][2] = {{1, 1}, {1, 6}, {7, 1}, {13, 9}, {40, 21}};
    for (size_t i = 0; i < 2 * FV_COUNT(sizes); i++) {
        FV_SCOPED(fv_image_free)
        fv_image image = test_noise(sizes[i / 2][0], sizes[i / 2][1], i % 2 ? 3 : 1, 0, 256, i);
        fv_image window = fv_image_window(&image, (fv_box){0, 0, 5, 4});
        for (fv_isa isa = 0; isa <= fv_isa_best(); isa++)
            for (int count = 1; count <= 151; count += count < 37 ? 1 : 19)
                check_row(fv_warp_kernels_for(isa), count % 4 ? &image : &window, count);
    }
}

static void a_quarter_turn_moves_whole_pixels(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image image = test_noise(21, 10, 3, 0, 256, 1);
    FV_SCOPED(fv_image_free) fv_image turned = test_noise(10, 21, 3, 0, 1, 1);
    fv_warp(&image, (fv_affine){{0, -10}, {21, 0}, {0, 10}}, &turned);
    for (int y = 0; y < 21; y++)
        for (int x = 0; x < 10; x++)
            assert_memory_equal(fv_image_row(&turned, y) + 3 * x,
                                fv_image_row(&image, 9 - x) + 3 * y, 3);
}

static void a_pyramid_shrinks_without_aliasing_or_drift(void **state) {
    (void)state;
    enum { WIDTH = 515, HEIGHT = 301, SIDE = 16 };
    FV_SCOPED(fv_image_free) fv_image image = test_noise(WIDTH, HEIGHT, 1, 0, 1, 1);
    for (int y = 0; y < HEIGHT; y++) /* A ramp, under a checkerboard. */
        for (int x = 0; x < WIDTH; x++)
            fv_image_row(&image, y)[x] = (uint8_t)(x / 4 + (x + y) % 2 * 100);
    FV_SCOPED(fv_pyramid_free) fv_pyramid pyramid = {0};
    assert_ok(fv_pyramid_create(&image, &pyramid, &test_error));
    assert_int_equal(pyramid.count, 5);
    assert_ptr_equal(pyramid.levels[0].pixels, image.pixels);
    uint8_t small[SIDE][SIDE];
    fv_pyramid_warp(&pyramid, fv_affine_onto((fv_box){200.5f, 20.5f, 256, 256}),
                    &(fv_image){small[0], SIDE, SIDE, 1, SIDE});
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            assert_near(small[y][x], (200.5 + 16 * (x + 0.5)) / 4 - 0.5 + 50, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_variant_matches_plain_interpolation),
        cmocka_unit_test(a_quarter_turn_moves_whole_pixels),
        cmocka_unit_test(a_pyramid_shrinks_without_aliasing_or_drift),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
