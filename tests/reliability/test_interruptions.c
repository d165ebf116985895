/* Jobs that change a memory, killed or out of disk space part of the way through.
 *
 * Each runs in a child, whose writes SQLite makes through the calls below. By default a few of
 * those writes are tried; with FOVEA_THOROUGH=1 every one is, and 1,000 kills come at random times.
 */
#include "base/maths.h"
#include "base/random.h"
#include "recognition/shop.h"
#include "reliability/no_sync.h"
#include "reliability/thorough.h"
#include "support/command.h"

#include <fovea/jobs.h>

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef enum { KILL_AT_WRITE, DISK_FULL, WRITES_FAIL, KILL_AT_TIME, NOTHING } mishap;

/* What the child tells the parent. */
static struct {
    size_t writes, acknowledged;
    double seconds;
    fv_error error;
} * told;

static mishap planned;
static size_t fatal_write;

static bool is_fatal(void) {
    return told->writes++ >= fatal_write && planned < KILL_AT_TIME;
}

static ssize_t write_or_fail(int file, const void *data, size_t size, off_t offset) {
    struct stat about;
    if (!is_fatal()) return pwrite(file, data, size, offset);
    if (planned == KILL_AT_WRITE && pwrite(file, data, size / 2, offset) >= 0) raise(SIGKILL);
    /* Most file systems can still overwrite when they are full. */
    if (planned == DISK_FULL && fstat(file, &about) == 0 && offset + (off_t)size <= about.st_size)
        return pwrite(file, data, size, offset);
    errno = ENOSPC;
    return -1;
}

static int unlink_or_die(const char *path) {
    if (is_fatal() && planned == KILL_AT_WRITE) raise(SIGKILL);
    return unlink(path);
}

static void acknowledge(void *user, const char *json, const char *text) {
    (void)user, (void)text;
    told->acknowledged += !strstr(json, "\"error\"");
}

static void note_failure(void *user, fv_severity severity, const char *text) {
    (void)user;
    if (severity == FV_FAILURE) fv_error_set(&told->error, "%s", text);
}

static fv_input photos[2];
static const char *const photo_names[] = {"front", "side"};
static const fv_job plain_job = {.memory = "m",
                                 .features = "histogram,sift",
                                 .on_result = acknowledge,
                                 .on_message = note_failure};

static fv_status learn(fv_error *err) {
    fv_job job = plain_job;
    job.held = (fv_inputs){photos, 2};
    return fv_job_learn(&job, "tin", (fv_strings){photo_names, 2}, (fv_box){0}, err);
}

static fv_status learn_tree(fv_error *err) {
    return fv_job_learn_tree(&plain_job, "tree", err);
}

static fv_status merge(fv_error *err) {
    return fv_job_merge(&plain_job, "cup", "pen", err);
}

static fv_status forget(fv_error *err) {
    return fv_job_forget(&plain_job, (fv_strings){(const char *[]){"cup"}, 1}, false, err);
}

static fv_status purge(fv_error *err) {
    return fv_job_forget(&plain_job, (fv_strings){(const char *[]){"cup"}, 1}, true, err);
}

static fv_status recognize(fv_error *err) {
    fv_job job = plain_job;
    job.held = (fv_inputs){photos, 2};
    return fv_job_recognize(&job, (fv_strings){photo_names, 1}, err);
}

/* With a shortlist of one, three objects are enough to need an index. */
static fv_status open_index(fv_error *err) {
    fv_recognition_options options = shop_options();
    options.shortlist = 1;
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_SCOPED(fv_gallery_free) fv_gallery gallery = {0};
    FV_TRY(fv_memory_open("m", FV_MEMORY_EXISTING, &memory, err));
    return fv_gallery_load(memory, &options, &gallery, err);
}

#define INDEX_DIGEST "SELECT sum(checksum % 1000000007) FROM shared_caches"
static int64_t whole_index;

#define BEFORE "cup:5 pen:5 "
static const struct scenario {
    fv_status (*job)(fv_error *err);
    const char *file;      /* That it starts from, or NULL. */
    const char *states[3]; /* What that holds at first, and after each result. */
} scenarios[] = {{learn, NULL, {"", "tin:2 "}},
                 {learn, "whole", {BEFORE, BEFORE "tin:2 "}},
                 {learn_tree, "whole", {BEFORE, BEFORE "urn:5 ", BEFORE "urn:5 vase:5 "}},
                 {merge, "whole", {BEFORE, "pen:10 "}},
                 {forget, "whole", {BEFORE, "pen:5 "}},
                 {purge, "whole", {BEFORE, "pen:5 "}},
                 {recognize, "uncached", {BEFORE, BEFORE}},
                 {open_index, "unindexed", {BEFORE "urn:5 "}}};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static _Noreturn void be_child(const struct scenario *scenario) {
    sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
    vfs->xSetSystemCall(vfs, "pwrite64", (sqlite3_syscall_ptr)write_or_fail);
    vfs->xSetSystemCall(vfs, "pwrite", (sqlite3_syscall_ptr)write_or_fail);
    vfs->xSetSystemCall(vfs, "unlink", (sqlite3_syscall_ptr)unlink_or_die);
    fv_error err;
    fv_status status = scenario->job(&err);
    if (status != FV_OK && !*told->error.message) told->error = err;
    _exit((int)status);
}

