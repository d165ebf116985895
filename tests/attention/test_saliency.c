#include "attention/saliency.h"
#include "base/error.h"
#include "image/blur.h"
#include "support/check.h"
#include "support/noise.h"

#include <complex.h>
#include <math.h>

enum { WIDTH = 18, HEIGHT = 15, AREA = WIDTH * HEIGHT };

static void plain_dft(const double complex *in, int sign, double complex *out) {
    for (int k = 0; k < AREA; k++) {
        out[k] = 0;
        for (int i = 0; i < AREA; i++) {
            int across = (k % WIDTH) * (i % WIDTH), down = (k / WIDTH) * (i / WIDTH);
            out[k] += in[i] *
                      cexp(sign * 2 * M_PI * I * ((double)across / WIDTH + (double)down / HEIGHT));
        }
    }
}

static void add_plain_residual(const double complex *channel, float *energy) {
    const double noise = AREA * 1.5 * 1.5;
    double complex spectrum[AREA], residual[AREA], back[AREA];
    plain_dft(channel, -1, spectrum);
    spectrum[0] = 0;
    for (int k = 0; k < AREA; k++) {
        double mean = 0;
        for (int v = k / WIDTH + HEIGHT - 1; v <= k / WIDTH + HEIGHT + 1; v++)
            for (int u = k + WIDTH - 1; u <= k + WIDTH + 1; u++)
                mean += log(hypot(cabs(spectrum[v % HEIGHT * WIDTH + u % WIDTH]), sqrt(noise))) / 9;
        residual[k] = k ? cexp(log(cabs(spectrum[k])) - mean + I * carg(spectrum[k])) : 0;
    }
    plain_dft(residual, 1, back);
    for (int i = 0; i < AREA; i++) energy[i] += (float)(pow(cabs(back[i]), 2) / AREA);
}

static void the_map_matches_a_plain_transform(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image picture = test_noise(WIDTH, HEIGHT, 3, 0, 256, 1);
    double complex channels[3][AREA];
    for (int i = 0; i < AREA; i++) {
        double red = picture.pixels[3 * i], green = picture.pixels[3 * i + 1],
               blue = picture.pixels[3 * i + 2];
        channels[0][i] = (red + green + blue) / 3;
        channels[1][i] = red - green;
        channels[2][i] = blue - (red + green) / 2;
    }
    float energy[AREA] = {0};
    for (int c = 0; c < 3; c++) add_plain_residual(channels[c], energy);
    FV_SCOPED(fv_plane_free) fv_plane want = {0}, got = {0};
    assert_ok(fv_blur(&(fv_plane){energy, WIDTH, HEIGHT}, 2, &want, &test_error));
    assert_ok(fv_saliency_map(&picture, WIDTH, HEIGHT, &got, &test_error));
    for (int i = 0; i < AREA; i++) assert_near(got.values[i], want.values[i], 1e-3);
}

static void a_missing_stripe_is_the_peak(void **state) {
    (void)state;
    enum { SIDE = 64, X = 40, Y = 21 };
    uint8_t pixels[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            pixels[y][x] = x % 4 == 0 && !(x == X && y >= Y - 1 && y <= Y + 1) ? 200 : 50;
    FV_SCOPED(fv_plane_free) fv_plane map = {0};
    assert_ok(fv_saliency_map(&(fv_image){pixels[0], SIDE, SIDE, 1, SIDE}, SIDE, SIDE, &map,
                              &test_error));
    int peak = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        if (map.values[i] > map.values[peak]) peak = i;
    assert_int_equal(peak, Y * SIDE + X);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_map_matches_a_plain_transform),
        cmocka_unit_test(a_missing_stripe_is_the_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
