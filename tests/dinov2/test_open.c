#include "dinov2/small_release.h"

#include <glob.h>

#define OWN_FILE "own/" FV_WEIGHTS_FILE

static fv_status open_own(fv_precision precision, fv_model **model) {
    return fv_release_open(&release, "own", precision, model, &test_error);
}

/* Returns whether the packed weights came from the cache. */
static bool opens_well(fv_precision precision) {
    fv_model *model;
    assert_ok(open_own(precision, &model));
    bool mapped = model->mapped;
    check_and_destroy(model);
    return mapped;
}

static char *packed_path(const char *pattern) {
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    char *path = fv_duplicate_text(found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static void each_precision_is_packed_once(void **state) {
    (void)state;
    test_write_file(OWN_FILE, weights.data, weights.size);
    assert_false(opens_well(FV_PRECISION_INT8));
    assert_false(opens_well(FV_PRECISION_F32));
    assert_true(opens_well(FV_PRECISION_INT8));
    assert_true(opens_well(FV_PRECISION_F32));
    assert_ok(fv_file_write(OWN_FILE, &weights, &test_error)); /* The same bytes in a new file. */
    assert_true(opens_well(FV_PRECISION_INT8));
}

static void damaged_packed_weights_are_rebuilt(void **state) {
    (void)state;
    test_write_file(OWN_FILE, weights.data, weights.size);
    opens_well(FV_PRECISION_INT8);
    FV_OWNED char *packed = packed_path(CACHE "/*-int8.packed");
    change_a_byte(packed);
    assert_false(opens_well(FV_PRECISION_INT8));
    assert_int_equal(truncate(packed, 1000), 0);
    assert_false(opens_well(FV_PRECISION_INT8));
    assert_true(opens_well(FV_PRECISION_INT8));
}

static void a_damaged_file_is_refused_even_after_it_was_packed(void **state) {
    (void)state;
    test_write_file(OWN_FILE, weights.data, weights.size);
    opens_well(FV_PRECISION_INT8);
    change_a_byte(OWN_FILE);
    fv_model *model;
    for (int attempt = 0; attempt < 2; attempt++)
        assert_fails(open_own(FV_PRECISION_INT8, &model), FV_ERR_FORMAT, "its SHA-256 is");
    assert_null(model);
    test_write_text(OWN_FILE, "version https://git-lfs.github.com/spec/v1\n");
    assert_fails(open_own(FV_PRECISION_INT8, &model), FV_ERR_FORMAT, OWN_FILE ": this is damaged");
}

static void another_model_is_refused(void **state) {
    (void)state;
    test_write_file(OWN_FILE, weights.data, weights.size);
    fv_model *model;
    assert_fails(fv_model_open("own", FV_PRECISION_INT8, &model, &test_error), FV_ERR_FORMAT,
                 "not the model.safetensors of facebook/dinov2-small");
}

static void what_is_missing_is_named(void **state) {
    (void)state;
    fv_model *model;
    assert_fails(open_own(FV_PRECISION_INT8, &model), FV_ERR_NOT_FOUND,
                 "own: this is not a folder");
    test_write_text("own/config.json", "{}");
    assert_fails(open_own(FV_PRECISION_INT8, &model), FV_ERR_NOT_FOUND, OWN_FILE);
}

static void it_opens_without_a_usable_cache(void **state) {
    (void)state;
    test_write_file(OWN_FILE, weights.data, weights.size);
    test_write_text("cache", "a file where the folder should be");
    assert_false(opens_well(FV_PRECISION_INT8));
    unsetenv("XDG_CACHE_HOME");
    assert_false(opens_well(FV_PRECISION_INT8));
    setenv("HOME", "home", true);
    assert_false(opens_well(FV_PRECISION_INT8));
    assert_true(fv_is_folder("home/.cache/fovea/small"));
}

static void the_checksum_is_sha256(void **state) {
    (void)state;
    char digits[FV_SHA256_DIGITS + 1];
    fv_sha256(&(fv_bytes){(uint8_t[]){'a', 'b', 'c'}, 3}, digits);
    assert_string_equal(digits, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cache_test(each_precision_is_packed_once),
        cache_test(damaged_packed_weights_are_rebuilt),
        cache_test(a_damaged_file_is_refused_even_after_it_was_packed),
        cache_test(another_model_is_refused),
        cache_test(what_is_missing_is_named),
        cache_test(it_opens_without_a_usable_cache),
        cmocka_unit_test(the_checksum_is_sha256),
    };
    return cmocka_run_group_tests(tests, make_release, free_release);
}
