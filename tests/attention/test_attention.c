#include "attention/blobs.h"
#include "base/box.h"
#include "base/error.h"
#include "base/maths.h"
#include "image/colour.h"
#include "support/check.h"
#include "support/noise.h"

#include <string.h>

enum { WIDTH = 480, HEIGHT = 360, GRAIN = 11 };

static const uint8_t RED[] = {200, 30, 30}, BLUE[] = {20, 30, 200}, STEEL[] = {90, 90, 100};

static fv_image wall(int level, uint64_t seed) {
    return test_noise(WIDTH, HEIGHT, 3, level - GRAIN / 2, GRAIN, seed);
}

/* A line with round ends, so a disc if they coincide. Returns its box. */
static fv_box paint(fv_image *image, fv_box line, float radius, const uint8_t *colour) {
    float squared_length = fmaxf(line.w * line.w + line.h * line.h, 1);
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++) {
            float dx = (float)x + 0.5f - line.x, dy = (float)y + 0.5f - line.y;
            float along = FV_CLAMP((dx * line.w + dy * line.h) / squared_length, 0, 1);
            if (fv_square(dx - along * line.w) + fv_square(dy - along * line.h) <= radius * radius)
                memcpy(fv_image_row(image, y) + x * image->channels, colour,
                       (size_t)image->channels);
        }
    return fv_box_pad(line, radius);
}

static fv_box ball(fv_image *image, float x, float y, float radius, const uint8_t *colour) {
    return paint(image, (fv_box){x, y, 0, 0}, radius, colour);
}

static fv_regions attend(const fv_image *picture, fv_method method) {
    fv_attention_options options = fv_attention_defaults();
    options.method = method;
    fv_regions regions;
    assert_ok(fv_attend(picture, &options, &regions, &test_error));
    for (size_t i = 0; i < regions.count; i++) {
        fv_region region = regions.items[i];
        assert_true(region.score > 0 && region.score <= (i ? regions.items[i - 1].score : 1));
        assert_near(
            fv_box_overlap(region.box, fv_box_clip(region.box, picture->width, picture->height)), 1,
            1e-3);
    }
    return regions;
}

static fv_region best(const fv_image *picture, fv_method method) {
    FV_SCOPED(fv_regions_free) fv_regions regions = attend(picture, method);
    assert_true(regions.count > 0);
    return regions.items[0];
}

static void a_plain_ball_is_one_tight_region(void **state) {
    (void)state;
    const float radii[] = {12, 40, 150};
    for (size_t i = 0; i < FV_COUNT(radii); i++) {
        FV_SCOPED(fv_image_free) fv_image picture = wall(180, i);
        fv_box box = ball(&picture, 260, 175, radii[i], RED);
        FV_SCOPED(fv_regions_free) fv_regions regions = attend(&picture, FV_METHOD_DEFAULT);
        assert_true(regions.count > 0 && fv_box_overlap(regions.items[0].box, box) > 0.6);
        assert_true(regions.count == 1 || regions.items[1].score < regions.items[0].score / 3);
    }
}

static void a_thin_tool_on_white_is_spanned(void **state) {
    (void)state;
    const fv_box tools[] = {{80, 70, 320, 210}, {50, 180, 380, 0}, {240, 40, 10, 280}};
    for (size_t i = 0; i < FV_COUNT(tools); i++) {
        FV_SCOPED(fv_image_free) fv_image picture = wall(250, i);
        fv_box want = paint(&picture, tools[i], 2, STEEL),
               got = best(&picture, FV_METHOD_DEFAULT).box;
        assert_near(got.x, want.x, 8);
        assert_near(got.y, want.y, 8);
        assert_near(got.w, want.w, 14);
        assert_near(got.h, want.h, 14);
    }
}

static void twins_get_a_region_each(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image picture = wall(150, 1);
    fv_box twins[] = {ball(&picture, 120, 120, 15, BLUE), ball(&picture, 360, 240, 15, BLUE)};
    FV_SCOPED(fv_regions_free) fv_regions regions = attend(&picture, FV_METHOD_DEFAULT);
    assert_true(regions.count >= 2);
    size_t left = regions.items[1].box.x < regions.items[0].box.x;
    assert_true(fv_box_overlap(regions.items[left].box, twins[0]) > 0.6);
    assert_true(fv_box_overlap(regions.items[1 - left].box, twins[1]) > 0.6);
}

