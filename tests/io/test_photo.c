#include "base/maths.h"
#include "base/module.h"
#include "image/mask.h"
#include "image/resize.h"
#include "io/vips/decoder.h"
#include "support/scratch.h"

static fv_photo read_photo(const char *path, int max_side) {
    fv_photo photo;
    assert_ok(fv_photo_read(path, max_side, &photo, &test_error));
    return photo;
}

static void assert_alike(const char *path, const char *reference, double tolerance) {
    FV_SCOPED(fv_photo_free) fv_photo got = read_photo(path, 0);
    FV_SCOPED(fv_photo_free) fv_photo want = read_photo(reference, 0);
    double difference = test_picture_difference(&got.picture, &want.picture);
    if (difference > tolerance) fail_msg("%s differs by %g", path, difference);
    assert_int_equal(got.full_width, 240);
    assert_int_equal(got.full_height, 180);
}

static void lossless_files_give_the_same_pixels(void **state) {
    (void)state;
    const char *paths[] = {TEST_PHOTO("deep.png"),   TEST_PHOTO("palette.png"),
                           TEST_PHOTO("opaque.png"), TEST_PHOTO("exif6.png"),
                           TEST_PHOTO("card.tif"),   TEST_PHOTO("card.gif")};
    for (size_t i = 0; i < FV_COUNT(paths); i++)
        assert_alike(paths[i], TEST_PHOTO("upright.png"), 0);
    assert_alike(TEST_PHOTO("deep-grey.png"), TEST_PHOTO("grey.png"), 0);
}

static void lossy_files_come_out_upright_and_in_srgb(void **state) {
    (void)state;
    const char *paths[] = {
        TEST_PHOTO("exif1.jpg"),   TEST_PHOTO("exif2.jpg"), TEST_PHOTO("exif3.jpg"),
        TEST_PHOTO("exif4.jpg"),   TEST_PHOTO("exif5.jpg"), TEST_PHOTO("exif6.jpg"),
        TEST_PHOTO("exif7.jpg"),   TEST_PHOTO("exif8.jpg"), TEST_PHOTO("profile.jpg"),
        TEST_PHOTO("profile.png"), TEST_PHOTO("card.webp"), TEST_PHOTO("card.heic")};
    for (size_t i = 0; i < FV_COUNT(paths); i++)
        assert_alike(paths[i], TEST_PHOTO("upright.png"), 3);
    /* With no profile, the inks are taken to be a press's. A negative would differ by over 150. */
    assert_alike(TEST_PHOTO("cmyk.jpg"), TEST_PHOTO("upright.png"), 25);
}

static void pnm_is_read(void **state) {
    (void)state;
    test_write_text("dots", "P5 3 1 255\n\x01\x80\xff");
    FV_SCOPED(fv_photo_free) fv_photo photo = read_photo("dots", 0);
    assert_int_equal(photo.picture.channels, 1);
    assert_memory_equal(photo.picture.pixels, "\x01\x80\xff", 3);
}

static void plain_files_give_the_pixels_that_libvips_would(void **state) {
    (void)state;
    const char *paths[] = {TEST_PHOTO("plain.jpg"),     TEST_PHOTO("progressive.jpg"),
                           TEST_PHOTO("grey.jpg"),      TEST_PHOTO("exif7.jpg"),
                           TEST_PHOTO("upright.png"),   TEST_PHOTO("deep.png"),
                           TEST_PHOTO("deep-grey.png"), TEST_PHOTO("palette.png")};
    const void *table;
    assert_ok(fv_module_load("vips", "fv_vips_decoder", &table, &test_error));
    const fv_photo_decoder *vips = table;
    for (size_t i = 0; i < FV_COUNT(paths); i++) {
        FV_SCOPED(fv_bytes_free) fv_bytes bytes = test_read_file(paths[i]);
        FV_SCOPED(fv_photo_free) fv_photo quick = read_photo(paths[i], 0);
        FV_SCOPED(fv_photo_free) fv_photo slow = {0};
        assert_ok(
            vips->decode(&bytes, fv_photo_format_of(&bytes), FV_MAX_PIXELS, &slow, &test_error));
        assert_near(test_picture_difference(&quick.picture, &slow.picture), 0, 0);
    }
}

