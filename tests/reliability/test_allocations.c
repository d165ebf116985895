/* Each part of the core, with its allocations failed in turn. */
#include "reliability/failing_heap.h"

#include "image/resize.h"
#include "mapping/pose.h"
#include "recognition/shop.h"
#include "reliability/no_sync.h"
#include "support/laser.h"
#include "support/stage.h"

#include <fovea/attention.h>
#include <fovea/navigation.h>
#include <fovea/sift.h>
#include <fovea/watch.h>

#include <unistd.h>

static fv_image photo, scene;
static fv_method method;

static void each_method(workload work) {
    for (method = FV_METHOD_DEFAULT; method <= FV_METHOD_PAPER; method++)
        fail_each_allocation(work);
    method = FV_METHOD_DEFAULT;
}

static fv_recognition_options options_now(void) {
    fv_recognition_options options = shop_options();
    options.method = method;
    return options;
}

static fv_status attend_and_match(double *result, fv_error *err) {
    fv_attention_options attention = fv_attention_defaults();
    fv_sift_options sift = fv_sift_defaults();
    attention.method = method;
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    FV_SCOPED(fv_features_free) fv_features features = {0};
    FV_SCOPED(fv_matches_free) fv_matches matches = {0};
    FV_TRY(fv_attend(&photo, &attention, &regions, err));
    FV_TRY(fv_sift(&photo, &sift, &features, err));
    FV_TRY(fv_match_features(&features, &features, 0.8f, &matches, err));
    *result = (double)matches.count + (regions.count ? regions.items[0].score : 0);
    return FV_OK;
}

static void attention_and_features(void **state) {
    (void)state;
    each_method((workload){.run = attend_and_match});
}

static fv_status make_lesson(double *result, fv_error *err) {
    fv_recognition_options options = options_now();
    fv_lesson *lesson;
    FV_TRY(fv_lesson_create(&(fv_example){.picture = &photo}, 1, &options, &lesson, err));
    *result = fv_lesson_box(lesson, 0).w;
    fv_lesson_destroy(lesson);
    return FV_OK;
}

static void a_lesson(void **state) {
    (void)state;
    fail_each_allocation((workload){.run = make_lesson});
}

static fv_lesson *ready_lesson;

static void copy_memory(void) {
    unlink("m-journal");
    test_copy_file("whole", "m");
}

static fv_status change_memory(double *result, fv_error *err) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_SCOPED(fv_objects_free) fv_objects objects = {0};
    FV_SCOPED(fv_view_free) fv_view view = {0};
    fv_change change;
    size_t views;
    FV_TRY(fv_memory_open("m", FV_MEMORY_CREATE, &memory, err));
    FV_TRY(fv_lesson_teach(ready_lesson, memory, "tin", &views, err));
    FV_TRY(fv_memory_merge(memory, "tin", "cup", err));
    FV_TRY(fv_memory_undo(memory, &change, err));
    FV_TRY(fv_memory_purge(memory, "cup", err));
    FV_TRY(fv_memory_list(memory, &objects, err));
    FV_TRY(fv_memory_view(memory, "tin", 0, &view.picture, &view.mask, err));
    *result = (double)(objects.count + 10 * strlen(change.summary)) + 1000 * view.mask.width;
    return FV_OK;
}

static void changes_to_a_memory(void **state) {
    (void)state;
    fv_recognition_options options = options_now();
    assert_ok(test_ware_lesson(5, 1, &options, &ready_lesson, &test_error));
    fail_each_allocation((workload){.run = change_memory, .prepare = copy_memory});
    fv_lesson_destroy(ready_lesson);
}

static fv_status open_recognizer(double *result, fv_error *err) {
    fv_recognition_options options = options_now();
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    SCOPED_RECOGNIZER *recognizer = NULL;
    FV_TRY(fv_memory_open("m", FV_MEMORY_EXISTING, &memory, err));
    FV_TRY(fv_recognizer_create(memory, &options, &recognizer, err));
    *result = fv_recognizer_twin(recognizer, "cup") != NULL;
    return FV_OK;
}

static void copy_memory_less_a_cache(void) {
    copy_memory();
    run_sql("m", "DELETE FROM view_caches WHERE view = 1 AND kind = 'look'");
}

static void a_recognizer_that_rebuilds_a_cache(void **state) {
    (void)state;
    each_method((workload){.run = open_recognizer, .prepare = copy_memory_less_a_cache});
}

static const fv_recognizer *ready_recognizer;