static void the_papers_method_centres_on_a_small_object(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image picture = wall(150, 1);
    ball(&picture, 300, 130, 10, RED);
    fv_box box = best(&picture, FV_METHOD_PAPER).box;
    assert_near(box.x + box.w / 2, 300, 5);
    assert_near(box.y + box.h / 2, 130, 5);
    assert_in_range((int)box.w, 20, 100);
}

static void a_plain_wall_has_no_regions(void **state) {
    (void)state;
    const int grains[] = {1, GRAIN, 80};
    for (size_t i = 0; i < FV_COUNT(grains); i++)
        for (fv_method method = 0; method <= FV_METHOD_PAPER; method++) {
            FV_SCOPED(fv_image_free)
            fv_image picture = test_noise(WIDTH, HEIGHT, 3, 100, grains[i], i);
            FV_SCOPED(fv_regions_free) fv_regions regions = attend(&picture, method);
            assert_int_equal(regions.count, 0);
        }
}

static void a_faint_object_scores_less(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image bold = wall(150, 1), faint = wall(150, 1);
    ball(&bold, 200, 200, 25, RED);
    ball(&faint, 200, 200, 25, (const uint8_t[]){165, 140, 140});
    for (fv_method method = 0; method <= FV_METHOD_PAPER; method++)
        assert_true(best(&faint, method).score < best(&bold, method).score);
}

static void grey_is_the_same_in_one_channel_or_three(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image grey = test_noise(WIDTH, HEIGHT, 1, 180, GRAIN, 1), rgb = {0};
    fv_box box = ball(&grey, 200, 200, 25, STEEL);
    assert_ok(fv_to_rgb(&grey, &rgb, &test_error));
    assert_true(fv_box_overlap(best(&grey, FV_METHOD_DEFAULT).box, box) > 0.7);
    for (fv_method method = 0; method <= FV_METHOD_PAPER; method++) {
        fv_region one = best(&grey, method), three = best(&rgb, method);
        assert_near(one.score, three.score, 0.01);
        assert_true(fv_box_overlap(one.box, three.box) > 0.95);
    }
}

static void tiny_and_thin_pictures_work(void **state) {
    (void)state;
    const int sizes[][2] = {{1, 1}, {2, 2}, {3, 5}, {1, 5000}, {5000, 1}, {2, 300}, {7, 7}};
    for (size_t i = 0; i < FV_COUNT(sizes); i++)
        for (fv_method method = 0; method <= FV_METHOD_PAPER; method++) {
            FV_SCOPED(fv_image_free)
            fv_image flat = test_noise(sizes[i][0], sizes[i][1], 3, 90, 1, i),
                     busy = test_noise(sizes[i][0], sizes[i][1], 3, 0, 256, i);
            FV_SCOPED(fv_regions_free)
            fv_regions none = attend(&flat, method), any = attend(&busy, method);
            assert_int_equal(none.count, 0);
            assert_true(any.count <= fv_image_area(&busy) - 1);
        }
    FV_SCOPED(fv_image_free)
    fv_image icon = test_noise(16, 16, 3, 200, 1, 0), strip = test_noise(2000, 6, 3, 200, 1, 0);
    fv_box dot = ball(&icon, 8, 8, 3, RED),
           band = fv_box_clip(ball(&strip, 700, 3, 60, RED), 2000, 6);
    assert_true(fv_box_overlap(best(&icon, FV_METHOD_DEFAULT).box, dot) > 0.5);
    assert_true(fv_box_overlap(best(&strip, FV_METHOD_DEFAULT).box, band) > 0.7);
}

