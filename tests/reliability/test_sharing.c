/* Processes that share a memory, and threads that share the library. The second kind is what a
 * build with FOVEA_THREAD_SANITIZE is for. */
#include "base/maths.h"
#include "codec/codec.h"
#include "io/file.h"
#include "recognition/shop.h"
#include "reliability/no_sync.h"
#include "reliability/thorough.h"
#include "support/laser.h"
#include "support/stage.h"

#include <fovea/attention.h>
#include <fovea/jobs.h>

#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WRITERS = 2, READERS = 2, LESSON_VIEWS = 2 };

static void destroy_lesson(fv_lesson **lesson) {
    fv_lesson_destroy(*lesson);
}

static size_t rounds(void) {
    return test_is_thorough() ? 200 : 2;
}

/* Each round teaches two objects, and then merges or forgets one. */
static fv_status write_lessons(size_t writer, fv_error *err) {
    fv_recognition_options options = shop_options();
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_SCOPED(destroy_lesson) fv_lesson *first = NULL;
    FV_SCOPED(destroy_lesson) fv_lesson *second = NULL;
    FV_TRY(test_ware_lesson(1 + 2 * writer, LESSON_VIEWS, &options, &first, err));
    FV_TRY(test_ware_lesson(2 + 2 * writer, LESSON_VIEWS, &options, &second, err));
    FV_TRY(fv_memory_open("m", FV_MEMORY_EXISTING, &memory, err));
    const char *kept = writer ? "b" : "a", *passing = writer ? "y" : "x";
    for (size_t round = 0, views; round < rounds(); round++) {
        if (round) FV_TRY(fv_memory_purge(memory, kept, err));
        FV_TRY(fv_lesson_teach(first, memory, kept, &views, err));
        FV_TRY(fv_lesson_teach(second, memory, passing, &views, err));
        FV_TRY(round % 2 ? fv_memory_merge(memory, passing, kept, err)
                         : fv_memory_forget(memory, passing, err));
    }
    return FV_OK;
}

static fv_status read_once(const fv_image *photo, fv_error *err) {
    fv_recognition_options options = shop_options();
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_SCOPED(fv_objects_free) fv_objects objects = {0};
    SCOPED_RECOGNIZER *recognizer = NULL;
    FV_TRY(fv_memory_open("m", FV_MEMORY_EXISTING, &memory, err));
    FV_TRY(fv_memory_list(memory, &objects, err));
    for (size_t i = 0; i < objects.count; i++)
        if (strcmp(objects.items[i].name, "cup") != 0 && objects.items[i].views % LESSON_VIEWS)
            return fv_fail(err, FV_ERR_FORMAT, "half of a lesson is there");
    fv_answer answer;
    FV_TRY(fv_recognizer_create(memory, &options, &recognizer, err));
    FV_TRY(fv_recognize(recognizer, photo, 1, &answer, err));
    if (strcmp(answer.best, "cup") == 0) return FV_OK;
    return fv_fail(err, FV_ERR_FORMAT, "the cup was taken for %s", answer.best);
}

static fv_status take_part(size_t role, fv_error *err) {
    if (role < WRITERS) return write_lessons(role, err);
    FV_SCOPED(fv_image_free) fv_image photo = {0};
    FV_TRY(test_ware_photo(0, role, &photo, err));
    for (size_t round = 0; round < 2 * rounds(); round++) FV_TRY(read_once(&photo, err));
    return FV_OK;
}

static void teach_cup(void) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    teach_as(memory, 0, "cup");
}

static void assert_all_was_kept(void) {
    assert_int_equal(run_sql("m", "SELECT group_concat(object || ':' || n) = 'a:4,b:4,cup:5' FROM "
                                  "(SELECT object, count(*) AS n FROM views WHERE object IS NOT "
                                  "NULL GROUP BY object ORDER BY object)"),
                     1);
}

static void readers_and_two_writers_share_a_memory(void **state) {
    (void)state;
    fv_set_threads(1); /* A sanitizer's own locks do not survive a fork among threads. */
    teach_cup();
    for (size_t role = 0; role < WRITERS + READERS; role++) {
        if (fork() != 0) continue;
        fv_status status = take_part(role, &test_error);
        if (status != FV_OK) fprintf(stderr, "%s\n", test_error.message);
        _exit((int)status);
    }
    for (int role = 0, ending; role < WRITERS + READERS; role++) {
        assert_true(wait(&ending) > 0);
        assert_int_equal(ending, 0);
    }
    assert_all_was_kept();
}

/* ---- Threads ---- */

typedef struct {
    fv_status (*work)(size_t role, fv_error *err);
    size_t role;
    fv_status status;
    fv_error error;
} worker;

static void *run_worker(void *context) {
    worker *self = context;
    self->status = self->work(self->role, &self->error);
    return NULL;
}

enum { THREADS = WRITERS + READERS };

