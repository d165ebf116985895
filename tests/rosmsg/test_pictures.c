#include "base/maths.h"
#include "codec/codec.h"
#include "rosmsg/picture.h"
#include "support/check.h"

#include <stdio.h>
#include <string.h>

enum { WIDTH = 38, HEIGHT = 7, STEP = WIDTH * 8 + 3 };

static uint8_t data[STEP * 2 * HEIGHT];

/* Smooth, so that what shares or lacks a colour sample comes close. */
static double truth(int x, int y, char channel) {
    const double red = 200 - x - y, green = 90 + x + y, blue = 40 + x;
    const double luma = 0.299 * red + 0.587 * green + 0.114 * blue;
    const double values[] = {red,
                             green,
                             blue,
                             77,
                             16 + luma * 219 / 255,
                             128 + (blue - luma) / 1.772 * 224 / 255,
                             128 + (red - luma) / 1.402 * 224 / 255};
    static const char channels[] = "rgbayuv";
    return values[strchr(channels, channel) - channels];
}

/* A row's samples repeat `even` or `odd`, and each pixel has `samples` of them. */
static fv_msg_image draw(const char *encoding, const char *even, const char *odd, int samples,
                         int bytes, bool big_endian) {
    memset(data, 0x11, sizeof data);
    for (int y = 0; y < HEIGHT; y++)
        for (int i = 0; i < WIDTH * samples; i++)
            data[y * STEP + i * bytes + (bytes == 2 && !big_endian)] = (uint8_t)lround(
                truth(i / samples, y, (y % 2 ? odd : even)[(size_t)i % strlen(even)]));
    return (fv_msg_image){.height = HEIGHT, WIDTH, encoding, big_endian, STEP, {data, sizeof data}};
}

static void assert_shows(fv_msg_kind kind, const void *message, const char *channels,
                         double error) {
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    assert_ok(fv_picture_from_msg(kind, message, &picture, &test_error));
    assert_int_equal(picture.channels, strlen(channels));
    assert_int_equal(picture.width * 100 + picture.height, WIDTH * 100 + HEIGHT);
    for (int y = 0; y < HEIGHT; y++)
        for (int i = 0; i < WIDTH * picture.channels; i++)
            assert_near(fv_image_row(&picture, y)[i],
                        truth(i / picture.channels, y, channels[i % picture.channels]), error);
}

static void every_encoding_gives_the_same_picture(void **state) {
    (void)state;
    static const struct {
        const char *name, *even, *odd;
        int samples;
        double error;
    } forms[] = {{"rgb", "rgb", "rgb", 3, 0},      {"bgr", "bgr", "bgr", 3, 0},
                 {"rgba", "rgba", "rgba", 4, 0},   {"bgra", "bgra", "bgra", 4, 0},
                 {"mono", "g", "g", 1, 0},         {"bayer_rggb", "rg", "gb", 1, 2},
                 {"bayer_bggr", "bg", "gr", 1, 2}, {"bayer_gbrg", "gb", "rg", 1, 2},
                 {"bayer_grbg", "gr", "bg", 1, 2}};
    for (size_t i = 0; i < FV_COUNT(forms); i++)
        for (int variant = 0; variant < 3; variant++) {
            char name[32];
            snprintf(name, sizeof name, "%s%d", forms[i].name, variant ? 16 : 8);
            fv_msg_image message = draw(name, forms[i].even, forms[i].odd, forms[i].samples,
                                        variant ? 2 : 1, variant == 2);
            assert_shows(FV_MSG(image), &message, strlen(forms[i].even) == 1 ? "g" : "rgb",
                         forms[i].error);
        }
    static const char *const packed[][2] = {
        {"yuv422", "uyvy"}, {"uyvy", "uyvy"}, {"yuv422_yuy2", "yuyv"}, {"yuyv", "yuyv"}};
    for (size_t i = 0; i < FV_COUNT(packed); i++) {
        fv_msg_image message = draw(packed[i][0], packed[i][1], packed[i][1], 2, 1, false);
        assert_shows(FV_MSG(image), &message, "rgb", 3);
    }
    fv_msg_image planar = draw("nv21", "y", "y", 1, 1, false);
    for (int y = 0; y < HEIGHT; y += 2)
        for (int x = 0; x < WIDTH; x++)
            data[(HEIGHT + y / 2) * STEP + x] = (uint8_t)lround(truth(x, y, "vu"[x % 2]));
    assert_shows(FV_MSG(image), &planar, "rgb", 4);
}

static void compressed_pictures_go_by_their_bytes(void **state) {
    (void)state;
    FV_SCOPED(fv_bytes_free) fv_bytes jpeg = {0}, png = {0};
    draw("", "rgb", "rgb", 3, 1, false);
    assert_ok(fv_jpeg_encode(&(fv_image){data, WIDTH, HEIGHT, 3, STEP}, 98, &jpeg, &test_error));
    fv_msg_compressed_image message = {.format = "png", {jpeg.data, jpeg.size}};
    assert_shows(FV_MSG(compressed_image), &message, "rgb", 4);
    message.data.count /= 2;
    assert_fails(
        fv_picture_from_msg(FV_MSG(compressed_image), &message, &(fv_image){0}, &test_error),
        FV_ERR_FORMAT, "JPEG");
    draw("", "gr", "bg", 1, 1, false);
    assert_ok(fv_png_encode(&(fv_image){data, WIDTH, HEIGHT, 1, STEP}, &png, &test_error));
    message =
        (fv_msg_compressed_image){.format = "bayer_grbg8; png compressed", {png.data, png.size}};
    assert_shows(FV_MSG(compressed_image), &message, "rgb", 2);
}

static void a_shape_that_does_not_fit_is_refused(void **state) {
    (void)state;
    static const struct {
        uint32_t height, width, step;
        const char *encoding, *words;
    } cases[] = {{0, 4, 12, "rgb8", "pixels"},        {UINT32_MAX, UINT32_MAX, 1, "rgb8", "pixels"},
                 {2, 4, 11, "rgb8", "step"},          {5, 4, 12, "rgb8", "step"},
                 {2, 4, UINT32_MAX, "mono8", "step"}, {4, 12, 12, "nv12", "step"},
                 {2, 3, 12, "yuyv", "cannot be"},     {1, 4, 4, "bayer_rggb8", "cannot be"}};
    fv_image picture;
    for (size_t i = 0; i < FV_COUNT(cases); i++) {
        fv_msg_image message = {.height = cases[i].height,
                                cases[i].width,
                                cases[i].encoding,
                                false,
                                cases[i].step,
                                {data, 48}};
        assert_fails(fv_picture_from_msg(FV_MSG(image), &message, &picture, &test_error),
                     FV_ERR_FORMAT, cases[i].words);
    }
    assert_fails(fv_picture_from_msg(FV_MSG(image), &(fv_msg_image){.encoding = "64FC3"}, &picture,
                                     &test_error),
                 FV_ERR_UNSUPPORTED, "64FC3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_gives_the_same_picture),
        cmocka_unit_test(compressed_pictures_go_by_their_bytes),
        cmocka_unit_test(a_shape_that_does_not_fit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