static void pooled_frames_favour_what_stays(void **state) {
    (void)state;
    for (fv_method method = 0; method <= FV_METHOD_PAPER; method++) {
        fv_attention_options options = {.method = method};
        FV_SCOPED(fv_blobs_free) fv_blobs blobs = {0};
        for (uint64_t frame = 0; frame < 5; frame++) {
            FV_SCOPED(fv_image_free) fv_image picture = wall(150, frame);
            ball(&picture, 120 + (float)frame, 120, 12, BLUE);
            if (frame == 2) ball(&picture, 360, 240, 14, RED);
            assert_ok(fv_blobs_add(&picture, &options, &blobs, &test_error));
        }
        FV_SCOPED(fv_regions_free) fv_regions regions = {0};
        assert_ok(fv_blobs_cluster(&blobs, &options, &regions, &test_error));
        assert_true(regions.count > 0);
        assert_near(regions.items[0].box.x + regions.items[0].box.w / 2, 122, 5);
    }
}

static fv_image clutter(void) {
    fv_image picture = wall(120, 1);
    fv_random random = fv_random_seeded(2, 0);
    for (int i = 0; i < 25; i++) {
        float x = fv_random_uniform(&random, 0, WIDTH), y = fv_random_uniform(&random, 0, HEIGHT);
        uint64_t colour = fv_random_bits(&random);
        ball(&picture, x, y, fv_random_uniform(&random, 8, 40), (const uint8_t *)&colour);
    }
    return picture;
}

static void threads_change_nothing(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image picture = clutter();
    for (fv_method method = 0; method <= FV_METHOD_PAPER; method++) {
        fv_set_threads(1);
        FV_SCOPED(fv_regions_free) fv_regions one = attend(&picture, method);
        fv_set_threads(5);
        FV_SCOPED(fv_regions_free) fv_regions many = attend(&picture, method);
        assert_true(one.count > 0);
        assert_int_equal(one.count, many.count);
        assert_memory_equal(one.items, many.items, one.count * sizeof *one.items);
    }
}

static void options_limit_the_list(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image picture = clutter();
    FV_SCOPED(fv_regions_free) fv_regions usual = {0}, few = {0}, strong = {0};
    assert_ok(fv_attend(&picture, NULL, &usual, &test_error));
    assert_true(usual.count > 10);
    assert_ok(fv_attend(&picture, &(fv_attention_options){.max_regions = 3}, &few, &test_error));
    assert_int_equal(few.count, 3);
    assert_memory_equal(few.items, usual.items, 3 * sizeof *few.items);
    assert_ok(fv_attend(&picture, &(fv_attention_options){.min_score = usual.items[6].score},
                        &strong, &test_error));
    assert_int_equal(strong.count, 7);
}

static void more_detail_outlines_a_speck(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image picture = wall(180, 1);
    fv_box speck = ball(&picture, 200, 100, 4, RED);
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    assert_ok(fv_attend(&picture, &(fv_attention_options){.detail = WIDTH}, &regions, &test_error));
    assert_true(regions.count > 0 && fv_box_overlap(regions.items[0].box, speck) > 0.6);
}

static void bad_input_is_refused(void **state) {
    (void)state;
    fv_image dot = {(uint8_t[]){0}, 1, 1, 1, 1};
    fv_regions regions;
    assert_fails(fv_attend(&(fv_image){0}, NULL, &regions, &test_error), FV_ERR_ARGUMENT,
                 "no pixels");
    const fv_attention_options bad[] = {
        {.detail = 5}, {.detail = 641}, {.min_score = NAN}, {.method = 9}};
    const char *words[] = {"detail is 5", "16 to 640", "min_score", "method 9"};
    for (size_t i = 0; i < FV_COUNT(bad); i++)
        assert_fails(fv_attend(&dot, &bad[i], &regions, &test_error), FV_ERR_ARGUMENT, words[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_ball_is_one_tight_region),
        cmocka_unit_test(a_thin_tool_on_white_is_spanned),
        cmocka_unit_test(twins_get_a_region_each),
        cmocka_unit_test(the_papers_method_centres_on_a_small_object),
        cmocka_unit_test(a_plain_wall_has_no_regions),
        cmocka_unit_test(a_faint_object_scores_less),
        cmocka_unit_test(grey_is_the_same_in_one_channel_or_three),
        cmocka_unit_test(tiny_and_thin_pictures_work),
        cmocka_unit_test(pooled_frames_favour_what_stays),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(options_limit_the_list),
        cmocka_unit_test(more_detail_outlines_a_speck),
        cmocka_unit_test(bad_input_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
