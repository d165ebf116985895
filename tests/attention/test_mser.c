/* MSER against its definition in mser.h, worked out by labelling the image at every threshold. */
#include "attention/mser.h"
#include "base/box.h"
#include "base/error.h"
#include "base/maths.h"
#include "image/resize.h"
#include "support/check.h"
#include "support/noise.h"

#include <string.h>

enum { LEVELS = 256, MAX_PIXELS = 600 };

static struct {
    int width, pixels, delta;
    int level[MAX_PIXELS], column[MAX_PIXELS];
    int first[LEVELS][MAX_PIXELS]; /* Of the part that holds a pixel at a threshold, or -1. */
    int area[LEVELS][MAX_PIXELS];  /* By first pixel. */
} all;

static void label_threshold(int t) {
    int *first = all.first[t], waiting[4 * MAX_PIXELS + 1];
    memset(all.first[t], -1, sizeof all.first[t]);
    memset(all.area[t], 0, sizeof all.area[t]);
    for (int seed = 0; seed < all.pixels; seed++) {
        waiting[0] = seed;
        for (int count = 1; count > 0;) {
            int p = waiting[--count];
            if (p < 0 || p >= all.pixels || all.level[p] < t || first[p] >= 0) continue;
            first[p] = seed;
            all.area[t][seed]++;
            waiting[count++] = p - all.width;
            waiting[count++] = p + all.width;
            if (all.column[p] > 0) waiting[count++] = p - 1;
            if (all.column[p] + 1 < all.width) waiting[count++] = p + 1;
        }
    }
}

/* The area of the part that holds pixel p, which may be -1 for none. */
static int area_at(int t, int p) {
    return p < 0 ? 0 : all.area[FV_MAX(t, 0)][all.first[FV_MAX(t, 0)][p]];
}

/* A pixel of the single largest piece, at t + 1, of p's part at t; or -1. */
static int largest_piece(int t, int p) {
    int best = -1, most = 0;
    for (int q = 0; q < all.pixels && p >= 0 && t + 1 < LEVELS; q++) {
        int area = all.area[t + 1][q];
        if (area == 0 || area < most || all.first[t][q] != all.first[t][p]) continue;
        best = area > most ? q : -1;
        most = area;
    }
    return best;
}

static int highest_same(int t, int p) {
    while (t + 1 < LEVELS && all.level[p] > t && area_at(t + 1, p) == area_at(t, p)) t++;
    return t;
}

static int lowest_same(int t, int p) {
    while (t > 0 && area_at(t - 1, p) == area_at(t, p)) t--;
    return t;
}

static float plain_variation(int t, int p) {
    int least = MAX_PIXELS, highest = highest_same(t, p);
    int lowest = area_at(t, p) == all.pixels ? highest : lowest_same(t, p);
    for (int u = lowest; u <= highest; u++) {
        int inner = p;
        for (int step = 0; step < all.delta; step++) inner = largest_piece(u + step, inner);
        int change = area_at(u - all.delta, p) - area_at(u + all.delta, inner);
        least = FV_MIN(least, change);
    }
    return (float)least / (float)area_at(t, p);
}

/* `t` is the highest threshold at which the region is the same. */
static bool is_mser(int t, int p, const fv_mser_options *options) {
    int area = area_at(t, p);
    if (area < options->min_area || area > options->max_area || area == all.pixels) return false;
    float own = plain_variation(t, p);
    int next = largest_piece(t, p), before = lowest_same(t, p) - 1;
    if (own > options->max_variation) return false;
    if (next >= 0 && plain_variation(t + 1, next) < own) return false;
    return largest_piece(before, p) != p || plain_variation(before, p) >= own;
}

/* The region of this area among those that hold pixel p. */
static const fv_mser *region_at(const fv_msers *msers, int p, int area) {
    for (int i = msers->labels[p]; i >= 0; i = msers->items[i].parent)
        if (msers->items[i].area == area) return &msers->items[i];
    return NULL;
}

static void check_region(const fv_msers *msers, int t, int p, bool dark) {
    const fv_mser *found = region_at(msers, p, area_at(t, p));
    assert_non_null(found);
    fv_mser want = {.level = dark ? LEVELS - 1 - t : t, .variation = plain_variation(t, p)};
    for (int q = 0; q < all.pixels; q++) {
        assert_int_equal(region_at(msers, q, area_at(t, p)) == found, all.first[t][q] == p);
        if (all.first[t][q] != p) continue;
        int x = q % all.width, y = q / all.width;
        fv_box pixel = {(float)x, (float)y, 1, 1};
        want.box = q == p ? pixel : fv_box_union(want.box, pixel);
        want.x += pixel.x + 0.5f;
        want.y += pixel.y + 0.5f;
    }
    fv_mser got = found ? *found : (fv_mser){0};
    assert_memory_equal(&got.box, &want.box, sizeof want.box);
    assert_near(got.x, want.x / (float)got.area, 1e-4);
    assert_near(got.y, want.y / (float)got.area, 1e-4);
    assert_int_equal(got.level, want.level);
    assert_near(got.variation, want.variation, 0);
}

