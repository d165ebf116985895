#include "base/maths.h"
#include "recognition/geometry.h"
#include "support/check.h"

enum { SIZE = 100, GRID = 5, PLANTED = GRID * GRID };

static fv_pair pair_at(fv_affine map, float x, float y) {
    float scale = sqrtf(fabsf(fv_affine_determinant(map)));
    float turn = atan2f(map.across.y - map.down.x, map.across.x + map.down.y);
    fv_spot seen = fv_affine_apply(map, (fv_spot){x, y});
    return (fv_pair){.taught = {.x = x, .y = y, .scale = 2, .angle = x},
                     .seen = {.x = seen.x, .y = seen.y, .scale = 2 * scale, .angle = x + turn}};
}

static void plant(fv_affine map, fv_pair *pairs, int count) {
    for (int i = 0; i < count; i++) {
        int x = i % GRID * SIZE / GRID, y = i / GRID * SIZE / GRID;
        pairs[i] = pair_at(map, (float)x, (float)y);
    }
}

static fv_affine placed(float scale, float turn, float x, float y) {
    fv_affine map = fv_affine_turn(scale, turn);
    map.origin = (fv_spot){x, y};
    return map;
}

static void check_map(fv_affine got, fv_affine want, double pixels) {
    const fv_spot corners[] = {{0, 0}, {SIZE, 0}, {0, SIZE}};
    for (size_t i = 0; i < FV_COUNT(corners); i++) {
        fv_spot a = fv_affine_apply(got, corners[i]), b = fv_affine_apply(want, corners[i]);
        assert_near(hypotf(a.x - b.x, a.y - b.y), 0, pixels);
    }
}

static void one_pair_gives_a_similarity(void **state) {
    (void)state;
    fv_affine map = placed(1.5f, -2.5f, 300, 40);
    fv_pair pair = pair_at(map, 30, 70);
    check_map(fv_pair_similarity(&pair), map, 1e-2);
    size_t count = 1;
    fv_fit fit = fv_fit_take(&pair, &count, SIZE, true);
    check_map(fit.map, map, 1e-2);
    assert_near(fit.support, 1, 1e-4);
    assert_int_equal(count, 0);
}

static void instances_come_out_in_turn_from_among_outliers(void **state) {
    (void)state;
    enum { OUTLIERS = 24, FEWER = 15 };
    fv_affine first = placed(0.8f, 3, 400, 300), second = placed(1.3f, 0.4f, 90, 20);
    fv_pair pairs[OUTLIERS + FEWER + PLANTED];
    for (int i = 0; i < OUTLIERS; i++)
        pairs[i] = pair_at(placed(1, (float)i, 40 * (float)i, 500), 50, 50);
    plant(second, pairs + OUTLIERS, FEWER);
    plant(first, pairs + OUTLIERS + FEWER, PLANTED);
    size_t count = FV_COUNT(pairs);
    fv_fit fit = fv_fit_take(pairs, &count, SIZE, false);
    check_map(fit.map, first, 0.05);
    assert_near(fit.support, PLANTED, 0.01);
    fit = fv_fit_take(pairs, &count, SIZE, false);
    check_map(fit.map, second, 0.05);
    assert_near(fit.support, FEWER, 0.01);
    assert_int_equal(count, OUTLIERS);
    assert_near(fv_fit_take(pairs, &count, SIZE, false).support, 1, 0.01);
}

static void a_pair_one_sigma_off_in_angle_counts_as_the_gaussian_says(void **state) {
    (void)state;
    fv_pair pairs[PLANTED];
    plant(placed(1, 0, 0, 0), pairs, PLANTED);
    pairs[PLANTED - 1].seen.angle += 0.4f + 2 * FV_PI;
    pairs[PLANTED - 2].seen.scale *= 4;
    size_t count = PLANTED;
    assert_near(fv_fit_take(pairs, &count, SIZE, false).support, PLANTED - 2 + exp(-0.5), 0.01);
    assert_int_equal(count, 1);
}

static void only_an_affine_fit_follows_a_tilt(void **state) {
    (void)state;
    const fv_affine tilted = {{0.75f, 0.1f}, {0, 1.1f}, {200, 100}};
    for (int affine = 0; affine < 2; affine++) {
        fv_pair pairs[PLANTED];
        plant(tilted, pairs, PLANTED);
        size_t count = PLANTED;
        fv_fit fit = fv_fit_take(pairs, &count, SIZE, affine);
        if (affine)
            check_map(fit.map, tilted, 1);
        else
            assert_near(fv_affine_stretch(fit.map), 1, 1e-4);
        assert_int_equal(fit.support > 0.95f * PLANTED, affine);
    }
}

static void many_matches_on_one_point_count_once(void **state) {
    (void)state;
    fv_pair pairs[PLANTED];
    for (int seen = 0; seen < 2; seen++) {
        plant(placed(1, 0, 0, 0), pairs, PLANTED);
        for (int i = 0; i < PLANTED; i++) {
            fv_keypoint *point = seen ? &pairs[i].seen : &pairs[i].taught;
            point->x = point->y = 40;
        }
        size_t count = PLANTED;
        assert_near(fv_fit_take(pairs, &count, SIZE, true).support, 1, 0.01);
    }
    for (int i = 0; i < PLANTED; i++) pairs[i] = pair_at(placed(1, 0, 0, 0), 40, 40);
    size_t count = PLANTED;
    assert_near(fv_fit_take(pairs, &count, SIZE, true).support, 1, 0.01);
}

static void collapsed_and_folded_fits_are_refused(void **state) {
    (void)state;
    const fv_affine squashed = {{1, 0}, {0, 0.02f}, {0, 0}}, mirrored = {{-1, 0}, {0, 1}, {0, 0}};
    for (int folded = 0; folded < 2; folded++) {
        fv_pair pairs[PLANTED];
        plant(folded ? mirrored : squashed, pairs, PLANTED);
        for (int i = 0; i < PLANTED; i++) pairs[i].seen.scale = pairs[i].taught.scale;
        size_t count = PLANTED;
        fv_fit fit = fv_fit_take(pairs, &count, SIZE, true);
        assert_near(fv_affine_determinant(fit.map), 1, 0.1);
        assert_near(fit.support, GRID, 0.5); /* One line of the grid fits without either. */
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_pair_gives_a_similarity),
        cmocka_unit_test(instances_come_out_in_turn_from_among_outliers),
        cmocka_unit_test(a_pair_one_sigma_off_in_angle_counts_as_the_gaussian_says),
        cmocka_unit_test(only_an_affine_fit_follows_a_tilt),
        cmocka_unit_test(many_matches_on_one_point_count_once),
        cmocka_unit_test(collapsed_and_folded_fits_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
