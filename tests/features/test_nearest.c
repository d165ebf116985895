#include "base/error.h"
#include "base/maths.h"
#include "base/random.h"
#include "features/nearest_kernels.h"
#include "support/check.h"

#include <fovea/runtime.h>

#include <stdlib.h>
#include <string.h>

enum { SIZE = FV_SIFT_DIMENSIONS, KNOWN = 203, QUERIES = 77 };

static uint8_t known[KNOWN][SIZE], queries[QUERIES][SIZE];

static void fill_randomly(uint8_t descriptor[SIZE], fv_random *random) {
    float values[SIZE], total = 0;
    for (int i = 0; i < SIZE; i++) total += values[i] = fv_square(fv_random_uniform(random, 0, 1));
    for (int i = 0; i < SIZE; i++)
        descriptor[i] = (uint8_t)fv_round(FV_SIFT_NORM * sqrtf(values[i] / total));
}

/* With repeats, a blank, and the longest descriptor allowed, all in one half of a lane. */
static int make_descriptors(void **state) {
    (void)state;
    fv_random random = fv_random_seeded(1, 0);
    for (int i = 0; i < KNOWN; i++) fill_randomly(known[i], &random);
    for (int i = 0; i < QUERIES; i++) fill_randomly(queries[i], &random);
    const uint8_t longest[SIZE] = {127, 127, 0, 0, 127, 127, 0, 0, 31, 7, 0, 0, 3};
    memcpy(known[2], longest, SIZE);
    memcpy(queries[0], longest, SIZE);
    memcpy(known[40], known[3], SIZE);
    memcpy(known[4], known[3], SIZE);
    memcpy(queries[1], known[3], SIZE);
    memset(queries[2], 0, SIZE);
    return 0;
}

static int nearer_first(const void *left, const void *right) {
    const fv_neighbour *a = left, *b = right;
    return a->distance != b->distance ? FV_ORDER(a->distance, b->distance)
                                      : FV_ORDER(a->index, b->index);
}

static void check_neighbours(const fv_neighbour *got, size_t query_count, size_t count, size_t k) {
    for (size_t q = 0; q < query_count; q++) {
        fv_neighbour want[KNOWN];
        for (size_t i = 0; i < KNOWN; i++) want[i] = (fv_neighbour){FV_NO_NEIGHBOUR, INT32_MAX};
        for (size_t i = 0; i < count; i++) {
            want[i] = (fv_neighbour){(uint32_t)i, 0};
            for (int d = 0; d < SIZE; d++)
                want[i].distance += (queries[q][d] - known[i][d]) * (queries[q][d] - known[i][d]);
        }
        qsort(want, count, sizeof *want, nearer_first);
        assert_memory_equal(got + q * k, want, k * sizeof *want);
    }
}

static void each_variant_matches_a_plain_search(void **state) {
    (void)state;
    const size_t counts[] = {0, 1, 5, 16, 17, KNOWN}, ks[] = {1, 2, 7, FV_MAX_NEIGHBOURS};
    const size_t query_count = FV_NEAREST_BATCH - 3;
    fv_neighbour got[FV_NEAREST_BATCH * FV_MAX_NEIGHBOURS];
    for (size_t c = 0; c < FV_COUNT(counts); c++) {
        fv_descriptor_set *set;
        assert_ok(fv_descriptor_set_create(known[0], counts[c], &set, &test_error));
        for (fv_isa isa = 0; isa <= fv_isa_best(); isa++)
            for (size_t i = 0; i < FV_COUNT(ks); i++) {
                fv_nearest_kernels_for(isa)->search(set, queries[0], query_count, ks[i], got);
                check_neighbours(got, query_count, counts[c], ks[i]);
            }
        fv_descriptor_set_destroy(set);
    }
}

static void any_number_of_threads_finds_the_same(void **state) {
    (void)state;
    enum { K = 3 };
    fv_descriptor_set *set;
    assert_ok(fv_descriptor_set_create(known[0], KNOWN, &set, &test_error));
    for (int threads = 1; threads <= 3; threads++) {
        fv_neighbour got[QUERIES * K] = {0};
        fv_set_threads(threads);
        fv_nearest(set, queries[0], QUERIES, K, got);
        check_neighbours(got, QUERIES, KNOWN, K);
    }
    fv_descriptor_set_destroy(set);
}

static size_t count_matches(fv_features first, fv_features second, float ratio) {
    FV_SCOPED(fv_matches_free) fv_matches matches = {0};
    assert_ok(fv_match_features(&first, &second, ratio, &matches, &test_error));
    for (size_t i = 0; i < matches.count; i++) assert_int_equal(matches.items[i].second, 1);
    return matches.count;
}

static void the_ratio_is_of_distances_not_their_squares(void **state) {
    (void)state;
    uint8_t query[SIZE] = {0}, pair[2][SIZE] = {{100}, {0, 75}};
    fv_features one = {NULL, query, 1}, two = {NULL, pair[0], 2}, none = {0};
    assert_int_equal(count_matches(one, two, 0.76f), 1);
    assert_int_equal(count_matches(one, two, 0.74f), 0);
    assert_int_equal(count_matches(one, one, 0.8f), 0);
    assert_int_equal(count_matches(one, none, 0.8f), 0);
    assert_int_equal(count_matches(none, two, 0.8f), 0);
}

static void foreign_descriptors_are_refused(void **state) {
    (void)state;
    uint8_t too_high[SIZE] = {128}, too_long[SIZE] = {127, 127, 127, 127, 32};
    fv_features good = {NULL, known[0], 2}, high = {NULL, too_high, 1}, far = {NULL, too_long, 1};
    fv_matches matches;
    assert_fails(fv_match_features(&high, &good, 0.8f, &matches, &test_error), FV_ERR_ARGUMENT,
                 "out of range");
    assert_fails(fv_match_features(&good, &far, 0.8f, &matches, &test_error), FV_ERR_ARGUMENT,
                 "out of range");
    assert_fails(fv_match_features(&good, &good, NAN, &matches, &test_error), FV_ERR_ARGUMENT,
                 "ratio");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_variant_matches_a_plain_search),
        cmocka_unit_test(any_number_of_threads_finds_the_same),
        cmocka_unit_test(the_ratio_is_of_distances_not_their_squares),
        cmocka_unit_test(foreign_descriptors_are_refused),
    };
    return cmocka_run_group_tests(tests, make_descriptors, NULL);
}
