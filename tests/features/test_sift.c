#include "base/error.h"
#include "base/maths.h"
#include "base/random.h"
#include "features/nearest.h"
#include "image/colour.h"
#include "support/check.h"

#include <fovea/runtime.h>

#include <string.h>

#define SCOPED_IMAGE FV_SCOPED(fv_image_free) fv_image
#define SCOPED_FEATURES FV_SCOPED(fv_features_free) fv_features

enum { GREY = 128, SIDE = 360 };

static fv_image flat(int width, int height, int shade) {
    fv_image picture;
    assert_ok(fv_image_alloc(width, height, 1, &picture, &test_error));
    memset(picture.pixels, shade, fv_image_area(&picture));
    return picture;
}

/* Adds a Gaussian of the spot's scale, whose height is its strength. */
static void draw_spot(const fv_image *picture, fv_keypoint spot) {
    int reach = (int)(4 * spot.scale), cx = (int)spot.x, cy = (int)spot.y;
    for (int y = FV_MAX(cy - reach, 0); y < FV_MIN(cy + reach + 2, picture->height); y++)
        for (int x = FV_MAX(cx - reach, 0); x < FV_MIN(cx + reach + 2, picture->width); x++) {
            float squared = fv_square((float)x - spot.x) + fv_square((float)y - spot.y);
            uint8_t *pixel = fv_image_row(picture, y) + x;
            int value = *pixel + fv_round(UINT8_MAX * spot.strength *
                                          expf(-0.5f * squared / fv_square(spot.scale)));
            *pixel = (uint8_t)FV_CLAMP(value, 0, UINT8_MAX);
        }
}

/* Turns and zooms about the middle of the picture. */
static fv_keypoint moved(fv_keypoint point, float turn, float zoom) {
    float middle = SIDE / 2.0f, x = (point.x - middle) * zoom, y = (point.y - middle) * zoom;
    return (fv_keypoint){middle + x * cosf(turn) - y * sinf(turn),
                         middle + x * sinf(turn) + y * cosf(turn), point.scale * zoom,
                         point.angle + turn, point.strength};
}

static fv_image mottled(float turn, float zoom) {
    fv_image picture = flat(SIDE, SIDE, GREY);
    fv_random random = fv_random_seeded(1, 0);
    for (int i = 0; i < 2500; i++) {
        fv_keypoint spot = {.x = fv_random_uniform(&random, 0, SIDE)};
        spot.y = fv_random_uniform(&random, 0, SIDE);
        spot.scale = fv_random_uniform(&random, 2, 5);
        spot.strength = fv_random_uniform(&random, -0.3f, 0.3f);
        draw_spot(&picture, moved(spot, turn, zoom));
    }
    return picture;
}

static fv_features features_of(const fv_image *picture, fv_sift_options options) {
    fv_features features;
    assert_ok(fv_sift(picture, &options, &features, &test_error));
    assert_ok(fv_descriptors_check(features.descriptors, features.count, &test_error));
    return features;
}

static bool same_feature(const fv_features *a, size_t i, const fv_features *b, size_t j) {
    fv_keypoint p = a->points[i], q = b->points[j];
    return p.x == q.x && p.y == q.y && p.scale == q.scale && p.angle == q.angle &&
           memcmp(a->descriptors + i * FV_SIFT_DIMENSIONS, b->descriptors + j * FV_SIFT_DIMENSIONS,
                  FV_SIFT_DIMENSIONS) == 0;
}

static void assert_same_features(const fv_features *a, const fv_features *b) {
    assert_int_equal(a->count, b->count);
    for (size_t i = 0; i < a->count; i++) assert_true(same_feature(a, i, b, i));
}

/* The difference of levels s and k s answers most to a spot of sigma s sqrt(k), with (k - 1) /
 * (k + 1) of its height. */
static void check_spot(fv_keypoint spot, bool enlarge) {
    const float k = cbrtf(2);
    SCOPED_IMAGE picture = flat(SIDE, SIDE, GREY);
    draw_spot(&picture, spot);
    fv_sift_options options = fv_sift_defaults();
    options.enlarge = enlarge;
    SCOPED_FEATURES found = features_of(&picture, options);
    assert_in_range(found.count, 1, 4);
    for (size_t i = 0; i < found.count; i++) {
        assert_near(found.points[i].x, spot.x, 0.03 * spot.scale);
        assert_near(found.points[i].y, spot.y, 0.03 * spot.scale);
        assert_near(found.points[i].scale, spot.scale / sqrtf(k), 0.05 * spot.scale);
        assert_near(found.points[i].strength, fabsf(spot.strength) * (k - 1) / (k + 1), 0.003);
    }
}

