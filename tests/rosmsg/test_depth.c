#include "base/maths.h"
#include "robot/space.h"
#include "rosmsg/depth.h"
#include "rosmsg/picture.h"
#include "support/check.h"

#include <string.h>

#define PLANE FV_SCOPED(fv_plane_free) fv_plane

static void assert_depths(fv_msg_kind kind, const void *message, const float want[4]) {
    PLANE depth = {0};
    assert_ok(fv_depth_from_msg(kind, message, &depth, &test_error));
    assert_int_equal(depth.width * 10 + depth.height, 22);
    for (int i = 0; i < 4; i++) assert_near(depth.values[i], want[i], 1e-6);
}

static const float METRES[] = {0, 1.5f, 0.3f, 4};

static void raw_depth_comes_in_metres(void **state) {
    (void)state;
    static const uint8_t padded[] = {0, 0, 0x05, 0xdc, 9, 0x01, 0x2c, 0x0f, 0xa0, 9};
    assert_depths(FV_MSG(image), &(fv_msg_image){.height = 2, 2, "16UC1", true, 5, {padded, 10}},
                  METRES);
    static const float floats[] = {NAN, 1.5f, -INFINITY, INFINITY};
    fv_msg_image message = {.height = 2, 2, "32FC1", false, 8, {(const uint8_t *)floats, 16}};
    assert_depths(FV_MSG(image), &message, (float[]){0, 1.5f, 0, 0});
    message.encoding = "rgb8";
    assert_fails(fv_depth_from_msg(FV_MSG(image), &message, &(fv_plane){0}, &test_error),
                 FV_ERR_UNSUPPORTED, "rgb8");
}

/* Each holds 0, 1500, 300 and 4000. The PNG is OpenCV's. */
static const uint8_t PNG[] = {137, 80,  78,  71,  13,  10,  26,  10, 0,  0,  0,  13,  73, 72,  68,
                              82,  0,   0,   0,   2,   0,   0,   0,  2,  16, 0,  0,   0,  0,   7,
                              77,  142, 187, 0,   0,   0,   18,  73, 68, 65, 84, 8,   29, 99,  100,
                              96,  96,  189, 195, 200, 168, 195, 87, 2,  0,  6,  124, 1,  147, 52,
                              226, 119, 183, 0,   0,   0,   0,   73, 69, 78, 68, 174, 66, 96,  130};
/* 1 zero and 3 readings, whose steps are coded as the octal 5670, 4537 and 16350. */
static const uint32_t RVL[] = {2, 2, 0x138fe5fb, 0xd48dbe10};

static void compressed_depth_is_read_in_each_form(void **state) {
    (void)state;
    struct {
        uint32_t format;
        float a, b;
        uint8_t body[sizeof PNG];
    } packed = {0, 6000, 100, {0}};
    const float inverse[] = {0, 6000.0f / 1400, 6000.0f / 200, 6000.0f / 3900};
    memcpy(packed.body, PNG, sizeof PNG);
    fv_msg_compressed_image message = {.format = "16UC1; compressedDepth",
                                       {(const uint8_t *)&packed, 12 + sizeof PNG}};
    assert_depths(FV_MSG(compressed_image), &message, METRES);
    message.format = "32FC1; compressedDepth png";
    assert_depths(FV_MSG(compressed_image), &message, inverse);
    assert_depths(FV_MSG(compressed_image),
                  &(fv_msg_compressed_image){.format = "png", {PNG, sizeof PNG}}, METRES);

    memcpy(packed.body, RVL, sizeof RVL);
    message.format = "16UC1; compressedDepth rvl";
    message.data.count = 12 + sizeof RVL;
    assert_depths(FV_MSG(compressed_image), &message, METRES);
    while (message.data.count--)
        assert_int_equal(
            fv_depth_from_msg(FV_MSG(compressed_image), &message, &(fv_plane){0}, NULL),
            FV_ERR_FORMAT);
}

static fv_msg_camera_info calibration(const char *model, const double *d, size_t count) {
    return (fv_msg_camera_info){.height = 480,
                                640,
                                model,
                                {d, count},
                                {400, 0, 318, 0, 410, 242, 0, 0, 1},
                                .p = {300, 0, 310, 0, 0, 300, 230, 0, 0, 0, 1, 0}};
}

static const double BARREL[] = {-0.3, 0.1, 0.002, -0.001, -0.01};

