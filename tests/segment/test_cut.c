#include "base/alloc.h"
#include "base/maths.h"
#include "segment/barrier.h"
#include "segment/cut.h"
#include "segment/palette.h"
#include "support/check.h"
#include "support/noise.h"

static fv_cut random_cut(int width, int height, uint64_t seed) {
    FV_SCOPED(fv_image_free) fv_image noise = test_noise(width, height, 3, 0, 256, seed);
    FV_SCOPED(fv_lab_free) fv_lab lab = {0};
    assert_ok(fv_to_lab(&noise, &lab, &test_error));
    fv_cut cut;
    assert_ok(fv_cut_create(&lab, &cut, &test_error));
    fv_random random = fv_random_seeded(seed, 1);
    for (size_t p = 0; p < cut.grid.count; p++) cut.grid.gain[p] = 12 * fv_random_normal(&random);
    return cut;
}

static void plain_step(const fv_cut_grid *grid, float flow_rate, float label_rate) {
    size_t width = grid->width;
    for (size_t p = 0; p < grid->count; p++) {
        if ((p + 1) % width) {
            float flow = grid->right_flow[p] + flow_rate * (grid->ahead[p + 1] - grid->ahead[p]);
            grid->right_flow[p] = FV_CLAMP(flow, -grid->right_capacity[p], grid->right_capacity[p]);
        }
        if (p + width < grid->count) {
            float flow = grid->down_flow[p] + flow_rate * (grid->ahead[p + width] - grid->ahead[p]);
            grid->down_flow[p] = FV_CLAMP(flow, -grid->down_capacity[p], grid->down_capacity[p]);
        }
    }
    for (size_t p = 0; p < grid->count; p++) {
        float pull = grid->gain[p] + grid->right_flow[p] + grid->down_flow[p];
        if (p % width) pull -= grid->right_flow[p - 1];
        if (p >= width) pull -= grid->down_flow[p - width];
        float label = FV_CLAMP(grid->inside[p] + label_rate * pull, 0, 1);
        grid->ahead[p] = 2 * label - grid->inside[p];
        grid->inside[p] = label;
    }
}

static void each_variant_matches_a_plain_step(void **state) {
    (void)state;
    const int sizes[][2] = {{1, 1}, {1, 19}, {19, 1}, {3, 5}, {16, 4}, {23, 11}};
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++)
        for (size_t i = 0; i < FV_COUNT(sizes); i++) {
            FV_SCOPED(fv_cut_free) fv_cut got = random_cut(sizes[i][0], sizes[i][1], i);
            FV_SCOPED(fv_cut_free) fv_cut want = random_cut(sizes[i][0], sizes[i][1], i);
            for (int step = 0; step < 6; step++) {
                fv_cut_kernels_for(isa)->step(&got.grid, 2, 0.06f);
                plain_step(&want.grid, 2, 0.06f);
            }
            for (size_t p = 0; p < got.grid.count + FV_CUT_GUARD; p++) {
                assert_near(got.grid.inside[p], want.grid.inside[p], 1e-5);
                assert_near(got.grid.right_flow[p], want.grid.right_flow[p], 1e-4);
                assert_near(got.grid.down_flow[p], want.grid.down_flow[p], 1e-4);
            }
        }
}

static double energy(const fv_cut_grid *grid, unsigned inside) {
    double total = 0;
    for (size_t p = 0; p < grid->count; p++) {
        if (inside >> p & 1) total -= grid->gain[p];
        if ((inside >> p ^ inside >> (p + 1)) & 1) total += grid->right_capacity[p];
        if ((inside >> p ^ inside >> (p + grid->width)) & 1) total += grid->down_capacity[p];
    }
    return total;
}

static void the_cut_is_the_best_of_all_labellings(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 10; seed++) {
        FV_SCOPED(fv_cut_free) fv_cut cut = random_cut(4, 3, seed);
        for (int round = 0; round < 20; round++) fv_cut_solve(&cut);
        unsigned found = 0;
        for (size_t p = 0; p < cut.grid.count; p++)
            found |= (unsigned)(cut.grid.inside[p] > 0.5f) << p;
        double least = 0;
        for (unsigned labels = 0; labels < 1U << cut.grid.count; labels++)
            least = fmin(least, energy(&cut.grid, labels));
        assert_near(energy(&cut.grid, found), least, 1e-6);
    }
}

static void a_barrier_is_the_range_of_colour_on_the_easiest_path(void **state) {
    (void)state;
    float flat[15] = {0}, seeds[15] = {1}, distance[15];
    float a[3][5] = {{0, 9, 2, 30, 1}, {0, 9, 2, 30, 1}, {0, 1, 2, 30, 1}};
    const float want[3][5] = {{0, 9, 2, 30, 30}, {0, 9, 2, 30, 30}, {0, 1, 2, 30, 30}};
    fv_lab lab = {{flat, 5, 3}, {(float *)a, 5, 3}, {flat, 5, 3}};
    assert_ok(fv_barrier_distance(&lab, seeds, distance, &test_error));
    assert_memory_equal(distance, want, sizeof want);
}

static void a_palette_shares_weight_among_colours(void **state) {
    (void)state;
    float l[] = {50, 50, 50, 100, 0}, a[] = {40, 40, -40, 128, -128}, b[] = {0, 0, 0, 128, -128};
    uint16_t bins[5];
    fv_palette_bins(&(fv_lab){{l, 5, 1}, {a, 5, 1}, {b, 5, 1}}, bins);
    for (int i = 0; i < 5; i++) assert_true(bins[i] < FV_PALETTE_BINS);
    static fv_palette palette;
    fv_palette_fit(&palette, bins, (float[]){1, 2, 1}, 3);
    double total = 0;
    for (int bin = 0; bin < FV_PALETTE_BINS; bin++) total += palette.share[bin];
    assert_near(total, 1, 1e-5);
    assert_near(palette.share[bins[0]] / palette.share[bins[2]], 3, 1e-5);
    fv_palette_fit(&palette, bins, (float[]){0, 0, 0}, 3);
    assert_near(palette.share[bins[0]], 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_variant_matches_a_plain_step),
        cmocka_unit_test(the_cut_is_the_best_of_all_labellings),
        cmocka_unit_test(a_barrier_is_the_range_of_colour_on_the_easiest_path),
        cmocka_unit_test(a_palette_shares_weight_among_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