/* Returns the job's status, or -1 if it was killed. `when` counts writes, or microseconds. */
static int run(const struct scenario *scenario, mishap kind, size_t when) {
    unlink("m");
    unlink("m-journal");
    if (scenario->file) test_copy_file(scenario->file, "m");
    memset(told, 0, sizeof *told);
    planned = kind;
    fatal_write = when;
    double began = now();
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) be_child(scenario);
    if (kind == KILL_AT_TIME) {
        usleep((useconds_t)when);
        kill(child, SIGKILL);
    }
    int ending;
    assert_int_equal(waitpid(child, &ending, 0), child);
    told->seconds = now() - began;
    if (WIFEXITED(ending)) return WEXITSTATUS(ending);
    assert_int_equal(WTERMSIG(ending), SIGKILL);
    return -1;
}

/* Such as "cup:2 pen:1 ", after reading every picture against its digest. */
static void read_whole(fv_memory *memory, char *text, size_t size) {
    FV_SCOPED(fv_catalogue_free) fv_catalogue all = {0};
    assert_ok(fv_memory_catalogue(memory, &all, &test_error));
    for (size_t i = 0; i < all.view_count; i++) {
        FV_SCOPED(fv_stored_view_free) fv_stored_view view = {0};
        assert_ok(fv_memory_read_view(memory, all.views[i].id, &view, &test_error));
    }
    for (size_t i = 0, used = 0; i < all.object_count; i++)
        used += (size_t)snprintf(text + used, size - used, "%s:%zu ", all.names[i],
                                 all.first_views[i + 1] - all.first_views[i]);
}