static void run_together(fv_status (*work)(size_t role, fv_error *err)) {
    pthread_t threads[THREADS];
    worker workers[THREADS];
    fv_set_threads(3);
    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){.work = work, .role = i};
        assert_int_equal(pthread_create(&threads[i], NULL, run_worker, &workers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (size_t i = 0; i < THREADS; i++)
        if (workers[i].status != FV_OK) fail_msg("%s", workers[i].error.message);
}

static void threads_do_so_with_a_handle_each(void **state) {
    (void)state;
    teach_cup();
    run_together(take_part);
    assert_all_was_kept();
}

static const fv_recognizer *shared_recognizer;
static fv_image shared_scene;
static test_drive shared_drive;
static struct {
    float score;
    fv_box found, salient;
    fv_pose2 pose;
} answers[THREADS + 1];

static fv_status map_drive(fv_pose2 *pose, fv_error *err) {
    const size_t scans = 80;
    fv_slam_options options = fv_slam_defaults();
    fv_slam *slam;
    fv_status status = fv_slam_create(&options, &slam, err);
    for (size_t i = 0; i < scans && status == FV_OK; i++)
        status = fv_slam_add_scan(slam, &shared_drive.items[i].scan, shared_drive.items[i].odometry,
                                  err);
    if (status == FV_OK) status = fv_slam_refine(slam, err);
    if (status == FV_OK) *pose = fv_slam_pose(slam);
    fv_slam_destroy(slam);
    return status;
}

static fv_status ask_everything(size_t role, fv_error *err) {
    FV_SCOPED(fv_detections_free) fv_detections found = {0};
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    fv_attention_options attention = fv_attention_defaults();
    fv_answer answer;
    FV_TRY(fv_find(shared_recognizer, &shared_scene, NULL, &found, err));
    fv_set_threads((int)role + 1);
    FV_TRY(fv_recognize(shared_recognizer, &shared_scene, 1, &answer, err));
    FV_TRY(fv_attend(&shared_scene, &attention, &regions, err));
    if (!found.count || !regions.count) return fv_fail(err, FV_ERR_NOT_FOUND, "nothing was seen");
    answers[role].score = answer.score;
    answers[role].found = found.items[0].box;
    answers[role].salient = regions.items[0].box;
    return map_drive(&answers[role].pose, err);
}

/* The lone caller comes last, so that the threads also race for whatever is made on first use. */
static void threads_that_share_a_recognizer_get_a_lone_callers_answers(void **state) {
    (void)state;
    teach_wares("m", 0, 2);
    SCOPED_RECOGNIZER *recognizer = open_with("m", shop_options());
    FV_SCOPED(fv_grid_free) fv_grid plan = test_ring_plan();
    shared_recognizer = recognizer;
    shared_drive = test_ring_drive(&plan, test_hobby_rig());
    shared_scene = photo_of(0, 1);
    run_together(ask_everything);
    assert_ok(ask_everything(THREADS, &test_error));
    for (size_t i = 0; i < THREADS; i++)
        assert_memory_equal(&answers[i], &answers[THREADS], sizeof *answers);
    fv_image_free(&shared_scene);
    test_drive_free(&shared_drive);
}

/* ---- Jobs ---- */

static void write_line(void *stream, const char *json, const char *text) {
    (void)text;
    fprintf(stream, "%s\n", json);
}

static void assert_same_on_any_threads(void (*run)(const fv_job *job), const char *expected) {
    char *said[2];
    for (int i = 0; i < 2; i++) {
        size_t size;
        FILE *stream = open_memstream(&said[i], &size);
        test_copy_file("whole", "m");
        fv_set_threads(i ? 1 : 3);
        run(&(fv_job){
            .memory = "m", .features = "histogram,sift", .on_result = write_line, .user = stream});
        fclose(stream);
    }
    assert_non_null(strstr(said[0], expected));
    assert_string_equal(said[0], said[1]);
    for (int i = 0; i < 2; i++) free(said[i]);
}

static void answer_batch(const fv_job *job) {
    fv_strings folder = {(const char *[]){"photos"}, 1};
    assert_ok(fv_job_recognize(job, folder, &test_error));
    assert_ok(fv_job_find(job, &(fv_find_request){.inputs = folder}, &test_error));
}

static void a_batch_is_answered_as_by_one_thread(void **state) {
    (void)state;
    teach_wares("whole", 0, 2);
    assert_int_equal(mkdir("photos", S_IRWXU), 0);
    for (size_t i = 0; i < (test_is_thorough() ? 8 : 3); i++) {
        FV_SCOPED(fv_image_free) fv_image photo = photo_of(i % 2, i);
        FV_SCOPED(fv_bytes_free) fv_bytes jpeg = {0};
        FV_OWNED char *path = fv_format("photos/%zu.jpg", i);
        assert_ok(fv_jpeg_encode(&photo, 90, &jpeg, &test_error));
        test_write_file(path, jpeg.data, jpeg.size);
    }
    assert_same_on_any_threads(answer_batch, test_name_of_ware(1).text);
}

static void watch_clip(const fv_job *job) {
    assert_ok(fv_job_watch(job, &(fv_watch_request){.input = "clip.mkv"}, &test_error));
}

static void a_clip_is_watched_as_by_one_thread(void **state) {
    (void)state;
    if (!test_is_thorough() || !test_file_exists(FV_BUILD_DIR "/libfovea-video.so")) skip();
    teach_wares("whole", 0, 1);
    stage_film("clip.mkv", "11");
    assert_same_on_any_threads(watch_clip, "object");
}

int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        scratch_test(readers_and_two_writers_share_a_memory),
        scratch_test(threads_do_so_with_a_handle_each),
        scratch_test(threads_that_share_a_recognizer_get_a_lone_callers_answers),
        scratch_test(a_batch_is_answered_as_by_one_thread),
        scratch_test(a_clip_is_watched_as_by_one_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