static size_t check_image(const fv_image *grey, const fv_mser_options *options) {
    all.width = grey->width;
    all.pixels = (int)fv_image_area(grey);
    all.delta = options->delta;
    for (int p = 0; p < all.pixels; p++) {
        all.column[p] = p % all.width;
        int value = fv_image_row(grey, p / all.width)[all.column[p]];
        all.level[p] = options->dark ? LEVELS - 1 - value : value;
    }
    for (int t = 0; t < LEVELS; t++) label_threshold(t);
    FV_SCOPED(fv_msers_free) fv_msers msers = {0};
    assert_ok(fv_mser_find(grey, options, &msers, &test_error));
    size_t count = 0;
    for (int t = 0; t < LEVELS; t++)
        for (int p = 0; p < all.pixels; p++) {
            if (all.first[t][p] != p || highest_same(t, p) != t || !is_mser(t, p, options))
                continue;
            check_region(&msers, t, p, options->dark);
            count++;
        }
    assert_int_equal(msers.count, count);
    return count;
}

static void regions_match_the_definition(void **state) {
    (void)state;
    const int sizes[][2] = {{27, 21}, {1, 60}, {60, 1}, {2, 2}, {1, 1}, {35, 3}};
    const int ranges[][2] = {{0, 256}, {0, 3}, {250, 6}, {100, 30}, {7, 1}};
    size_t total = 0;
    uint64_t seed = 0;
    for (size_t s = 0; s < FV_COUNT(sizes); s++)
        for (size_t r = 0; r < FV_COUNT(ranges); r++)
            for (int grain = 1; grain <= 4; grain += 3, seed++) {
                FV_SCOPED(fv_image_free)
                fv_image noise = test_noise(sizes[s][0] / grain + 1, sizes[s][1] / grain + 1, 1,
                                            ranges[r][0], ranges[r][1], seed),
                         whole = {0};
                assert_ok(fv_resize(&noise, noise.width * grain, noise.height * grain, &whole,
                                    &test_error));
                fv_image grey =
                    fv_image_window(&whole, (fv_box){0, 0, (float)sizes[s][0], (float)sizes[s][1]});
                total += check_image(
                    &grey, &(fv_mser_options){false, 1 + (int)(seed % 3), 1, MAX_PIXELS, 100, 0});
                total += check_image(&grey, &(fv_mser_options){true, 5, 4, 200, 1, 0});
            }
    assert_true(total > 500);
}

static void a_checkerboard_has_the_most_peaks(void **state) {
    (void)state;
    uint8_t pixels[21 * 21];
    for (size_t i = 0; i < sizeof pixels; i++) pixels[i] = i % 2 ? 0 : 255;
    assert_int_equal(
        check_image(&(fv_image){pixels, 21, 21, 1, 21}, &(fv_mser_options){false, 5, 1, 9, 1, 0}),
        221);
}

static void diversity_drops_a_region_close_to_the_one_around_it(void **state) {
    (void)state;
    uint8_t steps[] = {0, 80, 160, 160, 160, 160, 160, 160, 240, 240, 240, 0};
    fv_image grey = {steps, sizeof steps, 1, 1, sizeof steps};
    fv_mser_options options = {false, 5, 1, 100, 1, 0.2f};
    FV_SCOPED(fv_msers_free) fv_msers msers = {0};
    assert_ok(fv_mser_find(&grey, &options, &msers, &test_error));
    assert_int_equal(msers.count, 2);
    assert_int_equal(msers.items[0].area, 10);
    assert_int_equal(msers.items[1].area, 3);
    assert_int_equal(msers.items[1].parent, 0);
}

static void bad_input_is_refused(void **state) {
    (void)state;
    uint8_t pixel[3] = {0};
    fv_msers msers;
    assert_fails(fv_mser_find(&(fv_image){pixel, 1, 1, 3, 3}, &(fv_mser_options){.delta = 1},
                              &msers, &test_error),
                 FV_ERR_ARGUMENT, "one channel");
    assert_fails(
        fv_mser_find(&(fv_image){pixel, 1, 1, 1, 1}, &(fv_mser_options){0}, &msers, &test_error),
        FV_ERR_ARGUMENT, "delta is 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_match_the_definition),
        cmocka_unit_test(a_checkerboard_has_the_most_peaks),
        cmocka_unit_test(diversity_drops_a_region_close_to_the_one_around_it),
        cmocka_unit_test(bad_input_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