static void a_spot_is_found_with_its_place_size_and_contrast(void **state) {
    (void)state;
    const fv_keypoint spots[] = {{100.3f, 50.8f, 3, 0, 0.4f},
                                 {179.6f, 119.7f, 3.5f, 0, -0.4f},
                                 {180, 180, 7, 0, 0.3f},
                                 {200.5f, 170.5f, 23, 0, -0.45f}};
    for (size_t i = 0; i < FV_COUNT(spots); i++) {
        check_spot(spots[i], true);
        check_spot(spots[i], false);
    }
    check_spot((fv_keypoint){179.7f, 239.8f, 1.7f, 0, 0.4f}, true);
}

static void the_angle_points_toward_the_brighter_side(void **state) {
    (void)state;
    for (int step = 0; step < 7; step++) {
        float angle = 0.9f * (float)step;
        SCOPED_IMAGE picture = flat(120, 120, GREY);
        draw_spot(&picture, (fv_keypoint){60, 60, 3, 0, -0.3f});
        draw_spot(&picture,
                  (fv_keypoint){60 + 20 * cosf(angle), 60 + 20 * sinf(angle), 20, 0, 0.4f});
        fv_sift_options options = fv_sift_defaults();
        SCOPED_FEATURES found = features_of(&picture, options);
        assert_true(found.count > 0);
        assert_near(found.points[0].x, 60, 1);
        assert_near(fv_wrap_angle(found.points[0].angle - angle), 0, 0.15);
    }
}

static void features_follow_a_turn_and_a_zoom(void **state) {
    (void)state;
    const float moves[][2] = {{0.4f, 1}, {FV_PI / 2, 1}, {0, 0.6f}, {4, 1.5f}};
    SCOPED_IMAGE picture = mottled(0, 1);
    SCOPED_FEATURES before = features_of(&picture, fv_sift_defaults());
    for (size_t move = 0; move < FV_COUNT(moves); move++) {
        float turn = moves[move][0], zoom = moves[move][1];
        SCOPED_IMAGE other = mottled(turn, zoom);
        SCOPED_FEATURES after = features_of(&other, fv_sift_defaults());
        FV_SCOPED(fv_matches_free) fv_matches matches = {0};
        assert_ok(fv_match_features(&before, &after, 0.8f, &matches, &test_error));
        size_t right = 0;
        for (size_t i = 0; i < matches.count; i++) {
            fv_keypoint want = moved(before.points[matches.items[i].first], turn, zoom);
            fv_keypoint got = after.points[matches.items[i].second];
            assert_true(got.angle >= 0 && got.angle < 2 * FV_PI);
            right += hypotf(got.x - want.x, got.y - want.y) < 1 &&
                     fabsf(got.scale / want.scale - 1) < 0.1f &&
                     fabsf(fv_wrap_angle(got.angle - want.angle)) < 0.15f;
        }
        float still_in_view = FV_MIN(1, 1 / fv_square(zoom));
        assert_true((float)right > 0.6f * still_in_view * (float)before.count);
        assert_true((float)right > 0.85f * (float)matches.count);
    }
}

/* Cropping moves the cuts between tiles. It is by whole pixels of every octave that is compared. */
static void tiles_leave_no_seams(void **state) {
    (void)state;
    enum { CROP = 48, EDGE = 40 };
    SCOPED_IMAGE picture = mottled(0, 0.5f);
    fv_image cropped = fv_image_window(&picture, (fv_box){CROP, CROP, SIDE, SIDE});
    SCOPED_FEATURES whole = features_of(&picture, fv_sift_defaults());
    SCOPED_FEATURES part = features_of(&cropped, fv_sift_defaults());
    size_t compared = 0, lost = 0;
    for (const fv_keypoint *p = whole.points; p < whole.points + whole.count; p++) {
        if (FV_MIN(p->x, p->y) < CROP + EDGE || p->scale > 4) continue;
        int twins = 0;
        for (const fv_keypoint *q = part.points; q < part.points + part.count; q++)
            twins += hypotf(q->x + CROP - p->x, q->y + CROP - p->y) < 0.02f &&
                     fabsf(fv_wrap_angle(q->angle - p->angle)) < 0.05f;
        compared++;
        lost += twins != 1;
    }
    assert_true(compared > 500);
    assert_in_range(lost, 0, 2);
}

static void threads_and_channels_change_nothing(void **state) {
    (void)state;
    SCOPED_IMAGE picture = mottled(0, 1);
    fv_set_threads(1);
    SCOPED_FEATURES alone = features_of(&picture, fv_sift_defaults());
    fv_set_threads(5);
    SCOPED_FEATURES together = features_of(&picture, fv_sift_defaults());
    assert_same_features(&alone, &together);

    SCOPED_IMAGE rgb = {0};
    assert_ok(fv_to_rgb(&picture, &rgb, &test_error));
    SCOPED_FEATURES in_colour = features_of(&rgb, fv_sift_defaults());
    assert_near((double)in_colour.count, (double)alone.count, 3);
}

