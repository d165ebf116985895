#include "attention/parzen.h"
#include "base/error.h"
#include "base/maths.h"
#include "base/random.h"
#include "support/check.h"

enum { GROUP = 30, COUNT = 2 * GROUP + 1 };

static fv_blob blob_at(float x, float y, float score) {
    return (fv_blob){{x - 10, y - 10, 20, 20}, x, y, 400, score, 0};
}

/* Two tight groups, and last a blob on its own. */
static void scatter(fv_blob blobs[COUNT]) {
    fv_random random = fv_random_seeded(1, 0);
    for (int i = 0; i < 2 * GROUP; i++) {
        float x = (i < GROUP ? 100.0f : 300.0f) + 3 * fv_random_normal(&random);
        blobs[i] = blob_at(x, 100 + 3 * fv_random_normal(&random), i < GROUP ? 0.4f : 0.7f);
    }
    blobs[COUNT - 1] = blob_at(200, 200, 0.9f);
}

static double leave_one_out(const fv_blob *blobs, double sigma) {
    double likelihood = 0;
    for (int i = 0; i < COUNT; i++) {
        double density = 0;
        for (int k = 0; k < COUNT; k++) {
            double distance = hypotf(blobs[i].x - blobs[k].x, blobs[i].y - blobs[k].y) / sigma;
            if (k != i) density += exp(-distance * distance / 2) / (sigma * sigma);
        }
        likelihood += log(density);
    }
    return likelihood;
}

static void sigma_is_the_likeliest(void **state) {
    (void)state;
    fv_blob blobs[COUNT];
    scatter(blobs);
    double best = leave_one_out(blobs, fv_parzen_sigma(blobs, COUNT, 0.1f));
    for (int sigma = 1; sigma < 100; sigma++)
        assert_true(leave_one_out(blobs, sigma) < best + 1e-3);

    fv_blob pair[] = {blob_at(0, 0, 1), blob_at(6, 8, 1)}, same[] = {pair[1], pair[1]};
    assert_near(fv_parzen_sigma(pair, 2, 1), 10 / sqrt(2), 1e-4);
    assert_near(fv_parzen_sigma(same, 2, 1.5f), 1.5, 0);
    assert_near(fv_parzen_sigma(pair, 1, 1.5f), 1.5, 0);
}

/* With m blobs on one point and one far off, eq. 2 drops that one if (m + 1)^2 > 3 ln m: always. */
static void equation_2_drops_the_lone_blob_and_keeps_equals(void **state) {
    (void)state;
    fv_blob blobs[] = {blob_at(0, 0, 1), blob_at(0, 0, 1), blob_at(90, 0, 1), blob_at(90, 0, 1)};
    bool outlier[4];
    assert_ok(fv_parzen_outliers(blobs, 3, 2, outlier, &test_error));
    assert_true(!outlier[0] && !outlier[1] && outlier[2]);
    assert_ok(fv_parzen_outliers(blobs, 4, 2, outlier, &test_error));
    assert_true(!outlier[0] && !outlier[1] && !outlier[2] && !outlier[3]);
}

static void each_group_becomes_a_region(void **state) {
    (void)state;
    fv_blob items[COUNT];
    scatter(items);
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    assert_ok(fv_parzen_cluster(&(fv_blobs){items, COUNT, COUNT, 1, 1}, &regions, &test_error));
    assert_int_equal(regions.count, 2);
    assert_true(fv_box_overlap(regions.items[0].box, (fv_box){85, 85, 30, 30}) > 0.7);
    assert_true(fv_box_overlap(regions.items[1].box, (fv_box){285, 85, 30, 30}) > 0.7);
    assert_near(regions.items[1].score, 0.7, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sigma_is_the_likeliest),
        cmocka_unit_test(equation_2_drops_the_lone_blob_and_keeps_equals),
        cmocka_unit_test(each_group_becomes_a_region),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
