/* Each variant of each kernel against plain arithmetic. */
#include "base/maths.h"
#include "base/random.h"
#include "features/appearance/appearance_kernels.h"
#include "support/check.h"

enum { WIDTH = 21, ROWS = 12, AREA = WIDTH * ROWS, FIRST = 3 * WIDTH + 3, UNTOUCHED = -77 };

static const fv_appearance_kernels *kernels;
static float planes[3][AREA];
static const float *const lab[] = {planes[0] + FIRST, planes[1] + FIRST, planes[2] + FIRST};

static void scramble(float *values, size_t count, float low, float high) {
    fv_random random = fv_random_seeded(count, (uint64_t)high);
    for (size_t i = 0; i < count; i++) values[i] = fv_random_uniform(&random, low, high);
}

static void gradients_follow_the_strongest_channel(void **state) {
    (void)state;
    for (int count = 16; count < 50; count += 3) {
        float magnitude[50], direction[50];
        magnitude[count] = direction[count] = UNTOUCHED;
        kernels->gradient(lab, WIDTH, (size_t)count, magnitude, direction);
        for (int i = 0; i < count; i++) {
            double most = 0, bins = 0;
            for (int c = 0; c < 3; c++) {
                double dx = lab[c][i + 1] - lab[c][i - 1],
                       dy = lab[c][i + WIDTH] - lab[c][i - WIDTH];
                if (hypot(dx, dy) > most) bins = atan2(dy, dx) / M_PI * FV_DIRECTIONS;
                most = fmax(most, hypot(dx, dy));
            }
            assert_near(magnitude[i], most, 1e-4);
            assert_near(remainder(direction[i] - bins, FV_DIRECTIONS) * 180 / FV_DIRECTIONS, 0,
                        0.3);
            assert_true(direction[i] >= 0 && direction[i] < FV_DIRECTIONS);
        }
        assert_near(magnitude[count], UNTOUCHED, 0);
        assert_near(direction[count], UNTOUCHED, 0);
    }
}

static void chroma_keeps_the_hue_and_squeezes_the_radius(void **state) {
    (void)state;
    for (size_t count = 1; count < 50; count += 4) {
        float u[50], v[50];
        u[count] = v[count] = UNTOUCHED;
        kernels->chroma(lab, count, u, v);
        for (size_t i = 0; i < count; i++) {
            double saturation = hypot((double)lab[1][i], (double)lab[2][i]) / (lab[0][i] + 26);
            double radius = 7.5 * saturation / (saturation + 0.25);
            double hue = atan2((double)lab[2][i], (double)lab[1][i]);
            assert_near(u[i], FV_CLAMP(6 + radius * cos(hue), 0, 11.999), 1e-5);
            assert_near(v[i], FV_CLAMP(6 + radius * sin(hue), 0, 11.999), 1e-5);
        }
        assert_near(u[count], UNTOUCHED, 0);
        assert_near(v[count], UNTOUCHED, 0);
    }
}

static void patterns_count_brighter_and_darker_neighbours(void **state) {
    (void)state;
    enum { COUNT = 48 };
    for (int reach = 1; reach <= 3; reach++) {
        int32_t codes[COUNT + 1] = {[COUNT] = UNTOUCHED};
        kernels->pattern(lab[0], WIDTH, (size_t)reach, COUNT, codes);
        for (int i = 0; i < COUNT; i++) {
            int want = 0;
            for (int n = 0; n < 9; n++) {
                double ratio = (lab[0][i + reach * ((n / 3 - 1) * WIDTH + n % 3 - 1)] + 26.0) /
                               (lab[0][i] + 26.0);
                want += 9 * (ratio > 1.03) + (ratio < 0.97);
            }
            assert_int_equal(codes[i], want);
        }
        assert_int_equal(codes[COUNT], UNTOUCHED);
    }
}

static void edge_sums_run_along_the_row_and_wrap_round(void **state) {
    (void)state;
    enum { COUNT = 19, VALUES = COUNT * FV_DIRECTIONS };
    float direction[COUNT];
    uint32_t above[VALUES], sums[VALUES + 1] = {0};
    scramble(direction, COUNT, 0, FV_DIRECTIONS);
    for (uint32_t i = 0; i < VALUES; i++) above[i] = UINT32_MAX - 7 * i;
    kernels->sum_edges(lab[0], direction, COUNT, above, sums);
    for (int bin = 0; bin < FV_DIRECTIONS; bin++) {
        uint32_t before = 0;
        for (int i = 0; i < COUNT; i++) {
            double share = fmax(1 - fabs(remainder(direction[i] - (double)bin, FV_DIRECTIONS)), 0);
            uint32_t along = sums[i * FV_DIRECTIONS + bin] - above[i * FV_DIRECTIONS + bin];
            assert_near(along - before, share * 64 * lab[0][i] / sqrt(lab[0][i] + 1.5), 1);
            before = along;
        }
    }
    assert_int_equal(sums[VALUES], 0);
}

