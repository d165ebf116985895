/* A release of 3 MB, and tests that each start with an empty cache in their scratch folder. */
#pragma once

#include "dinov2/random_model.h"
#include "io/file.h"
#include "jobs/model/release.h"
#include "support/scratch.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define CACHE "cache/fovea/small"
#define cache_test(function)                                                                       \
    cmocka_unit_test_setup_teardown(function, enter_cache, test_leave_scratch)

static fv_bytes weights;
static fv_release release = {.repository = "maker/small", .revision = "abc"};

static inline int make_release(void **state) {
    (void)state;
    weights = random_model_file(release.layers);
    release.size = weights.size;
    fv_sha256(&weights, release.sha256);
    return 0;
}

static inline int free_release(void **state) {
    (void)state;
    fv_bytes_free(&weights);
    return 0;
}

static inline int enter_cache(void **state) {
    char here[PATH_MAX];
    if (test_enter_scratch(state) != 0 || !getcwd(here, sizeof here)) return 1;
    FV_OWNED char *cache = fv_path_join(here, "cache");
    clearenv(); /* Of the user's own model, hub and proxies. */
    return setenv("XDG_CACHE_HOME", cache, true);
}

/** Asserts that `model` gives what the release's weights give, and destroys it. */
static inline void check_and_destroy(fv_model *model) {
    fv_model fresh;
    assert_ok(fv_network_pack(model->kind, &weights, &fresh, &test_error));
    FV_SCOPED(fv_image_free) fv_image picture = drawn_picture(1, 1);
    float got[2 * W], want[2 * W];
    assert_ok(fv_model_describe(model, &picture, got, &test_error));
    assert_ok(fv_model_describe(&fresh, &picture, want, &test_error));
    assert_memory_equal(got, want, sizeof want);
    fv_bytes_free(&fresh.packed);
    fv_model_destroy(model);
}

static inline void change_a_byte(const char *path) {
    FV_SCOPED(fv_bytes_free) fv_bytes file = test_read_file(path);
    file.data[file.size - 2] ^= 1;
    assert_ok(fv_file_write(path, &file, &test_error));
}
