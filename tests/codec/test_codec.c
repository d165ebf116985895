#include "codec/codec.h"
#include "image/image.h"
#include "support/scratch.h"

/* Saturated stripes one pixel wide, which halved colour would smear. */
static fv_image stripes(int channels) {
    fv_image image;
    assert_ok(fv_image_create(37, 21, channels, &image, &test_error));
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++)
            fv_image_row(&image, y)[x * channels + x % 2 * (channels - 1)] = (uint8_t)(150 + x + y);
    return image;
}

static void png_keeps_every_sample_of_a_window(void **state) {
    (void)state;
    for (int channels = 1; channels <= 3; channels += 2) {
        FV_SCOPED(fv_image_free) fv_image image = stripes(channels);
        FV_SCOPED(fv_image_free) fv_image decoded = {0};
        FV_SCOPED(fv_bytes_free) fv_bytes bytes = {0};
        fv_image window = fv_image_window(&image, (fv_box){3, 2, 19, 11});
        assert_ok(fv_png_encode(&window, &bytes, &test_error));
        assert_ok(fv_png_decode(&bytes, &decoded, &test_error));
        assert_near(test_picture_difference(&window, &decoded), 0, 0);
    }
}

static void jpeg_keeps_fine_colour(void **state) {
    (void)state;
    for (int channels = 1; channels <= 3; channels += 2) {
        FV_SCOPED(fv_image_free) fv_image image = stripes(channels);
        FV_SCOPED(fv_image_free) fv_image decoded = {0};
        FV_SCOPED(fv_bytes_free) fv_bytes bytes = {0};
        assert_ok(fv_jpeg_encode(&image, 95, &bytes, &test_error));
        assert_ok(fv_jpeg_decode(&bytes, &decoded, &test_error));
        assert_near(test_picture_difference(&image, &decoded), 0, 2);
    }
}

static void bytes_cut_anywhere_are_refused(void **state) {
    (void)state;
    const size_t trailer = 32;
    FV_SCOPED(fv_bytes_free) fv_bytes jpeg = test_read_file(TEST_PHOTO("progressive.jpg"));
    FV_SCOPED(fv_bytes_free) fv_bytes png = test_read_file(TEST_PHOTO("upright.png"));
    fv_image image = {0};
    for (size_t size = 0; size < jpeg.size; size += 97)
        assert_fails(fv_jpeg_decode(&(fv_bytes){jpeg.data, size}, &image, &test_error),
                     FV_ERR_FORMAT, "cut short");
    for (size_t size = 0; size < png.size - trailer; size += 31)
        assert_fails(fv_png_decode(&(fv_bytes){png.data, size}, &image, &test_error), FV_ERR_FORMAT,
                     "cut short");
    assert_null(image.pixels);
}

static void a_picture_too_wide_for_jpeg_is_refused(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image image = {0};
    fv_bytes bytes;
    assert_ok(fv_image_create(70000, 1, 1, &image, &test_error));
    assert_fails(fv_jpeg_encode(&image, 90, &bytes, &test_error), FV_ERR_LIMIT, "65500");
}

static bool is_plain(const char *path) {
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = test_read_file(path);
    fv_codec_header header;
    assert_ok(
        (bytes.data[1] == 'P' ? fv_png_header : fv_jpeg_header)(&bytes, &header, &test_error));
    return header.plain;
}

static void only_files_that_need_no_more_work_are_plain(void **state) {
    (void)state;
    assert_true(is_plain(TEST_PHOTO("plain.jpg")));
    assert_true(is_plain(TEST_PHOTO("profile.jpg")));
    assert_true(is_plain(TEST_PHOTO("deep.png")));
    assert_true(is_plain(TEST_PHOTO("exif2.jpg")));
    assert_false(is_plain(TEST_PHOTO("exif6.png")));
    assert_false(is_plain(TEST_PHOTO("cmyk.jpg")));
    assert_false(is_plain(TEST_PHOTO("profile.png")));
    assert_false(is_plain(TEST_PHOTO("opaque.png")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_keeps_every_sample_of_a_window),
        cmocka_unit_test(jpeg_keeps_fine_colour),
        cmocka_unit_test(bytes_cut_anywhere_are_refused),
        cmocka_unit_test(a_picture_too_wide_for_jpeg_is_refused),
        cmocka_unit_test(only_files_that_need_no_more_work_are_plain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
