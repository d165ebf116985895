/* A whole search, with its allocations failed in turn. */
#include "reliability/failing_heap.h"

#include "reliability/no_sync.h"
#include "sim/searches.h"

#include <fovea/search_job.h>

#define WORLD                                                                                      \
    "room: [3, 2]\nrobot: {at: [0.7, 1], camera_width: 160}\n"                                     \
    "things: [{" CEREAL ", at: [2.2, 1], turn: 90}]"

static const char *const names[] = {"cereal"};
static fv_recognizer *recognizer;
static fv_method method;

static fv_status search(double *result, fv_error *err) {
    TRIAL(run);
    fv_pilot_options piloting = fv_pilot_defaults();
    fv_search_options options = fv_search_defaults();
    options.method = method;
    options.names = names;
    options.name_count = 1;
    options.time_limit = 40;
    options.collect = options.approach = options.return_home = test_is_thorough();
    FV_TRY(fv_sim_open("world.yaml", 0, &run.sim, err));
    FV_TRY(fv_pilot_create(fv_sim_robot(run.sim), &piloting, &run.pilot, err));
    FV_TRY(fv_search_create(run.pilot, recognizer, &options, &run.search, err));
    while (fv_search_phase_now(run.search) != FV_SEARCH_OVER)
        FV_TRY(fv_search_step(run.search, err));
    FV_TRY(fv_search_observe(run.search, &run.view, err));
    if (!run.view.look_count) return fv_fail(err, FV_ERR_NOT_FOUND, "it looked at nothing");
    *result = run.view.distance + run.view.objects->score + (double)run.view.collection_count;
    return FV_OK;
}

static void search_by(fv_method chosen) {
    fv_recognition_options options = fv_recognition_defaults();
    options.method = method = chosen;
    fv_memory *memory;
    assert_ok(fv_memory_open("memory.fovea", FV_MEMORY_EXISTING, &memory, &test_error));
    assert_ok(fv_recognizer_create(memory, &options, &recognizer, &test_error));
    fv_memory_close(memory);
    fail_each_allocation((workload){.run = search, .sample = 6, .most_per_caller = 2});
    fv_recognizer_destroy(recognizer);
}

static void the_search(void **state) {
    (void)state;
    if (!test_is_thorough()) test_skip_if_sanitized();
    search_by(FV_METHOD_DEFAULT);
    if (test_is_thorough()) search_by(FV_METHOD_PAPER);
}

static void count_report(void *user, const char *json, const char *text) {
    (void)text;
    *(double *)user += strstr(json, "\"missing\"") != NULL;
}

static char output[32];

static void choose_new_folder(void) {
    static int runs;
    snprintf(output, sizeof output, "run%d", runs++);
}

static fv_status search_and_report(double *result, fv_error *err) {
    fv_job job = {.memory = "memory.fovea", .features = "histogram", .on_result = count_report};
    job.user = result;
    fv_search_request request = {
        .names = {names, 1}, .robot = "sim:world.yaml", .output = output, .time_limit = 2};
    return fv_job_search(&job, &request, err);
}

static void the_verb(void **state) {
    (void)state;
    if (!test_is_thorough()) test_skip_if_sanitized();
    fail_each_allocation((workload){.run = search_and_report,
                                    .prepare = choose_new_folder,
                                    .sample = 100,
                                    .most_per_caller = 1});
}

static int set_the_scene(void **state) {
    if (test_enter_scratch(state)) return -1;
    heap_install();
    teach_cereal();
    test_write_text("world.yaml", WORLD);
    return 0;
}

int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_search),
        cmocka_unit_test(the_verb),
    };
    return cmocka_run_group_tests(tests, set_the_scene, test_leave_scratch);
}