static fv_status name_and_find(double *result, fv_error *err) {
    FV_SCOPED(fv_detections_free) fv_detections found = {0};
    fv_answer answer;
    FV_TRY(fv_recognize(ready_recognizer, &photo, 1, &answer, err));
    FV_TRY(fv_find(ready_recognizer, &scene, &(fv_find_options){.untrusted = true}, &found, err));
    *result = answer.score;
    for (size_t i = 0; i < found.count; i++) *result += found.items[i].score;
    return FV_OK;
}

static void naming_and_finding(void **state) {
    (void)state;
    for (method = FV_METHOD_DEFAULT; method <= FV_METHOD_PAPER; method++) {
        SCOPED_RECOGNIZER *recognizer = open_with("whole", options_now());
        ready_recognizer = recognizer;
        fail_each_allocation((workload){.run = name_and_find});
    }
    method = FV_METHOD_DEFAULT;
}

/* The index is made for three objects here. The shelf is how a big memory reads them. */
static fv_status use_index(double *result, fv_error *err) {
    fv_recognition_options options = shop_options();
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_SCOPED(fv_gallery_free) fv_gallery gallery = {0};
    FV_SCOPED(fv_loan_end) fv_loan loan = {0};
    FV_TRY(fv_memory_open("m", FV_MEMORY_EXISTING, &memory, err));
    FV_TRY(fv_memory_catalogue(memory, &gallery.catalogue, err));
    gallery.objects = fv_alloc_zero(gallery.catalogue.object_count, sizeof *gallery.objects);
    if (!gallery.objects) return fv_out_of_memory(err);
    FV_TRY(fv_index_open(memory, &gallery.catalogue, NULL, &options, &gallery.index, err));
    FV_TRY(fv_shelf_create(memory, &gallery.catalogue, &options, gallery.objects, 1, &gallery.shelf,
                           err));
    FV_TRY(fv_gallery_borrow(&gallery, (size_t[]){0, 2}, 2, &loan, err));
    fv_features features = fv_description_features(loan.shortlist.objects[0]->views, false);
    float support[3] = {0};
    FV_TRY(fv_index_vote(gallery.index, &features, support, err));
    *result = support[0] + (double)gallery.index->shards->bytes.size;
    return FV_OK;
}

static void copy_memory_less_a_shard(void) {
    unlink("m-journal");
    test_copy_file("indexed", "m");
    run_sql("m", "DELETE FROM shared_caches WHERE kind != 'vocabulary'");
}

static fv_status train_vocabulary(double *result, fv_error *err) {
    FV_SCOPED(fv_vocabulary_free) fv_vocabulary vocabulary = {0};
    FV_TRY(fv_vocabulary_train(&vocabulary.centres, err));
    *result = vocabulary.centres.data[0];
    return fv_vocabulary_prepare(&vocabulary, err);
}

static void the_index(void **state) {
    (void)state;
    test_copy_file("whole", "indexed");
    teach_wares("indexed", 1, 2);
    fv_recognition_options options = shop_options();
    options.shortlist = 1;
    SCOPED_RECOGNIZER *recognizer = open_with("indexed", options);
    assert_non_null(recognizer->gallery.index);
    ready_recognizer = recognizer;
    fail_each_allocation(
        (workload){.run = use_index, .prepare = copy_memory_less_a_shard, .sample = 8});
    fail_each_allocation((workload){.run = name_and_find, .sample = 8});
    if (test_is_thorough()) fail_each_allocation((workload){.run = train_vocabulary});
}

static fv_image frames[STAGE_ACT_FRAMES];

static fv_status observe(double *result, fv_error *err) {
    fv_observer_options options = fv_observer_defaults();
    fv_observer *observer = NULL;
    fv_status status = fv_observer_create(&options, &observer, err);
    for (int i = 0; i < STAGE_ACT_FRAMES && status == FV_OK; i++) {
        fv_video_frame frame = {.picture = frames[i], .index = i, .time = (double)i / STAGE_FPS};
        fv_observation seen;
        status = fv_observer_step(observer, &frame, &seen, err);
        if (status == FV_OK) *result += seen.track.box.x;
    }
    const fv_shown *shown = status == FV_OK ? fv_observer_finish(observer) : NULL;
    if (shown) *result += (double)shown->count;
    fv_observer_destroy(observer);
    return status;
}

static void following_a_showing(void **state) {
    (void)state;
    for (int i = 0; i < STAGE_ACT_FRAMES; i++) {
        stage act = stage_act("1", i);
        assert_ok(fv_resize_by(stage_draw(&act), 0.5f, &frames[i], &test_error));
    }
    fail_each_allocation((workload){.run = observe});
    for (int i = 0; i < STAGE_ACT_FRAMES; i++) fv_image_free(&frames[i]);
}