/* The pixels are those of OpenCV's projectPoints, which counts from a pixel's centre. */
static void each_model_agrees_with_opencv(void **state) {
    (void)state;
    static const double rational[] = {0.5, -0.1, 0.002, -0.001, 0.01, 0.8, 0.02, 0.01};
    static const double fisheye[] = {-0.02, 0.04, -0.03, 0.005};
    const fv_msg_camera_info infos[] = {calibration("plumb_bob", BARREL, 5),
                                        calibration("rational_polynomial", rational, 8),
                                        calibration("equidistant", fisheye, 4)};
    static const float pixels[][2] = {
        {548.790f, 73.419f}, {546.622f, 75.006f}, {548.437f, 73.287f}};
    for (size_t i = 0; i < FV_COUNT(infos); i++) {
        fv_lens lens;
        float x, y;
        assert_ok(fv_lens_from_msg(&infos[i], 640, 480, false, &lens, &test_error));
        assert_true(fv_lens_project(&lens, (fv_point3){1.4f, -1, 2}, &x, &y));
        assert_near(hypotf(x - 0.5f - pixels[i][0], y - 0.5f - pixels[i][1]), 0, 0.002);
        fv_point3 ray = fv_lens_ray(&lens, x, y);
        assert_near(hypotf(ray.x - 0.7f, ray.y + 0.5f), 0, 1e-5);
    }
}

static void a_lens_fits_a_cropped_binned_or_rectified_picture(void **state) {
    (void)state;
    fv_msg_camera_info info = calibration("plumb_bob", BARREL, 5);
    fv_lens lens;
    assert_ok(fv_lens_from_msg(&info, 640, 480, true, &lens, &test_error));
    assert_true(fv_lens_equal(&lens, &(fv_lens){640, 480, 300, 300, 310.5f, 230.5f, .d = {0}}));
    info.roi = (fv_msg_region_of_interest){100, 40, 200, 400, false};
    assert_ok(fv_lens_from_msg(&info, 200, 100, false, &lens, &test_error));
    assert_near(lens.focal_x, 200, 0);
    assert_near(lens.centre_y, 101.25, 0);
    assert_fails(fv_lens_from_msg(&(fv_msg_camera_info){.distortion_model = ""}, 9, 9, false, &lens,
                                  &test_error),
                 FV_ERR_FORMAT, "no calibration");
}

static double pattern(fv_point3 ray) {
    return 128 + 100 * sinf(9 * ray.x) * cosf(7 * ray.y);
}

static void undistorting_gives_the_pinhole_picture(void **state) {
    (void)state;
    fv_msg_camera_info info = calibration("plumb_bob", BARREL, 5);
    fv_lens lens;
    assert_ok(fv_lens_from_msg(&info, 330, 248, false, &lens, &test_error));
    FV_SCOPED(fv_image_free) fv_image bent = {0}, straight = {0};
    assert_ok(fv_image_create(lens.width, lens.height, 1, &bent, &test_error));
    for (int y = 0; y < bent.height; y++)
        for (int x = 0; x < bent.width; x++)
            fv_image_row(&bent, y)[x] =
                (uint8_t)lround(pattern(fv_lens_ray(&lens, (float)x + 0.5f, (float)y + 0.5f)));
    assert_ok(fv_lens_undistort(&lens, &bent, &straight, &test_error));
    fv_lens ideal = fv_lens_pinhole(&lens);
    for (int y = 0; y < bent.height; y++)
        for (int x = 0; x < bent.width; x++)
            assert_near(fv_image_row(&straight, y)[x],
                        pattern(fv_lens_ray(&ideal, (float)x + 0.5f, (float)y + 0.5f)), 2);

    fv_box box = fv_lens_distort_box(&lens, (fv_box){240, 20, 60, 40});
    assert_true(box.x < 238 && box.w < 55);
    assert_near(fv_lens_ray(&lens, box.x, box.y + box.h / 2).x, fv_lens_ray(&ideal, 240, 40).x,
                0.002);
}

/* A wall at 3 m, and before it at 1 m a board that is 0.2 m square round (0.1, 0). */
static fv_plane board_seen_by(const fv_lens *lens, float camera_x) {
    fv_plane depth;
    assert_ok(fv_plane_alloc(lens->width, lens->height, &depth, &test_error));
    for (int y = 0; y < depth.height; y++)
        for (int x = 0; x < depth.width; x++) {
            fv_point3 ray = fv_lens_ray(lens, (float)x + 0.5f, (float)y + 0.5f);
            bool hit = fabsf(ray.x + camera_x - 0.1f) < 0.1f && fabsf(ray.y) < 0.1f;
            fv_plane_row(&depth, y)[x] = hit ? 1 : 3;
        }
    return depth;
}