static void assert_sound(const struct scenario *scenario, int status) {
    char held[128] = "";
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    read_whole(memory, held, sizeof held);
    size_t stage = told->acknowledged;
    while (stage < FV_COUNT(scenario->states) && scenario->states[stage] &&
           strcmp(held, scenario->states[stage]) != 0)
        stage++;
    if (stage == FV_COUNT(scenario->states) || !scenario->states[stage])
        fail_msg("after %zu results it holds \"%s\"", told->acknowledged, held);
    /* A job that lives to tell of a failure has kept nothing more, unless it says so. */
    if (status > 0 && stage > told->acknowledged)
        assert_non_null(strstr(told->error.message, "is erased"));
    assert_int_equal(run_sql("m", "SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
    assert_int_equal(run_sql("m", "SELECT count(*) FROM pragma_foreign_key_check"), 0);
    if (scenario->job == purge && status != FV_OK) {
        if (status < 0 && stage > 0 && !run_sql("m", "SELECT count(*) FROM shared_caches")) return;
        assert_fails(fv_memory_purge(memory, "cap", &test_error), FV_ERR_NOT_FOUND, "cap");
        assert_ok(fv_memory_purge(memory, "cup", &test_error));
        assert_fails(fv_memory_purge(memory, "cup", &test_error), FV_ERR_NOT_FOUND, "cup");
    }
    if (scenario->job == open_index) {
        assert_ok(open_index(&test_error));
        assert_int_equal(run_sql("m", INDEX_DIGEST), whole_index);
    }
    if (scenario->job != recognize) return;
    SCOPED_RECOGNIZER *recognizer = open_with("m", shop_options());
    assert_string_equal(name_ware(recognizer, 1).best, "pen");
}

static void interrupt_at_writes(mishap kind) {
    size_t tried = 0;
    for (const struct scenario *it = scenarios; it < scenarios + FV_COUNT(scenarios); it++) {
        assert_int_equal(run(it, NOTHING, 0), FV_OK);
        size_t writes = told->writes, step = test_is_thorough() ? 1 : writes / 3 + 1;
        assert_true(writes > 3);
        for (size_t back = 0; back < writes; back += step, tried++) {
            int status = run(it, kind, writes - 1 - back);
            assert_int_equal(status < 0, kind == KILL_AT_WRITE);
            /* A shard that cannot even be rolled back keeps the next from being read. */
            bool goes_on = it->job == recognize || (it->job == open_index && kind == DISK_FULL);
            if (goes_on && status >= 0) assert_int_equal(status, FV_OK);
            if (status > 0 && !strstr(told->error.message, "disk is full"))
                fail_msg("a full disk gave \"%s\"", told->error.message);
            assert_sound(it, status);
        }
    }
    print_message("%zu writes tried\n", tried);
}

static void a_kill_in_a_write_loses_no_result(void **state) {
    (void)state;
    interrupt_at_writes(KILL_AT_WRITE);
}

static void a_full_disk_is_named_and_loses_no_result(void **state) {
    (void)state;
    interrupt_at_writes(DISK_FULL);
}

static void a_full_disk_that_cannot_even_be_overwritten_is_too(void **state) {
    (void)state;
    interrupt_at_writes(WRITES_FAIL);
}

static void a_kill_at_any_time_loses_no_result(void **state) {
    (void)state;
    size_t each = test_is_thorough() ? fv_divide_up(1000, FV_COUNT(scenarios)) : 1;
    fv_random random = fv_random_seeded(1, 0);
    for (const struct scenario *it = scenarios; it < scenarios + FV_COUNT(scenarios); it++) {
        assert_int_equal(run(it, NOTHING, 0), FV_OK);
        size_t span = (size_t)(1e6 * told->seconds);
        for (size_t kills = 0; kills < each;) {
            size_t when = fv_random_below(&random, span + 1);
            int status = run(it, KILL_AT_TIME, when);
            assert_sound(it, status);
            kills += status < 0 || !test_is_thorough();
        }
    }
}

static void a_change_that_cannot_be_rolled_back_says_what_to_copy(void **state) {
    (void)state;
    assert_int_equal(run(&scenarios[1], NOTHING, 0), FV_OK);
    assert_int_equal(run(&scenarios[1], KILL_AT_WRITE, told->writes - 2), -1);
    assert_int_equal(chmod("m", 0444), 0);
    run_fovea(1, "list", "-m", "m");
    assert_contains(test_stderr(), "m-journal");
    assert_int_equal(chmod("m", 0644), 0);
    run_fovea(0, "list", "-m", "m", "--json");
    assert_int_equal(test_line_count(), 2);
}

static void teach_two(const char *path, size_t ware, const char *first, const char *second) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory(path);
    teach_as(memory, ware, first);
    teach_as(memory, ware + 1, second);
}

/* The index has two shards. Its vocabulary takes long to make, so a quick run keeps that. */
static void make_unindexed(void) {
    test_copy_file("whole", "m");
    run_sql("m", "UPDATE sqlite_sequence SET seq = 20000 WHERE name = 'views'");
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory("m");
    teach_as(memory, 4, "urn");
    assert_ok(open_index(&test_error));
    assert_int_equal(run_sql("m", "SELECT count(*) FROM shared_caches"), 3);
    whole_index = run_sql("m", INDEX_DIGEST);
    run_sql("m", test_is_thorough() ? "DELETE FROM shared_caches"
                                    : "DELETE FROM shared_caches WHERE kind != 'vocabulary'");
    test_copy_file("m", "unindexed");
}

static int prepare(void **state) {
    told = mmap(NULL, sizeof *told, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (told == MAP_FAILED || test_enter_scratch(state)) return -1;
    fv_set_threads(1); /* A sanitizer's own locks do not survive a fork among threads. */
    teach_two("whole", 0, "cup", "pen");
    test_copy_file("whole", "uncached");
    run_sql("uncached", "DELETE FROM view_caches");
    make_unindexed();
    teach_two("other", 4, "urn", "vase");
    assert_ok(fv_job_export(&(fv_job){.memory = "other"}, "tree", &test_error));
    for (size_t i = 0; i < 2; i++)
        photos[i] = (fv_input){.name = photo_names[i], .picture = photo_of(2, i)};
    return 0;
}

static int finish(void **state) {
    for (size_t i = 0; i < 2; i++) fv_image_free(&photos[i].picture);
    return test_leave_scratch(state);
}

int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kill_in_a_write_loses_no_result),
        cmocka_unit_test(a_full_disk_is_named_and_loses_no_result),
        cmocka_unit_test(a_full_disk_that_cannot_even_be_overwritten_is_too),
        cmocka_unit_test(a_kill_at_any_time_loses_no_result),
        cmocka_unit_test(a_change_that_cannot_be_rolled_back_says_what_to_copy),
    };
    return cmocka_run_group_tests(tests, prepare, finish);
}
