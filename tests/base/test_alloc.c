#include "base/alloc.h"
#include "support/check.h"

static void blocks_are_aligned_and_never_null_for_nothing(void **state) {
    (void)state;
    for (size_t count = 0; count < 70; count++) {
        FV_OWNED uint8_t *block = fv_alloc_zero(count, 3);
        assert_non_null(block);
        assert_int_equal((uintptr_t)block % 64, 0);
        for (size_t i = 0; i < 3 * count; i++) assert_int_equal(block[i], 0);
    }
    FV_OWNED int *none = fv_duplicate(NULL, 0, sizeof *none);
    assert_non_null(none);
    FV_OWNED char *text = fv_duplicate_text("mug");
    assert_string_equal(text, "mug");
}

static void sizes_that_overflow_are_refused(void **state) {
    (void)state;
    assert_null(fv_alloc(SIZE_MAX / 2 + 2, 2));
    assert_null(fv_alloc_zero(SIZE_MAX, 1));
    assert_null(fv_duplicate("", SIZE_MAX / 4, 8));
}

static void an_array_keeps_its_items_as_it_grows_or_fails_to(void **state) {
    (void)state;
    FV_OWNED size_t *items = NULL;
    size_t capacity = 0, count = 0;
    for (; count < 1000; count++) {
        assert_true(FV_RESERVE(items, capacity, count + 1));
        items[count] = count * count;
    }
    assert_int_equal(capacity, 1024);
    assert_false(FV_RESERVE(items, capacity, SIZE_MAX / 2));
    assert_int_equal(capacity, 1024);
    assert_true(FV_RESERVE(items, capacity, 5000));
    assert_int_equal(capacity, 5000);
    for (size_t i = 0; i < count; i++) assert_int_equal(items[i], i * i);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_aligned_and_never_null_for_nothing),
        cmocka_unit_test(sizes_that_overflow_are_refused),
        cmocka_unit_test(an_array_keeps_its_items_as_it_grows_or_fails_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
