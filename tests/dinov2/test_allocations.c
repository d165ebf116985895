/* The network and all that uses it, with their allocations failed in turn. */
#include "reliability/failing_heap.h"

#include "dinov2/small_release.h"
#include "jobs/job_memory.h"
#include "reliability/no_sync.h"
#include "support/wares.h"

static fv_model *model;

static fv_status describe_with(const fv_model *network, double *result, fv_error *err) {
    uint8_t pixels[FV_PATCH_VALUES] = {200};
    fv_image patch = {pixels, FV_MODEL_PATCH, FV_MODEL_PATCH, 3, FV_PATCH_ROW};
    float tokens[2 * W];
    FV_TRY(fv_model_describe(network, &patch, tokens, err));
    *result = tokens[0] + tokens[W];
    return FV_OK;
}

static fv_status pack(double *result, fv_error *err) {
    fv_model fresh;
    FV_TRY(fv_network_pack(model->kind, &weights, &fresh, err));
    fv_status status = describe_with(&fresh, result, err);
    fv_bytes_free(&fresh.packed);
    return status;
}

static fv_status open_packed(double *result, fv_error *err) {
    fv_model *opened;
    FV_TRY(fv_release_open(&release, "own", FV_PRECISION_INT8, &opened, err));
    fv_status status = describe_with(opened, result, err);
    fv_model_destroy(opened);
    return status;
}

static void packing_and_opening(void **state) {
    (void)state;
    fail_each_allocation((workload){.run = pack});
    fail_each_allocation((workload){.run = open_packed});
}

static fv_recognition_options options_with_model(void) {
    fv_recognition_options options = fv_recognition_defaults();
    options.features = FV_FEATURE_HISTOGRAM | FV_FEATURE_DINOV2;
    options.model = model;
    return options;
}

static fv_recognizer *recognizer;
static fv_image photo;

static fv_status learn_name_and_find(double *result, fv_error *err) {
    fv_recognition_options options = options_with_model();
    FV_SCOPED(fv_detections_free) fv_detections found = {0};
    fv_lesson *lesson;
    fv_answer answer;
    FV_TRY(fv_lesson_create(&(fv_example){.picture = &photo}, 1, &options, &lesson, err));
    *result = fv_lesson_box(lesson, 0).w;
    fv_lesson_destroy(lesson);
    FV_TRY(fv_recognize(recognizer, &photo, 1, &answer, err));
    FV_TRY(fv_find(recognizer, &photo, &(fv_find_options){.untrusted = true}, &found, err));
    *result += answer.score + (found.count ? found.items->score : 0);
    return FV_OK;
}

static void recognition(void **state) {
    (void)state;
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    assert_ok(fv_memory_open("m", FV_MEMORY_CREATE, &memory, &test_error));
    fv_recognition_options options = options_with_model();
    fv_lesson *lesson;
    assert_ok(test_ware_lesson(0, 1, &options, &lesson, &test_error));
    assert_ok(fv_lesson_teach(lesson, memory, "cup", &(size_t){0}, &test_error));
    fv_lesson_destroy(lesson);
    assert_ok(fv_recognizer_create(memory, &options, &recognizer, &test_error));
    assert_ok(test_ware_photo(0, 1, &photo, &test_error));
    fail_each_allocation((workload){.run = learn_name_and_find, .sample = 8});
    fv_image_free(&photo);
    fv_recognizer_destroy(recognizer);
}

/* Each of the real network's layers allocates as the first does. */
static int prepare(void **state) {
    heap_install();
    bool thorough = test_is_thorough();
    release.layers = 1;
    if (make_release(state) || enter_cache(state)) return -1;
    if (thorough) setenv("FOVEA_THOROUGH", "1", true); /* The environment has been cleared. */
    test_write_file("own/" FV_WEIGHTS_FILE, weights.data, weights.size);
    assert_ok(fv_release_open(&release, "own", FV_PRECISION_INT8, &model, &test_error));
    return 0;
}

static int finish(void **state) {
    fv_model_destroy(model);
    return free_release(state) || test_leave_scratch(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packing_and_opening),
        cmocka_unit_test(recognition),
    };
    return cmocka_run_group_tests(tests, prepare, finish);
}
