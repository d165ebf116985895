#include "base/alloc.h"
#include "base/maths.h"
#include "image/resize.h"
#include "image/resize_kernels.h"
#include "support/check.h"
#include "support/noise.h"

#include <fovea/runtime.h>

/* How much of input i goes into output o. */
static double plain_weight(int i, int inputs, int o, int outputs) {
    double step = (double)inputs / outputs;
    if (outputs <= inputs) return fmax(fmin(i + 1, (o + 1) * step) - fmax(i, o * step), 0) / step;
    return fmax(1 - fabs(i - FV_CLAMP((o + 0.5) * step - 0.5, 0, inputs - 1)), 0);
}

static double plain_value(const fv_image *from, int width, int height, int x, int y, int channel) {
    double sum = 0;
    for (int row = 0; row < from->height; row++) {
        double weight = plain_weight(row, from->height, y, height);
        for (int i = 0; i < from->width && weight > 0; i++)
            sum += weight * plain_weight(i, from->width, x, width) *
                   fv_image_row(from, row)[i * from->channels + channel];
    }
    return sum;
}

static const int SHAPES[][4] = {
    {37, 23, 37, 23}, {38, 22, 19, 11}, {37, 23, 25, 17}, {90, 61, 31, 20}, {131, 97, 9, 7},
    {53, 300, 1, 1},  {1, 1, 7, 5},     {9, 7, 14, 9},    {7, 5, 67, 41},   {40, 6, 11, 25},
    {6, 40, 25, 11},  {300, 1, 70, 1},  {1, 300, 1, 70},  {2, 2, 1, 1},     {4100, 18, 3, 2},
};

static void images_are_averaged_or_interpolated(void **state) {
    (void)state;
    for (int channels = 1; channels <= 3; channels += 2)
        for (size_t i = 0; i < FV_COUNT(SHAPES); i++) {
            const int *shape = SHAPES[i];
            FV_SCOPED(fv_image_free)
            fv_image whole = test_noise(shape[0] + 1, shape[1], channels, 0, 256, i), got = {0};
            fv_image from =
                fv_image_window(&whole, (fv_box){1, 0, (float)shape[0], (float)shape[1]});
            assert_ok(fv_resize(&from, shape[2], shape[3], &got, &test_error));
            for (int y = 0; y < got.height; y++)
                for (int x = 0; x < got.width * channels; x++)
                    assert_near(
                        fv_image_row(&got, y)[x],
                        plain_value(&from, got.width, got.height, x / channels, y, x % channels),
                        0.501);
        }
}

static void planes_are_too(void **state) {
    (void)state;
    for (size_t i = 0; i < FV_COUNT(SHAPES); i++) {
        FV_SCOPED(fv_image_free)
        fv_image image = test_noise(SHAPES[i][0], SHAPES[i][1], 1, 0, 256, i);
        FV_SCOPED(fv_plane_free) fv_plane from = {0}, got = {0};
        assert_ok(fv_plane_alloc(image.width, image.height, &from, &test_error));
        for (size_t k = 0; k < fv_plane_area(&from); k++) from.values[k] = image.pixels[k];
        assert_ok(fv_resize_plane(&from, SHAPES[i][2], SHAPES[i][3], &got, &test_error));
        for (int y = 0; y < got.height; y++)
            for (int x = 0; x < got.width; x++)
                assert_near(fv_plane_row(&got, y)[x],
                            plain_value(&image, got.width, got.height, x, y, 0), 1e-3);
    }
}

enum { LENGTH = 83, ROWS = 21, GUARD = -7 };

static void check_blends(const fv_resize_kernels *kernels, const fv_image *noise, int count,
                         size_t length) {
    float floats[ROWS * LENGTH], weights[ROWS], got[2][LENGTH + 1];
    for (int i = 0; i < ROWS * LENGTH; i++) floats[i] = noise->pixels[i];
    for (int k = 0; k < count; k++) weights[k] = k == 0 ? 0.03f : k == count - 1 ? 0.05f : 0.04f;
    got[0][length] = got[1][length] = GUARD;
    kernels->blend_bytes(&(fv_weighted_rows){noise->pixels, LENGTH, length, weights, count},
                         got[0]);
    kernels->blend_floats(&(fv_weighted_rows){floats, LENGTH, length, weights, count}, got[1]);
    uint8_t rounded[LENGTH];
    kernels->round_to_bytes(got[1], length, rounded);
    for (size_t x = 0; x <= length; x++) {
        double want = x < length ? 0 : GUARD;
        for (int k = 0; k < count && x < length; k++)
            want += weights[k] * floats[(size_t)k * LENGTH + x];
        assert_near(got[0][x], want, 1e-4);
        assert_near(got[1][x], want, 1e-4);
        if (x < length) assert_near(rounded[x], want, 0.501);
    }
}

