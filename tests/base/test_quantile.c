#include "base/maths.h"
#include "base/quantile.h"
#include "base/random.h"
#include "support/check.h"

enum { MOST = 70 };

static void the_value_has_its_share_below_it(void **state) {
    (void)state;
    fv_random random = {0};
    for (size_t count = 1; count <= MOST; count++)
        for (int tenths = 0; tenths <= 10; tenths++) {
            float values[MOST], share = (float)tenths / 10;
            for (size_t i = 0; i < count; i++)
                values[i] = floorf(fv_random_uniform(&random, 0, 20));
            float found = fv_quantile(values, count, share);
            size_t rank = FV_MIN((size_t)((float)count * share), count - 1), below = 0, above = 0;
            for (size_t i = 0; i < count; i++) {
                below += values[i] < found;
                above += values[i] > found;
            }
            assert_in_range(rank, below, count - above - 1);
        }
}

static void what_is_no_number_does_not_hang_it(void **state) {
    (void)state;
    assert_true(isnan(fv_quantile((float[]){NAN, NAN, NAN}, 3, 0.5f)));
    assert_near(fv_quantile((float[]){NAN, 1, 1}, 3, 0), 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_value_has_its_share_below_it),
        cmocka_unit_test(what_is_no_number_does_not_hang_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
