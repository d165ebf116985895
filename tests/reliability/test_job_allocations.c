/* The verbs from end to end, with their allocations failed in turn. None is forked, since libvips
 * has threads of its own. */
#include "reliability/failing_heap.h"

#include "image/resize.h"
#include "io/file.h"
#include "recognition/shop.h"
#include "reliability/no_sync.h"

#include <fovea/jobs.h>
#include <fovea/photo.h>

#include <ftw.h>

#define NAMES(...)                                                                                 \
    ((fv_strings){(const char *[]){__VA_ARGS__}, FV_COUNT(((const char *[]){__VA_ARGS__}))})

static void add_to_digest(void *user, const char *json, const char *text) {
    (void)text;
    const double prime = 1000000007;
    double *digest = user;
    while (*json) *digest = fmod(*digest * UINT8_MAX + (unsigned char)*json++, prime);
}

static fv_job job_for(double *result) {
    return (fv_job){
        .memory = "work/m", .features = "histogram", .on_result = add_to_digest, .user = result};
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void start_afresh(void) {
    nftw("work", remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    test_copy_file("whole", "work/m");
}

static fv_status ask(double *result, fv_error *err) {
    fv_job job = job_for(result);
    FV_TRY(fv_job_recognize(&job, NAMES("photos"), err));
    FV_TRY(fv_job_find(&job, &(fv_find_request){NAMES("photos/a.png"), NAMES("cup"), .all = true},
                       err));
    FV_TRY(fv_job_attend(&job, NAMES("photos/a.png"), NULL, err));
    return fv_job_match(&job, "photos/a.png", NAMES("photos/a.png"), NULL, err);
}

static void questions(void **state) {
    (void)state;
    fail_each_allocation((workload){.run = ask, .prepare = start_afresh, .sample = 32});
}

static fv_status learn(double *result, fv_error *err) {
    fv_job job = job_for(result);
    return fv_job_learn(&job, "tin", NAMES("photos"), (fv_box){0}, err);
}

static fv_status learn_tree(double *result, fv_error *err) {
    fv_job job = job_for(result);
    job.memory = "work/new";
    return fv_job_learn_tree(&job, "tree", err);
}

static fv_status keep_house(double *result, fv_error *err) {
    fv_job job = job_for(result);
    FV_TRY(fv_job_rename(&job, "cup", "mug", err));
    FV_TRY(fv_job_forget(&job, NAMES("mug"), false, err));
    FV_TRY(fv_job_undo(&job, err));
    FV_TRY(fv_job_list(&job, err));
    return fv_job_export(&job, "work/tree", err);
}

static void lessons_and_upkeep(void **state) {
    (void)state;
    fail_each_allocation((workload){.run = learn, .prepare = start_afresh, .sample = 48});
    fail_each_allocation((workload){.run = learn_tree, .prepare = start_afresh, .sample = 12});
    fail_each_allocation((workload){.run = keep_house, .prepare = start_afresh, .sample = 16});
}

/* Its result tells how long it took, so the map's own file stands for it. */
static fv_status map(double *result, fv_error *err) {
    FV_TRY(fv_job_map(&(fv_job){0}, &(fv_map_request){.input = "log", .output = "work/map.yaml"},
                      err));
    FV_SCOPED(fv_bytes_free) fv_bytes yaml = {0};
    FV_TRY(fv_file_read("work/map.yaml", SIZE_MAX, &yaml, err));
    *result = (double)yaml.size;
    return FV_OK;
}

static void mapping_a_log(void **state) {
    (void)state;
    test_write_text("log", "FLASER 4 1.2 1.2 1.25 1.3 0 0 0 0 0 0 1.5 host 0.1\n"
                           "FLASER 4 1.1 1.1 1.15 1.2 0.4 0 0 0.4 0 0 1.6 host 0.2\n");
    fail_each_allocation((workload){.run = map, .prepare = start_afresh, .sample = 8});
}

static int prepare(void **state) {
    if (test_enter_scratch(state)) return -1;
    heap_install();
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("whole");
    fv_recognition_options options = shop_options();
    fv_lesson *lesson;
    assert_ok(test_ware_lesson(0, 1, &options, &lesson, &test_error));
    assert_ok(fv_lesson_teach(lesson, memory, "cup", &(size_t){0}, &test_error));
    fv_lesson_destroy(lesson);
    assert_ok(fv_job_export(&(fv_job){.memory = "whole"}, "tree", &test_error));
    FV_SCOPED(fv_image_free) fv_image large = photo_of(0, 1), photo = {0};
    assert_ok(fv_resize_by(&large, 0.4f, &photo, &test_error));
    test_write_text("photos/notes.txt", "no photo");
    assert_ok(fv_photo_write("photos/a.png", &photo, &test_error));
    return 0;
}

int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(questions),
        cmocka_unit_test(lessons_and_upkeep),
        cmocka_unit_test(mapping_a_log),
    };
    return cmocka_run_group_tests(tests, prepare, test_leave_scratch);
}
