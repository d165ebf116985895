/* DINOv2 through the command. Tests that need the model are skipped where it cannot be had. */
#include "support/command.h"
#include "support/studio.h"

#include <fovea/model.h>
#include <fovea/photo.h>

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define ALL "FOVEA_FEATURES="

static void require_model(void) {
#ifdef __SANITIZE_ADDRESS__
    skip(); /* There a lesson takes minutes. */
#endif
    fv_model *model;
    fv_status status = fv_model_open_default(NULL, &model, &test_error);
    if (status == FV_ERR_IO) {
        print_message("%s\n", test_error.message);
        skip();
    }
    assert_ok(status);
    fv_model_destroy(model);
}

static void save_portrait(const test_thing *thing, int view, const char *path) {
    FV_SCOPED(fv_image_free) fv_image picture = test_portrait(thing, view, NULL);
    assert_ok(fv_photo_write(path, &picture, &test_error));
}

static size_t features_used(void) {
    return json_array_size(test_array(test_line(0), "features"));
}

static void offline_it_says_so_once_and_goes_on(void **state) {
    (void)state;
    char folder[PATH_MAX], cache[PATH_MAX + 32];
    snprintf(cache, sizeof cache, "XDG_CACHE_HOME=%s/cache", getcwd(folder, sizeof folder));
    save_portrait(&test_tea, 0, "a.png");
    run_fovea(0, "learn", "tea", "a.png");
    run_fovea(0, ALL, cache, "FOVEA_MODEL=", "HF_HUB_OFFLINE=1", "recognize", "a.png", "a.png",
              "--json");
    assert_int_equal(test_line_count(), 2);
    assert_string_equal(test_text(test_line(1), "object"), "tea");
    assert_int_equal(features_used(), 2);
    assert_contains(test_stderr(), "without DINOv2");
    assert_null(strstr(strstr(test_stderr(), "without DINOv2") + 1, "without DINOv2"));
    run_fovea(1, "FOVEA_FEATURES=dinov2", cache, "FOVEA_MODEL=", "HF_HUB_OFFLINE=1", "recognize",
              "a.png");
    assert_contains(test_stderr(), "HF_HUB_OFFLINE");
}

static void a_damaged_model_is_an_error_and_teaches_nothing(void **state) {
    (void)state;
    save_portrait(&test_tea, 0, "a.png");
    test_write_text("model/model.safetensors", "not weights");
    run_fovea(1, ALL, "FOVEA_MODEL=model", "learn", "tea", "a.png");
    assert_contains(test_stderr(), "model.safetensors");
    assert_false(test_file_exists("memory.fovea"));
}

static void an_older_memory_gains_the_model_with_no_new_lesson(void **state) {
    (void)state;
    require_model();
    save_portrait(&test_tea, 0, "tea.png");
    save_portrait(&test_ball, 0, "ball.png");
    save_portrait(&test_ball, 3, "asked.png");
    run_fovea(0, "learn", "tea", "tea.png");
    run_fovea(0, "learn", "ball", "ball.png");
    run_fovea(0, "recognize", "asked.png", "--features", "dinov2", "--json");
    assert_string_equal(test_text(test_line(0), "object"), "ball");
    run_fovea(0, ALL, "find", "asked.png", "--json");
    assert_int_equal(features_used(), 3);
    json_t *detections = test_array(test_line(0), "detections");
    assert_int_equal(json_array_size(detections), 1);
    assert_string_equal(test_text(json_array_get(detections, 0), "object"), "ball");
}

static void a_mislabelled_photo_is_set_aside_by_name(void **state) {
    (void)state;
    require_model();
    save_portrait(&test_ball, 0, "a.png");
    save_portrait(&test_tea, 0, "stranger.png");
    save_portrait(&test_ball, 1, "b.png");
    run_fovea(0, ALL, "learn", "ball", "a.png", "stranger.png", "b.png", "--json");
    assert_int_equal(test_number(test_line(0), "views"), 2);
    json_t *aside = test_array(test_line(0), "set_aside");
    assert_int_equal(json_array_size(aside), 1);
    assert_string_equal(test_text(json_array_get(aside, 0), "file"), "stranger.png");
    assert_contains(test_stderr(), "stranger.png: set aside");
    run_fovea(0, ALL, "learn", "ball", "stranger.png", "--json");
    assert_int_equal(test_number(test_line(0), "views"), 3);
}

/* The three photos show different things, so only its flat paint can give the cartoon away. */
static void a_cartoon_among_photos_is_set_aside(void **state) {
    (void)state;
    require_model();
    assert_int_equal(symlink(test_data("objects/dreambooth/teach"), "teach"), 0);
    run_fovea(0, ALL, "learn", "thing", "teach/dog/00.jpg", "teach/can/00.jpg",
              "teach/clock/00.jpg", "teach/red_cartoon/00.jpg", "--json");
    assert_int_equal(test_number(test_line(0), "views"), 3);
    assert_contains(test_stderr(), "red_cartoon/00.jpg: set aside, since it seems to be a drawing");
    run_fovea(0, ALL, "learn", "mascot", "teach/red_cartoon", "teach/red_cartoon/00.jpg", "--json");
    assert_null(json_object_get(test_line(0), "set_aside"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(offline_it_says_so_once_and_goes_on),
        scratch_test(a_damaged_model_is_an_error_and_teaches_nothing),
        scratch_test(an_older_memory_gains_the_model_with_no_new_lesson),
        scratch_test(a_mislabelled_photo_is_set_aside_by_name),
        scratch_test(a_cartoon_among_photos_is_set_aside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
