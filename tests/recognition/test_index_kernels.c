#include "base/maths.h"
#include "base/random.h"
#include "recognition/index/key.h"
#include "support/check.h"

enum { VIEWS = 3, KEYS = FV_KEY_BATCH - 3, SIGNATURES = 1001 };

static double reference_score(const fv_key *key, const fv_key *views, const fv_key_scale *scale) {
    double total = scale->offset;
    for (size_t span = 0, first = 0; span < FV_KEY_SPANS; first = scale->ends[span++]) {
        double least = INFINITY;
        for (size_t v = 0; v < VIEWS; v++) {
            double distance = 0;
            for (size_t i = first; i < scale->ends[span]; i++)
                distance += pow(key->values[i] - views[v].values[i], 2);
            least = fmin(least, distance);
        }
        total -= scale->weights[span] * log(least + scale->floors[span]);
    }
    return total;
}

static void every_variant_scores_keys_as_the_reference_does(void **state) {
    (void)state;
    fv_random random = fv_random_seeded(1, 0);
    fv_key keys[KEYS + VIEWS];
    for (size_t k = 0; k < FV_COUNT(keys); k++)
        for (size_t i = 0; i < FV_KEY_VALUES; i++)
            keys[k].values[i] = (int8_t)((int)fv_random_below(&random, 255) - 127);
    const fv_key *taught = keys + KEYS;
    keys[1] = taught[2];
    fv_key_scale scale = {.offset = 7};
    for (uint32_t span = 0, end = 0; span < FV_KEY_SPANS; span++) {
        scale.ends[span] = end += 16 * (1 + span % 5);
        scale.floors[span] = 100.0f * (float)(span + 1);
        scale.weights[span] = span % 4 == 2 ? 0 : 1.0f / FV_KEY_SPANS;
    }
    fv_key_batch batch;
    fv_key_batch_fill(keys, KEYS, &batch);
    const int8_t *views[VIEWS] = {taught[0].values, taught[1].values, taught[2].values};
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        float scores[FV_KEY_BATCH];
        fv_index_kernels_for(isa)->score(&batch, views, VIEWS, &scale, scores);
        for (size_t k = 0; k < KEYS; k++) {
            double want = reference_score(&keys[k], taught, &scale);
            assert_near(scores[k], want, 0.01);
            assert_near(fv_index_kernels_for(isa)->score_one(keys[k].values, views, VIEWS, &scale),
                        want, 0.01);
        }
    }
}

static void every_variant_keeps_the_nearest_signatures(void **state) {
    (void)state;
    enum { FIRST = 3, LIMIT = 30, LIST = 5 };
    fv_random random = fv_random_seeded(2, 0);
    uint64_t signatures[SIGNATURES], sought = fv_random_bits(&random);
    for (size_t i = 0; i < SIGNATURES; i++) signatures[i] = fv_random_bits(&random);
    signatures[FIRST - 1] = signatures[SIGNATURES - 1] = sought;
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        fv_hit hits[FV_HITS];
        for (size_t rank = 0; rank < FV_HITS; rank++) hits[rank] = (fv_hit){.distance = LIMIT};
        fv_index_kernels_for(isa)->scan(signatures, FIRST, SIGNATURES, sought, LIST, hits);
        size_t rank = 0;
        for (int distance = 0; distance < LIMIT; distance++)
            for (uint32_t place = FIRST; place < SIGNATURES && rank < FV_HITS; place++) {
                if (__builtin_popcountll(signatures[place] ^ sought) != distance) continue;
                assert_int_equal(hits[rank].distance, distance);
                assert_int_equal(hits[rank].list, LIST);
                assert_int_equal(hits[rank++].place, place);
            }
        assert_int_equal(rank, FV_HITS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_scores_keys_as_the_reference_does),
        cmocka_unit_test(every_variant_keeps_the_nearest_signatures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
