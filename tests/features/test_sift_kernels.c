#include "base/maths.h"
#include "base/random.h"
#include "features/sift_stages.h"
#include "support/check.h"

enum { WIDTH = 75, HEIGHT = 41, GRID = FV_PATCH_SIDE - 1 };

static void rows_are_enlarged_packed_and_halved(void **state) {
    (void)state;
    fv_random random = fv_random_seeded(1, 0);
    float near[WIDTH], far[WIDTH];
    for (int x = 0; x < WIDTH; x++) {
        near[x] = x ? fv_random_uniform(&random, 0, 1) : 1.000001f;
        far[x] = fv_random_uniform(&random, 0, 1);
    }
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        const fv_sift_scan_kernels *kernels = fv_sift_scan_kernels_for(isa);
        float scratch[WIDTH + 2], enlarged[2 * WIDTH], halved[WIDTH / 2];
        kernels->enlarge(near, far, WIDTH, scratch, enlarged);
        for (int x = 0; x < 2 * WIDTH; x++) {
            int own = x / 2, other = FV_CLAMP(own + (x % 2 ? 1 : -1), 0, WIDTH - 1);
            assert_near(enlarged[x],
                        (9 * near[own] + 3 * (near[other] + far[own]) + far[other]) / 16, 1e-6);
        }
        uint16_t packed[WIDTH];
        kernels->pack(near, WIDTH, packed);
        kernels->unpack_halved(packed, WIDTH / 2, halved);
        for (int x = 0; x < WIDTH; x++) assert_near(packed[x], near[x] * UINT16_MAX, 0.8);
        for (int x = 0; x < WIDTH / 2; x++) assert_near(halved[x], near[2 * x], 1.0 / UINT16_MAX);
    }
}

static float response(const fv_sift_slice *slice, int layer, int y, int x) {
    return fabsf(slice->rows[layer + 1][y][x] - slice->rows[layer][y][x]);
}

static bool is_peak(const fv_sift_slice *slice, int layer, int x, float threshold) {
    enum { CUBE = 27, CENTRE = 13 };
    float centre = response(slice, layer, 1, x);
    for (int i = 0; i < CUBE; i++) {
        float other = response(slice, layer + i / 9 - 1, i / 3 % 3, x + i % 3 - 1);
        if (other > centre || (other == centre && i < CENTRE)) return false;
    }
    return centre > threshold;
}

static size_t check_peaks(const fv_sift_scan_kernels *kernels, uint64_t seed) {
    enum { LEFT = 3, SHADES = 24 }; /* So few shades that ties are common. */
    const float threshold = 17;
    fv_random random = fv_random_seeded(2, seed);
    float values[FV_SIFT_LEVELS][3][WIDTH + FV_SIFT_OVERREAD];
    fv_sift_slice slice;
    for (int level = 0; level < FV_SIFT_LEVELS; level++)
        for (int y = 0; y < 3; y++) {
            for (int x = 0; x < WIDTH + FV_SIFT_OVERREAD; x++)
                values[level][y][x] = (float)fv_random_below(&random, SHADES);
            slice.rows[level][y] = values[level][y];
        }
    fv_sift_peak got[FV_SIFT_MAX_SPAN];
    int right = WIDTH - (int)(seed % WIDTH);
    size_t count = kernels->find_peaks(&slice, LEFT, right, threshold, got), wanted = 0;
    for (int layer = 1; layer <= FV_SIFT_LAYERS; layer++)
        for (int x = LEFT; x < right; x++) {
            if (!is_peak(&slice, layer, x, threshold)) continue;
            assert_true(wanted < count && got[wanted].x == x && got[wanted].layer == layer);
            wanted++;
        }
    assert_int_equal(count, wanted);
    return count;
}

static void peaks_match_a_plain_search(void **state) {
    (void)state;
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        size_t total = 0;
        for (uint64_t seed = 0; seed < WIDTH; seed++)
            total += check_peaks(fv_sift_scan_kernels_for(isa), seed);
        assert_true(total > 100);
    }
}

static double tent(double distance) {
    return fmax(0, 1 - fabs(distance));
}

static double plain_sample(const fv_sift_layer *layer, fv_patch_grid grid, int column, int row) {
    double u = column - GRID / 2.0, v = row - GRID / 2.0, sum = 0;
    double x = FV_CLAMP(grid.x + u * grid.step_x - v * grid.step_y, 0, WIDTH - 1);
    double y = FV_CLAMP(grid.y + u * grid.step_y + v * grid.step_x, 0, HEIGHT - 1);
    for (int j = (int)y; j < FV_MIN((int)y + 2, HEIGHT); j++)
        for (int i = (int)x; i < FV_MIN((int)x + 2, WIDTH); i++)
            sum += layer->values[j * WIDTH + i] * tent(x - i) * tent(y - j);
    return sum;
}

