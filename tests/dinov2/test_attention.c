/* One head's attention against the plain formula. */
#include "base/maths.h"
#include "base/random.h"
#include "features/dinov2/self_attention.h"
#include "support/check.h"

#include <string.h>

enum { MOST_TOKENS = 150, KEY = FV_MODEL_WIDTH, VALUE = 2 * FV_MODEL_WIDTH };

static float tokens[MOST_TOKENS + 1][FV_QKV_WIDTH], got[MOST_TOKENS + 1][FV_QKV_WIDTH];

static void attend_plainly(size_t query, size_t count, double *result) {
    double weights[MOST_TOKENS] = {0}, greatest = -INFINITY, total = 0;
    for (size_t t = 0; t < count; t++) {
        for (size_t c = 0; c < FV_HEAD_WIDTH; c++)
            weights[t] += tokens[query][c] * tokens[t][KEY + c] / sqrt(FV_HEAD_WIDTH);
        greatest = fmax(greatest, weights[t]);
    }
    for (size_t t = 0; t < count; t++) total += weights[t] = exp(weights[t] - greatest);
    for (size_t c = 0; c < FV_HEAD_WIDTH; c++)
        for (size_t t = 0; t < count; t++) result[c] += weights[t] / total * tokens[t][VALUE + c];
}

static void check(fv_precision precision, size_t count, double tolerance) {
    static double want[MOST_TOKENS][FV_HEAD_WIDTH];
    memset(want, 0, sizeof want);
    for (size_t t = 0; t < count; t++) attend_plainly(t, count, want[t]);
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        memcpy(got, tokens, sizeof got);
        assert_ok(
            fv_self_attend((fv_network_kind){1, precision, isa}, (float *)got, count, &test_error));
        for (size_t t = 0; t < count; t++) {
            for (size_t c = 0; c < FV_HEAD_WIDTH; c++)
                assert_near(got[t][c], want[t][c], tolerance);
            memcpy(got[t], tokens[t], FV_HEAD_WIDTH * sizeof(float));
        }
        assert_memory_equal(got, tokens, sizeof got);
    }
}

/* Keys and values share a large mean, as they do in the network. */
static void fill_randomly(void) {
    fv_random random = fv_random_seeded(1, 0);
    for (size_t t = 0; t <= MOST_TOKENS; t++)
        for (size_t c = 0; c < FV_QKV_WIDTH; c++)
            tokens[t][c] = fv_random_normal(&random) + (c < KEY ? 0 : (float)(c % 7));
}

static void any_count_of_tokens_matches_the_formula(void **state) {
    (void)state;
    static const size_t counts[] = {1, 2, 7, 33, 64, 65, 127, MOST_TOKENS};
    fill_randomly();
    for (size_t i = 0; i < FV_COUNT(counts); i++) {
        check(FV_PRECISION_F32, counts[i], 1e-4);
        check(FV_PRECISION_INT8, counts[i], 0.07);
    }
}

static void a_far_better_key_wins_from_any_block(void **state) {
    (void)state;
    fill_randomly();
    for (size_t t = 0; t < MOST_TOKENS; t++)
        for (size_t c = 0; c < FV_HEAD_WIDTH; c++)
            tokens[t][c] = 100 * (tokens[MOST_TOKENS - 1 - t][KEY + c] - (float)((KEY + c) % 7));
    check(FV_PRECISION_INT8, MOST_TOKENS, 0.05);
}

/* Even weights and values that are all alike in a block give the largest narrow sums. */
static void the_largest_sums_do_not_overflow(void **state) {
    (void)state;
    memset(tokens, 0, sizeof tokens);
    for (size_t t = 0; t < MOST_TOKENS; t++)
        for (size_t c = 0; c < FV_HEAD_WIDTH; c++)
            tokens[t][VALUE + c] = (t < 64) == c % 2 ? 5 : -5;
    check(FV_PRECISION_INT8, MOST_TOKENS, 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_count_of_tokens_matches_the_formula),
        cmocka_unit_test(a_far_better_key_wins_from_any_block),
        cmocka_unit_test(the_largest_sums_do_not_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
