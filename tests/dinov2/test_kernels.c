#include "base/alloc.h"
#include "base/maths.h"
#include "base/random.h"
#include "features/dinov2/product_kernels.h"
#include "features/dinov2/token_kernels.h"
#include "support/check.h"

enum { ROWS = 13, COLUMNS = 64, DEPTH = 384, STRIDE = COLUMNS + 3 };

static const float GUARD = 7;
static const fv_number_format FORMATS[] = {FV_FLOATS, FV_WORDS, FV_BYTES};
/* Of a product's error, as a share of the product of its operands' lengths. */
static const double TOLERANCE[] = {[FV_FLOATS] = 2e-6, [FV_WORDS] = 1e-3, [FV_BYTES] = 0.03};

static float left[ROWS][DEPTH], right[COLUMNS][DEPTH], bias[COLUMNS];

static void fill_normal(float *values, size_t count, float deviation, uint64_t seed) {
    fv_random random = fv_random_seeded(seed, 0);
    for (size_t i = 0; i < count; i++) values[i] = deviation * fv_random_normal(&random);
}

static double dot(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += (double)a[i] * b[i];
    return sum;
}

/* With a `height`, the columns are set from a matrix of that many rows. */
static void check_product(fv_isa isa, fv_number_format format, size_t row_count, size_t height,
                          double tolerance) {
    const fv_product_kernels *kernels = fv_product_kernels_for(isa);
    FV_OWNED uint32_t *row_cells = fv_alloc(row_count * DEPTH, sizeof *row_cells);
    FV_OWNED uint32_t *column_cells =
        fv_alloc(COLUMNS * kernels->column_cells(format, DEPTH), sizeof *column_cells);
    float row_scales[ROWS], column_scales[COLUMNS], got[ROWS + 1][STRIDE];
    fv_operand rows = {format, row_count, DEPTH, row_cells, row_scales};
    fv_operand columns = {format, COLUMNS, DEPTH, column_cells, column_scales};
    for (size_t y = 0; y < row_count; y++) kernels->set_row(&rows, y, left[y]);
    for (size_t x = 0; !height && x < COLUMNS; x++) kernels->set_column(&columns, x, right[x]);
    static float matrix[DEPTH][STRIDE];
    for (size_t i = 0; i < height * COLUMNS; i++)
        matrix[i / COLUMNS][i % COLUMNS] = right[i % COLUMNS][i / COLUMNS];
    if (height) kernels->set_columns(&columns, matrix[0], height, STRIDE);

    for (size_t i = 0; i < (ROWS + 1) * STRIDE; i++) got[i / STRIDE][i % STRIDE] = GUARD;
    bool add = row_count % 2;
    kernels->multiply(&rows, &columns, &(fv_product){(float *)got, STRIDE, bias, add});
    for (size_t i = 0; i < (ROWS + 1) * STRIDE; i++) {
        size_t y = i / STRIDE, x = i % STRIDE;
        if (y >= row_count || x >= COLUMNS) {
            assert_near(got[y][x], GUARD, 0);
            continue;
        }
        double want = dot(left[y], right[x], height ? height : DEPTH) + bias[x] + (add ? GUARD : 0);
        double size = sqrt(dot(left[y], left[y], DEPTH) * dot(right[x], right[x], DEPTH));
        assert_near(got[y][x], want, tolerance * size + 1e-6);
    }
}

static void products_match_a_plain_sum(void **state) {
    (void)state;
    fill_normal((float *)left, ROWS * DEPTH, 3, 1);
    fill_normal((float *)right, COLUMNS * DEPTH, 0.1f, 2);
    fill_normal(bias, COLUMNS, 1, 3);
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++)
        for (size_t f = 0; f < FV_COUNT(FORMATS); f++) {
            double tolerance = TOLERANCE[FORMATS[f]] / 5; /* Random errors mostly cancel. */
            for (size_t rows = 1; rows <= ROWS; rows += 3)
                check_product(isa, FORMATS[f], rows, 0, tolerance);
            if (FORMATS[f] != FV_FLOATS) continue;
            check_product(isa, FORMATS[f], ROWS, DEPTH, tolerance);
            check_product(isa, FORMATS[f], ROWS, 37, tolerance);
        }
}