static void hidden_colour_has_no_effect_even_when_shrunk(void **state) {
    (void)state;
    for (int side = 0; side <= 100; side += 100) {
        FV_SCOPED(fv_photo_free) fv_photo green = read_photo(TEST_PHOTO("cutout-green.png"), side);
        FV_SCOPED(fv_photo_free) fv_photo black = read_photo(TEST_PHOTO("cutout-black.png"), side);
        FV_SCOPED(fv_photo_free) fv_photo deep = read_photo(TEST_PHOTO("cutout-deep.png"), side);
        FV_SCOPED(fv_photo_free) fv_photo grey = read_photo(TEST_PHOTO("cutout-grey.png"), side);
        assert_near(test_picture_difference(&green.picture, &black.picture), 0, 0);
        assert_near(test_picture_difference(&green.picture, &deep.picture), 0, 0);
        assert_near(test_picture_difference(&green.mask, &grey.mask), 0, 0);
        assert_int_equal(grey.picture.pixels[0], 128);
        fv_box outlined = fv_photo_box_to_full(&green, fv_mask_box(&green.mask));
        assert_near(fv_box_overlap(outlined, (fv_box){30, 20, 120, 90}), 1, 0.07);
    }
    FV_SCOPED(fv_photo_free) fv_photo opaque = read_photo(TEST_PHOTO("opaque.png"), 0);
    assert_null(opaque.mask.pixels);
}

static void shrinking_remembers_the_upright_full_size(void **state) {
    (void)state;
    FV_SCOPED(fv_photo_free) fv_photo whole = read_photo(TEST_PHOTO("upright.png"), 0);
    const int limits[] = {239, 128, 100, 60}, widths[] = {239, 120, 100, 60};
    for (size_t i = 0; i < FV_COUNT(limits); i++) {
        FV_SCOPED(fv_photo_free) fv_photo small = read_photo(TEST_PHOTO("exif6.jpg"), limits[i]);
        FV_SCOPED(fv_image_free) fv_image want = {0};
        assert_int_equal(small.picture.width, widths[i]);
        assert_int_equal(small.full_width, 240);
        assert_int_equal(small.full_height, 180);
        assert_ok(fv_resize(&whole.picture, small.picture.width, small.picture.height, &want,
                            &test_error));
        assert_near(test_picture_difference(&small.picture, &want), 0, 6);
    }
}

static void a_sliver_shrinks_to_one_row(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image sliver = {0};
    assert_ok(fv_image_create(5000, 1, 3, &sliver, &test_error));
    assert_ok(fv_photo_write("sliver.jpg", &sliver, &test_error));
    FV_SCOPED(fv_photo_free) fv_photo photo = read_photo("sliver.jpg", 500);
    assert_int_equal(photo.picture.width, 500);
    assert_int_equal(photo.picture.height, 1);
}

static void every_format_cut_short_is_refused_by_name(void **state) {
    (void)state;
    const char *paths[] = {TEST_PHOTO("plain.jpg"),   TEST_PHOTO("exif6.jpg"),
                           TEST_PHOTO("upright.png"), TEST_PHOTO("opaque.png"),
                           TEST_PHOTO("card.webp"),   TEST_PHOTO("card.heic"),
                           TEST_PHOTO("card.tif"),    TEST_PHOTO("card.gif")};
    for (size_t i = 0; i < FV_COUNT(paths); i++) {
        fv_photo photo;
        test_copy_cut_short(paths[i], "cut");
        assert_fails(fv_photo_read("cut", 0, &photo, &test_error), FV_ERR_FORMAT, "cut: the ");
        assert_null(photo.picture.pixels);
    }
}

static void what_is_no_ordinary_photo_is_refused(void **state) {
    (void)state;
    fv_photo photo;
    test_write_text("drawing.png",
                    "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>");
    assert_fails(fv_photo_read("drawing.png", 0, &photo, &test_error), FV_ERR_FORMAT, "convert it");
    assert_fails(fv_photo_read(".", 0, &photo, &test_error), FV_ERR_FORMAT, "folder");
    assert_fails(fv_photo_read("absent", 0, &photo, &test_error), FV_ERR_NOT_FOUND, "absent");
    assert_fails(fv_photo_read(TEST_PHOTO("huge.png"), 0, &photo, &test_error), FV_ERR_LIMIT,
                 "50000");
    assert_fails(fv_photo_read(TEST_PHOTO("huge.png"), 99, &photo, &test_error), FV_ERR_LIMIT,
                 "50000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lossless_files_give_the_same_pixels),
        cmocka_unit_test(lossy_files_come_out_upright_and_in_srgb),
        scratch_test(pnm_is_read),
        cmocka_unit_test(plain_files_give_the_pixels_that_libvips_would),
        cmocka_unit_test(hidden_colour_has_no_effect_even_when_shrunk),
        cmocka_unit_test(shrinking_remembers_the_upright_full_size),
        scratch_test(a_sliver_shrinks_to_one_row),
        scratch_test(every_format_cut_short_is_refused_by_name),
        scratch_test(what_is_no_ordinary_photo_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