static void check_gradients(const fv_sift_patch_kernels *kernels, const fv_sift_layer *layer,
                            fv_patch_grid grid) {
    enum { DEGREES = 360 };
    /* Samples stop a thousandth of a pixel short of the far edges. */
    const double noise = 0.004 * UINT16_MAX;
    float window[FV_PATCH_GRADIENTS];
    for (int i = 0; i < FV_PATCH_GRADIENTS; i++) window[i] = 1 / (float)(1 + i % 7);
    fv_patch_gradients got;
    kernels->gradients(layer, grid, window, DEGREES, &got);
    for (int i = 0; i < FV_PATCH_GRADIENTS; i++) {
        int x = i % FV_PATCH_SIDE, y = i / FV_PATCH_SIDE;
        assert_in_range(got.directions[i], 0, DEGREES - 1);
        if (x == GRID) continue;
        double a = plain_sample(layer, grid, x, y), b = plain_sample(layer, grid, x + 1, y);
        double c = plain_sample(layer, grid, x, y + 1), d = plain_sample(layer, grid, x + 1, y + 1);
        double dx = b - a + d - c, dy = c - a + d - b, size = hypot(dx, dy);
        assert_near(got.sizes[i] / window[i], size, noise);
        double error = remainder(got.directions[i] - atan2(dy, dx) * 180 / M_PI, DEGREES);
        if (size > 50 * noise) assert_near(error, 0, 1);
    }
}

static void gradients_match_plain_interpolation(void **state) {
    (void)state;
    fv_random random = fv_random_seeded(3, 0);
    uint16_t values[HEIGHT * WIDTH];
    for (size_t i = 0; i < FV_COUNT(values); i++) values[i] = (uint16_t)fv_random_bits(&random);
    const fv_patch_grid grids[] = {{30.3f, 20.6f, 1.1f, 0},
                                   {40.9f, 19, -1.3f, 0.8f},
                                   {4.2f, 5, 2, -3},
                                   {70, 36.5f, 2.9f, 2.8f}};
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++)
        for (size_t i = 0; i < FV_COUNT(grids); i++)
            check_gradients(fv_sift_patch_kernels_for(isa), &(fv_sift_layer){values, WIDTH, HEIGHT},
                            grids[i]);
}

static double plain_entry(const fv_patch_gradients *from, int entry) {
    int direction = entry % 8, column = entry / 8 % 4, row = entry / 32;
    double sum = 0;
    for (int y = 0; y < GRID; y++)
        for (int x = 0; x < GRID; x++) {
            int i = y * FV_PATCH_SIDE + x;
            double turn = remainder(from->directions[i] * 8.0 / FV_SIFT_ANGLE_STEPS - direction, 8);
            sum += from->sizes[i] * tent(turn) * tent((x - 7) / 3.0 + 1.5 - column) *
                   tent((y - 7) / 3.0 + 1.5 - row);
        }
    return sum;
}

static void check_descriptor(const fv_patch_gradients *from) {
    double want[FV_SIFT_DIMENSIONS], squares = 0, total = 0;
    for (int i = 0; i < FV_SIFT_DIMENSIONS; i++) squares += pow(want[i] = plain_entry(from, i), 2);
    for (int i = 0; i < FV_SIFT_DIMENSIONS; i++)
        total += want[i] = fmin(want[i] / sqrt(squares), 0.2);
    fv_direction_shares shares;
    fv_direction_shares_fill(&shares);
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        uint8_t got[FV_SIFT_DIMENSIONS];
        fv_sift_patch_kernels_for(isa)->describe(from, &shares, got);
        for (int i = 0; i < FV_SIFT_DIMENSIONS; i++)
            assert_near(got[i], fmin(FV_SIFT_NORM * sqrt(want[i] / total), FV_SIFT_MAX_VALUE),
                        0.51);
    }
}

static void descriptors_match_plain_trilinear_pooling(void **state) {
    (void)state;
    fv_random random = fv_random_seeded(4, 0);
    fv_patch_gradients gradients = {.sizes = {1000}};
    check_descriptor(&gradients);
    for (int i = 0; i < FV_PATCH_GRADIENTS; i++) {
        gradients.sizes[i] = expf(fv_random_uniform(&random, 0, 10));
        gradients.directions[i] = (int32_t)fv_random_below(&random, FV_SIFT_ANGLE_STEPS);
    }
    check_descriptor(&gradients);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_enlarged_packed_and_halved),
        cmocka_unit_test(peaks_match_a_plain_search),
        cmocka_unit_test(gradients_match_plain_interpolation),
        cmocka_unit_test(descriptors_match_plain_trilinear_pooling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