static void check_across(const fv_resize_kernels *kernels, const float *row, int channels,
                         int count) {
    enum { SIZE = 11, MAX_STRIDE = 8 };
    int stride = count <= FV_RESIZE_GROUP ? FV_RESIZE_GROUP : MAX_STRIDE;
    int32_t first[SIZE];
    float weights[SIZE * MAX_STRIDE] = {0}, got[3 * SIZE + 1];
    for (int x = 0; x < SIZE; x++) {
        first[x] = x * 3 / 2;
        for (int k = 0; k < count; k++) weights[x * stride + k] = 1 / (float)(x + k + 2);
    }
    kernels->across(row, channels, &(fv_resize_taps){first, NULL, weights, SIZE, stride, count},
                    got);
    for (int i = 0; i < SIZE * channels; i++) {
        double want = 0;
        for (int k = 0, x = i / channels; k < count; k++)
            want += weights[x * stride + k] * row[(first[x] + k) * channels + i % channels];
        assert_near(got[i], want, 1e-3);
    }
}

static void check_stretch(const fv_resize_kernels *kernels, const float *row) {
    enum { INPUTS = 4, SIZE = 45 };
    const int32_t starts[INPUTS + 1] = {0, 3, 3, 37, SIZE};
    float shares[SIZE + FV_RESIZE_OVERRUN], got[SIZE + FV_RESIZE_OVERRUN];
    for (size_t x = 0; x < FV_COUNT(shares); x++) shares[x] = (float)(x % 7) / 7;
    kernels->stretch(row, INPUTS, starts, shares, got);
    for (int i = 0; i < INPUTS; i++)
        for (int x = starts[i]; x < starts[i + 1]; x++)
            assert_near(got[x], row[i] * (1 - shares[x]) + row[i + 1] * shares[x], 1e-4);
}

static void check_halve(const fv_resize_kernels *kernels, int channels, int width) {
    FV_SCOPED(fv_image_free) fv_image from = test_noise(2 * width, 2, channels, 0, 256, 1);
    FV_OWNED uint8_t *got = fv_alloc_zero((size_t)(width * channels) + 1, 1);
    const uint8_t *upper = fv_image_row(&from, 0), *lower = fv_image_row(&from, 1);
    kernels->halve(upper, lower, channels, (size_t)width, got);
    for (int i = 0; i < width * channels; i++) {
        int at = 2 * i - i % channels, next = at + channels;
        assert_int_equal(got[i], (upper[at] + upper[next] + lower[at] + lower[next] + 2) / 4);
    }
    assert_int_equal(got[width * channels], 0);
}

static void each_variant_matches_plain_arithmetic(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image noise = test_noise(LENGTH, ROWS, 1, 0, 256, 1);
    float row[LENGTH];
    for (int x = 0; x < LENGTH; x++) row[x] = noise.pixels[x];
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        const fv_resize_kernels *kernels = fv_resize_kernels_for(isa);
        for (int count = 1; count <= ROWS; count++)
            for (size_t length = 1; length <= LENGTH; length += 9)
                check_blends(kernels, &noise, count, length);
        check_stretch(kernels, row);
        for (int channels = 1; channels <= 3; channels += 2) {
            for (int count = 1; count <= 7; count++) check_across(kernels, row, channels, count);
            for (int width = 1; width < 3000; width = 3 * width + 2)
                check_halve(kernels, channels, width);
        }
    }
}

static void threads_change_nothing(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image from = test_noise(500, 400, 3, 0, 256, 1);
    const float factors[] = {0.37f, 0.5f, 1.3f};
    for (size_t i = 0; i < FV_COUNT(factors); i++) {
        FV_SCOPED(fv_image_free) fv_image one = {0}, many = {0};
        fv_set_threads(1);
        assert_ok(fv_resize_by(&from, factors[i], &one, &test_error));
        fv_set_threads(5);
        assert_ok(fv_resize_by(&from, factors[i], &many, &test_error));
        assert_int_equal(one.width, fv_round(500 * factors[i]));
        assert_memory_equal(one.pixels, many.pixels, one.stride * (size_t)one.height);
        for (int y = 0; y < one.height; y++)
            assert_near(fv_image_row(&one, y)[0],
                        plain_value(&from, one.width, one.height, 0, y, 0), 0.501);
    }
}

static void senseless_sizes_are_refused(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image from = test_noise(8, 8, 1, 0, 256, 1), got = {0};
    assert_fails(fv_resize(&from, 0, 4, &got, &test_error), FV_ERR_ARGUMENT, "empty");
    assert_fails(fv_resize_by(&from, 1e20f, &got, &test_error), FV_ERR_LIMIT, "limit");
    assert_ok(fv_resize_by(&from, 0, &got, &test_error));
    assert_int_equal(fv_image_area(&got), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(images_are_averaged_or_interpolated),
        cmocka_unit_test(planes_are_too),
        cmocka_unit_test(each_variant_matches_plain_arithmetic),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(senseless_sizes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
