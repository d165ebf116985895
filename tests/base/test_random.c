#include "base/maths.h"
#include "base/random.h"
#include "support/check.h"

enum { DRAWS = 40000 };

static void the_bits_are_those_of_splitmix64(void **state) {
    (void)state;
    fv_random random = {0};
    assert_int_equal(fv_random_bits(&random), 0xe220a8397b1dcdafU);
    assert_int_equal(fv_random_bits(&random), 0x6e789e6aa1b965f4U);
    assert_int_equal(fv_random_bits(&random), 0x06c45d188009454fU);
}

static void neighbouring_seeds_and_streams_are_unrelated(void **state) {
    (void)state;
    fv_random pairs[][2] = {{fv_random_seeded(1, 0), fv_random_seeded(1, 1)},
                            {fv_random_seeded(1, 0), fv_random_seeded(2, 0)},
                            {fv_random_seeded(1, 2), fv_random_seeded(2, 1)}};
    for (size_t p = 0; p < FV_COUNT(pairs); p++) {
        double products = 0;
        for (int i = 0; i < DRAWS; i++)
            products += fv_random_normal(&pairs[p][0]) * fv_random_normal(&pairs[p][1]);
        assert_near(products / DRAWS, 0, 0.02);
    }
}

static void draws_have_their_distributions(void **state) {
    (void)state;
    fv_random random = fv_random_seeded(7, 0);
    double faces[5] = {0}, uniform = 0, normal = 0, squares = 0, within_one = 0;
    for (int i = 0; i < DRAWS; i++) {
        faces[fv_random_below(&random, FV_COUNT(faces))]++;
        float flat = fv_random_uniform(&random, -1, 3), bell = fv_random_normal(&random);
        assert_true(flat >= -1 && flat < 3);
        uniform += flat, normal += bell, squares += bell * bell, within_one += fabsf(bell) < 1;
    }
    for (size_t i = 0; i < FV_COUNT(faces); i++) assert_near(faces[i] / DRAWS, 0.2, 0.01);
    assert_near(uniform / DRAWS, 1, 0.02);
    assert_near(normal / DRAWS, 0, 0.02);
    assert_near(squares / DRAWS, 1, 0.03);
    assert_near(within_one / DRAWS, 0.6827, 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bits_are_those_of_splitmix64),
        cmocka_unit_test(neighbouring_seeds_and_streams_are_unrelated),
        cmocka_unit_test(draws_have_their_distributions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
