#include "base/maths.h"
#include "base/random.h"
#include "rosmsg/pixel_kernels.h"
#include "support/check.h"

enum { PIXELS = 274, STEP = 4 * PIXELS, GUARD = 0xa5 };

static uint8_t data[3 * STEP];

static void assert_yuv(const uint8_t *rgb, int y, int u, int v) {
    double luma = FV_MAX(y - 16, 0) * 255.0 / 219;
    double red = luma + (v - 128) * 1.402 * 255 / 224, blue = luma + (u - 128) * 1.772 * 255 / 224;
    double want[] = {red, (luma - 0.299 * red - 0.114 * blue) / 0.587, blue};
    for (int c = 0; c < 3; c++) assert_near(rgb[c], FV_CLAMP(want[c], 0, 255), 0.58);
}

static void assert_bayer(const uint8_t *rgb, const uint8_t *row, int x, bool green, int own) {
    const uint8_t *at = row + x, *left = x ? at - 1 : at + 1,
                  *right = x < PIXELS - 1 ? at + 1 : left;
    double across = (*left + *right) / 2.0, upright = (at[-STEP] + at[STEP]) / 2.0;
    double corners = (left[-STEP] + right[-STEP] + left[STEP] + right[STEP]) / 4.0;
    assert_near(rgb[own], green ? across : *at, 0.5);
    assert_near(rgb[1], green ? *at : (across + upright) / 2, 0.5);
    assert_near(rgb[2 - own], green ? upright : corners, 0.5);
}

static void every_kernel_agrees_with_the_formulas(void **state) {
    (void)state;
    fv_random random = fv_random_seeded(1, 0);
    for (size_t i = 0; i < sizeof data; i++) data[i] = (uint8_t)fv_random_bits(&random);
    const uint8_t *in = data + STEP + 2;
    uint8_t out[3 * PIXELS + 1] = {[3 * PIXELS] = GUARD};
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++)
        for (int mode = 0; mode < 4; mode++) {
            const fv_pixel_kernels *kernels = fv_pixel_kernels_for(isa);
            int low = mode % 2, high = mode / 2, step = 1 + low;
            kernels->reorder(in, PIXELS, 3 + low, high, out);
            for (int i = 0; i < 3 * PIXELS; i++)
                assert_int_equal(out[i], in[i / 3 * (3 + low) + (high ? 2 - i % 3 : i % 3)]);
            kernels->yuv(in, in + 1, in + 1 + step, PIXELS / 2, step, out);
            for (int i = 0; i < PIXELS; i++)
                assert_yuv(out + 3 * i, in[i * step], in[i / 2 * 2 * step + 1],
                           in[i / 2 * 2 * step + 1 + step]);
            kernels->bayer(in - STEP, in, in + STEP, PIXELS, low, 2 * high, out);
            for (int i = 0; i < PIXELS; i++)
                assert_bayer(out + 3 * i, in, i, i % 2 != low, 2 * high);
            assert_int_equal(out[3 * PIXELS], GUARD);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kernel_agrees_with_the_formulas)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