static void a_limit_keeps_the_strongest(void **state) {
    (void)state;
    SCOPED_IMAGE picture = mottled(0, 1);
    fv_sift_options options = fv_sift_defaults();
    SCOPED_FEATURES all = features_of(&picture, options);
    options.max_features = 100;
    SCOPED_FEATURES few = features_of(&picture, options);
    assert_int_equal(few.count, 100);
    size_t kept = 0;
    float weakest_kept = 1, strongest_dropped = 0;
    for (size_t i = 0; i < all.count; i++)
        if (kept < few.count && same_feature(&all, i, &few, kept))
            weakest_kept = fminf(weakest_kept, few.points[kept++].strength);
        else
            strongest_dropped = fmaxf(strongest_dropped, all.points[i].strength);
    assert_int_equal(kept, few.count);
    assert_true(weakest_kept >= strongest_dropped);
}

static void a_mask_keeps_just_the_points_inside_it(void **state) {
    (void)state;
    enum { INSIDE = 150 };
    SCOPED_IMAGE picture = mottled(0, 1);
    SCOPED_IMAGE mask = flat(SIDE, SIDE, 0);
    for (int y = 0; y < SIDE; y++) memset(fv_image_row(&mask, y), UINT8_MAX, INSIDE);
    fv_sift_options options = fv_sift_defaults();
    SCOPED_FEATURES all = features_of(&picture, options);
    options.mask = &mask;
    SCOPED_FEATURES inside = features_of(&picture, options);
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++)
        if (all.points[i].x < INSIDE - 0.5f)
            assert_true(kept < inside.count && same_feature(&all, i, &inside, kept++));
    assert_int_equal(kept, inside.count);
    assert_true(kept > 100);
}

static void flat_tiny_and_thin_pictures_are_answered(void **state) {
    (void)state;
    const int sizes[][2] = {{1, 1},   {2, 3},    {6, 6},    {7, 9},  {1, 900},
                            {900, 1}, {1283, 7}, {13, 641}, {97, 61}};
    fv_random random = fv_random_seeded(2, 0);
    for (size_t i = 0; i < FV_COUNT(sizes); i++) {
        SCOPED_IMAGE picture = flat(sizes[i][0], sizes[i][1], UINT8_MAX);
        SCOPED_FEATURES none = features_of(&picture, fv_sift_defaults());
        assert_int_equal(none.count, 0);

        for (size_t p = 0; p < fv_image_area(&picture); p++)
            picture.pixels[p] = (uint8_t)fv_random_bits(&random);
        SCOPED_FEATURES some = features_of(&picture, fv_sift_defaults());
        assert_true(some.count > 0 || fv_image_area(&picture) < 1000);
        for (size_t p = 0; p < some.count; p++) {
            assert_in_range(fv_round(some.points[p].x), 0, picture.width - 1);
            assert_in_range(fv_round(some.points[p].y), 0, picture.height - 1);
        }
    }
}

static void a_large_picture_is_not_enlarged(void **state) {
    (void)state;
    enum { WIDTH = 2048 };
    SCOPED_IMAGE picture = flat(WIDTH, FV_SIFT_ENLARGE_LIMIT / WIDTH + 1, GREY);
    draw_spot(&picture, (fv_keypoint){300, 300, 1.3f, 0, 0.4f});
    draw_spot(&picture, (fv_keypoint){2000, 1900, 6, 0, 0.4f});
    SCOPED_FEATURES found = features_of(&picture, fv_sift_defaults());
    assert_true(found.count > 0);
    for (size_t i = 0; i < found.count; i++) assert_near(found.points[i].x, 2000, 0.2);
}

static void senseless_arguments_are_refused(void **state) {
    (void)state;
    SCOPED_IMAGE picture = flat(20, 20, GREY);
    SCOPED_IMAGE mask = flat(20, 19, 0);
    fv_features features;
    assert_fails(fv_sift(&picture, &(fv_sift_options){.mask = &mask}, &features, &test_error),
                 FV_ERR_ARGUMENT, "mask is 20 x 19");
    assert_fails(fv_sift(&picture, &(fv_sift_options){.min_contrast = NAN}, &features, &test_error),
                 FV_ERR_ARGUMENT, "min_contrast");
    assert_fails(fv_sift(&(fv_image){0}, &(fv_sift_options){0}, &features, &test_error),
                 FV_ERR_ARGUMENT, "no pixels");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spot_is_found_with_its_place_size_and_contrast),
        cmocka_unit_test(the_angle_points_toward_the_brighter_side),
        cmocka_unit_test(features_follow_a_turn_and_a_zoom),
        cmocka_unit_test(tiles_leave_no_seams),
        cmocka_unit_test(threads_and_channels_change_nothing),
        cmocka_unit_test(a_limit_keeps_the_strongest),
        cmocka_unit_test(a_mask_keeps_just_the_points_inside_it),
        cmocka_unit_test(flat_tiny_and_thin_pictures_are_answered),
        cmocka_unit_test(a_large_picture_is_not_enlarged),
        cmocka_unit_test(senseless_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