static void depth_from_another_camera_lands_on_the_object(void **state) {
    (void)state;
    const fv_lens colour = {320, 240, 300, 300, 160, 120, .d = {-0.1f}};
    const fv_lens coarse = {160, 120, 100, 100, 80, 60, .d = {0}};
    PLANE raw = board_seen_by(&coarse, 0.15f), truth = board_seen_by(&colour, 0), depth = {0};
    fv_pose3 beside = FV_POSE3_IDENTITY;
    beside.origin.x = 0.15f;
    assert_ok(fv_depth_register(&raw, &coarse, beside, &colour, &depth, &test_error));
    size_t wrong = 0, missing = 0;
    for (size_t i = 0; i < fv_plane_area(&depth); i++) {
        missing += depth.values[i] == 0;
        wrong += depth.values[i] != 0 && depth.values[i] != truth.values[i];
    }
    assert_in_range(wrong, 0, 150);
    assert_in_range(missing, 1200, 2400); /* The wall that the board hides from the depth camera. */

    uint8_t all = UINT8_MAX;
    const fv_image mask = {&all, 1, 1, 1, 1};
    fv_place place;
    assert_ok(
        fv_depth_locate(&depth, &colour, (fv_box){160, 90, 60, 60}, &mask, &place, &test_error));
    assert_near(fv_length3(fv_subtract3(place.centre, (fv_point3){0.1f, 0, 1})), 0, 0.002);
    assert_near(place.size.x, 0.2, 0.003);
    memset(depth.values, 0, fv_plane_area(&depth) * sizeof *depth.values);
    assert_fails(
        fv_depth_locate(&depth, &colour, (fv_box){160, 90, 60, 60}, &mask, &place, &test_error),
        FV_ERR_NOT_FOUND, "no reading");
}

static void only_what_is_under_the_mask_counts(void **state) {
    (void)state;
    const fv_lens lens = {320, 240, 300, 300, 160, 120, .d = {0}};
    PLANE depth = board_seen_by(&lens, 0);
    uint8_t first_third[] = {UINT8_MAX, 0, 0};
    fv_place place;
    assert_ok(fv_depth_locate(&depth, &lens, (fv_box){160, 90, 180, 60},
                              &(fv_image){first_third, 3, 1, 1, 3}, &place, &test_error));
    assert_near(place.centre.z, 1, 0);
}

/* Under a mask that is all of the box: a frame of 12 pixels' width, or what covers the left 40%. */
static float range_with(bool frame, float near, float far) {
    enum { SIDE = 120, BAR = 12 };
    const fv_lens lens = {SIDE, SIDE, 400, 400, 60, 60, .d = {0}};
    float values[SIDE * SIDE];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            values[y * SIDE + x] =
                (frame ? x < BAR || x >= SIDE - BAR || y < BAR : x < 48) ? near : far;
    uint8_t all = UINT8_MAX;
    fv_place place;
    assert_ok(fv_depth_locate(&(fv_plane){values, SIDE, SIDE}, &lens, (fv_box){0, 0, SIDE, SIDE},
                              &(fv_image){&all, 1, 1, 1, 1}, &place, &test_error));
    return place.centre.z;
}

static void the_range_is_to_a_hollow_frame_and_past_what_stands_in_front(void **state) {
    (void)state;
    assert_near(range_with(true, 2, 5), 2, 0);
    assert_near(range_with(true, 2, 2.4f), 2, 0);
    assert_near(range_with(false, 1, 3), 3, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(raw_depth_comes_in_metres),
        cmocka_unit_test(compressed_depth_is_read_in_each_form),
        cmocka_unit_test(each_model_agrees_with_opencv),
        cmocka_unit_test(a_lens_fits_a_cropped_binned_or_rectified_picture),
        cmocka_unit_test(undistorting_gives_the_pinhole_picture),
        cmocka_unit_test(depth_from_another_camera_lands_on_the_object),
        cmocka_unit_test(only_what_is_under_the_mask_counts),
        cmocka_unit_test(the_range_is_to_a_hollow_frame_and_past_what_stands_in_front),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