static void a_grid_holds_each_cells_edges_less_their_mean(void **state) {
    (void)state;
    enum { LINES = FV_GRID_SIDE + 1 };
    float cells[FV_GRID_SIDE][FV_GRID_SIDE][FV_DIRECTIONS];
    uint32_t sums[LINES][LINES][FV_DIRECTIONS] = {0};
    size_t columns[LINES], rows[LINES];
    scramble(&cells[0][0][0], sizeof cells / sizeof(float), 0, 900);
    for (size_t y = 0; y < LINES; y++) {
        columns[y] = y * FV_DIRECTIONS, rows[y] = y * LINES * FV_DIRECTIONS;
        for (size_t x = 1; y && x < LINES; x++)
            for (int d = 0; d < FV_DIRECTIONS; d++)
                sums[y][x][d] = (uint32_t)cells[y - 1][x - 1][d] + sums[y - 1][x][d] +
                                sums[y][x - 1][d] - sums[y - 1][x - 1][d];
    }
    fv_edge_grid grid;
    kernels->edge_grid(&sums[0][0][0], columns, rows, 0.125f, &grid);
    for (int i = 0; i < FV_GRID_CELLS; i++) {
        double edges[FV_DIRECTIONS], mean = 0, squares = 0.35 * 0.35, energy = 0;
        for (int d = 0; d < FV_DIRECTIONS; d++) {
            edges[d] = floorf(cells[i / FV_GRID_SIDE][i % FV_GRID_SIDE][d]) * 0.125 / 64;
            mean += edges[d] / FV_DIRECTIONS;
            squares += edges[d] * edges[d];
        }
        for (int d = 0; d < FV_DIRECTIONS; d++) {
            double want = (edges[d] - 0.85 * mean) / sqrt(squares) / FV_GRID_SIDE;
            assert_near(grid.edges[i * FV_DIRECTIONS + d], want * FV_CUE_ONE, 1.01);
            energy += want * want;
        }
        assert_near(grid.energy[i], energy, 1e-7);
    }
}

static void roots_are_powers(void **state) {
    (void)state;
    enum { COUNT = 37 };
    for (int flatten = 0; flatten < 2; flatten++) {
        float counts[COUNT + 1] = {[COUNT] = UNTOUCHED};
        for (int i = 1; i < COUNT; i++) counts[i] = lab[0][i];
        kernels->root(counts, COUNT, flatten);
        for (int i = 0; i < COUNT; i++)
            assert_near(counts[i], i ? pow(lab[0][i], flatten ? 0.375 : 0.5) : 0, 1e-5);
        assert_near(counts[COUNT], UNTOUCHED, 0);
    }
}

static double plain_dot(const float *a, const float *b, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++) total += (double)a[i] * b[i];
    return total;
}

static void cues_keep_the_cosine(void **state) {
    (void)state;
    enum { MOST = 176 };
    for (size_t count = 16; count <= MOST; count += 32) {
        const float *a = lab[1], *b = lab[2], zeros[MOST] = {0};
        double a_length = sqrt(plain_dot(a, a, count)), b_length = sqrt(plain_dot(b, b, count));
        assert_near(kernels->dot(a, b, count), plain_dot(a, b, count), 1e-6 * a_length * b_length);
        int16_t first[MOST], second[MOST];
        kernels->to_cue(a, count, first);
        kernels->to_cue(b, count, second);
        for (size_t i = 0; i < count; i++)
            assert_near(first[i], a[i] / a_length * FV_CUE_ONE, 0.51);
        assert_near(kernels->cosine(first, second, count),
                    plain_dot(a, b, count) / a_length / b_length, 2e-4);
        kernels->to_cue(zeros, count, second);
        assert_near(kernels->cosine(first, second, count), 0, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_follow_the_strongest_channel),
        cmocka_unit_test(chroma_keeps_the_hue_and_squeezes_the_radius),
        cmocka_unit_test(patterns_count_brighter_and_darker_neighbours),
        cmocka_unit_test(edge_sums_run_along_the_row_and_wrap_round),
        cmocka_unit_test(a_grid_holds_each_cells_edges_less_their_mean),
        cmocka_unit_test(roots_are_powers),
        cmocka_unit_test(cues_keep_the_cosine),
    };
    scramble(planes[0], AREA, 0, 100);
    scramble(planes[1], AREA, -60, 60);
    scramble(planes[2], AREA, -70, 70);
    int failed = 0;
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        kernels = fv_appearance_kernels_for(isa);
        failed += cmocka_run_group_tests_name(fv_isa_name(isa), tests, NULL, NULL);
    }
    return failed;
}