/* A robot that plays back a drive, whatever it is told. */
static fv_grid plan;
static test_drive drive;
static size_t played;

static fv_status play_scan(void *self, fv_robot_state *state, fv_error *err) {
    (void)self, (void)err;
    const test_reading *reading = &drive.items[played++ % drive.count];
    *state = (fv_robot_state){.time = reading->scan.time,
                              .scan = reading->scan,
                              .odometry = reading->odometry,
                              .bumper = played == 3};
    return FV_OK;
}

static fv_status ignore_command(void *self, fv_velocity velocity, fv_error *err) {
    (void)self, (void)velocity, (void)err;
    return FV_OK;
}

static fv_status explore_in(fv_pilot *pilot, double *result, fv_error *err) {
    fv_explorer *explorer;
    FV_TRY(fv_explorer_create(pilot, &explorer, err));
    fv_pilot_go(pilot, (fv_point2){3, 2}, NULL);
    const fv_frontier *frontiers;
    size_t count = 0;
    fv_status status = FV_OK;
    while (played < drive.count && status == FV_OK) status = fv_pilot_step(pilot, err);
    if (status == FV_OK) status = fv_pilot_refine(pilot, err);
    if (status == FV_OK) status = fv_explorer_frontiers(explorer, &frontiers, &count, err);
    *result = (double)count + fv_pilot_pose(pilot).x;
    fv_explorer_destroy(explorer);
    return status;
}

static fv_status pilot_on_a_saved_map(double *result, fv_error *err) {
    static const fv_point2 area[] = {{0, 0}, {4, 0}, {4, 4}, {0, 4}};
    const fv_robot robot = {
        .body = {.radius = 0.2f, .max_speed = {1, 1}, .max_acceleration = {1, 1}},
        .sense = play_scan,
        .drive = ignore_command};
    fv_pilot_options options = fv_pilot_defaults();
    options.map = options.keep_out = &plan;
    options.area = area;
    options.area_corners = FV_COUNT(area);
    options.slam.particles = 2;
    fv_pilot *pilot;
    played = 0;
    FV_TRY(fv_pilot_create(&robot, &options, &pilot, err));
    fv_status status = explore_in(pilot, result, err);
    fv_pilot_destroy(pilot);
    return status;
}

static fv_status localise(double *result, fv_error *err) {
    fv_localiser *localiser;
    FV_TRY(fv_localiser_create(&plan, NULL, &localiser, err));
    fv_status status =
        fv_localiser_add_scan(localiser, &drive.items->scan, drive.items->odometry, err);
    *result = fv_localiser_pose(localiser).x;
    fv_localiser_destroy(localiser);
    return status;
}

static void mapping_and_driving(void **state) {
    (void)state;
    static const fv_point2 route[] = {{1, 1}, {2.5, 1}, {2.5, 2}};
    plan = test_plan(5, 3);
    test_plan_block(&plan, 3.5, 0, 0.3, 1);
    drive = test_drive_through(&plan, test_hobby_rig(), route, FV_COUNT(route));
    fail_each_allocation((workload){.run = pilot_on_a_saved_map});
    fail_each_allocation((workload){.run = localise});
    test_drive_free(&drive);
    fv_grid_free(&plan);
}

static int prepare(void **state) {
    if (test_enter_scratch(state)) return -1;
    heap_install();
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("whole");
    fv_recognition_options options = shop_options();
    for (size_t ware = 0, views; ware < 2; ware++) {
        fv_lesson *lesson;
        assert_ok(test_ware_lesson(3 * ware, 2, &options, &lesson, &test_error));
        assert_ok(fv_lesson_teach(lesson, memory, ware ? "pen" : "cup", &views, &test_error));
        fv_lesson_destroy(lesson);
    }
    FV_SCOPED(fv_image_free) fv_image large = photo_of(0, 1);
    assert_ok(fv_resize_by(&large, 0.5f, &photo, &test_error));
    scene = photo_of(0, 2);
    return 0;
}

static int finish(void **state) {
    fv_image_free(&photo);
    fv_image_free(&scene);
    return test_leave_scratch(state);
}

int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(attention_and_features),
        cmocka_unit_test(a_lesson),
        cmocka_unit_test(changes_to_a_memory),
        cmocka_unit_test(a_recognizer_that_rebuilds_a_cache),
        cmocka_unit_test(naming_and_finding),
        cmocka_unit_test(the_index),
        cmocka_unit_test(following_a_showing),
        cmocka_unit_test(mapping_and_driving),
    };
    return cmocka_run_group_tests(tests, prepare, finish);
}