/* Rows and columns that are equal or opposite give the largest sums that their lengths allow. */
static float extreme(size_t pattern, size_t i) {
    static const size_t spacings[] = {1, 2, 4, 8, 16, DEPTH};
    if (pattern == ROWS - 1) return 0;
    return i % spacings[pattern / 2] ? 0.0f : pattern % 2 ? -5.0f : 5.0f;
}

static void the_largest_sums_neither_saturate_nor_overflow(void **state) {
    (void)state;
    for (size_t i = 0; i < DEPTH; i++) {
        for (size_t y = 0; y < ROWS; y++) left[y][i] = extreme(y, i);
        for (size_t x = 0; x < COLUMNS; x++) right[x][i] = extreme(x % ROWS, i);
    }
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++)
        for (size_t f = 0; f < FV_COUNT(FORMATS); f++)
            check_product(isa, FORMATS[f], ROWS, 0, TOLERANCE[FORMATS[f]]);
}

static void normalising_survives_a_large_mean(void **state) {
    (void)state;
    float from[DEPTH], got[DEPTH];
    fill_normal(from, DEPTH, 2, 4);
    double mean = 0, variance = 0;
    for (size_t i = 0; i < DEPTH; i++) from[i] += 300;
    for (size_t i = 0; i < DEPTH; i++) mean += (double)from[i] / DEPTH;
    for (size_t i = 0; i < DEPTH; i++) variance += pow(from[i] - mean, 2) / DEPTH;
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        fv_token_kernels_for(isa)->normalise(from, got, DEPTH);
        for (size_t i = 0; i < DEPTH; i++)
            assert_near(got[i], (from[i] - mean) / sqrt(variance), 1e-4);
    }
}

static void gelu_matches_the_error_function(void **state) {
    (void)state;
    float from[DEPTH] = {-1000, 1000, 0}, got[DEPTH];
    fill_normal(from + 3, DEPTH - 3, 3, 5);
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        fv_token_kernels_for(isa)->gelu(from, got, DEPTH);
        for (size_t i = 0; i < DEPTH; i++)
            assert_near(got[i], from[i] * (1 + erf(from[i] / M_SQRT2)) / 2, 2.5e-4);
    }
}

static void exponentials_are_relative_to_the_greatest(void **state) {
    (void)state;
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        float from[DEPTH] = {-1e30f}, got[DEPTH];
        fill_normal(from + 1, DEPTH - 1, 8, 6);
        from[DEPTH - 1] = 30;
        for (size_t i = 0; i < DEPTH; i++) got[i] = from[i] += 500;
        double sum = fv_token_kernels_for(isa)->exponentiate(got, DEPTH), want_sum = 0;
        for (size_t i = 0; i < DEPTH; i++) {
            double want = exp2((double)from[i] - 530);
            assert_near(got[i], want, 1e-5 * want + 1e-12);
            want_sum += want;
        }
        assert_near(sum, want_sum, 1e-5);
    }
}

static void mixing_is_the_hadamard_transform(void **state) {
    (void)state;
    float from[DEPTH], gains[DEPTH], shifts[DEPTH], got[DEPTH];
    fill_normal(from, DEPTH, 1, 7);
    fill_normal(gains, DEPTH, 1, 8);
    fill_normal(shifts, DEPTH, 1, 9);
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        fv_token_kernels_for(isa)->mix(from, gains, shifts, got, DEPTH);
        for (unsigned i = 0; i < DEPTH; i++) {
            double want = 0;
            for (unsigned k = 0, at = i - i % FV_MIX_SIZE; k < FV_MIX_SIZE; k++, at++)
                want +=
                    (__builtin_parity(i & k) ? -1.0 : 1.0) * (from[at] * gains[at] + shifts[at]);
            assert_near(got[i], want, 1e-4);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_match_a_plain_sum),
        cmocka_unit_test(the_largest_sums_neither_saturate_nor_overflow),
        cmocka_unit_test(normalising_survives_a_large_mean),
        cmocka_unit_test(gelu_matches_the_error_function),
        cmocka_unit_test(exponentials_are_relative_to_the_greatest),
        cmocka_unit_test(mixing_is_the_hadamard_transform),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
