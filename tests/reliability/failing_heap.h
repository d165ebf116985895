/* A heap that fails on demand. The program is linked with --wrap for posix_memalign and free, which
 * is all that base/alloc.c uses, and SQLite is given the same heap. It is for one thread, so a
 * thread that the work starts is run to its end there and then. */
#pragma once

#include "base/maths.h"
#include "reliability/thorough.h"
#include "support/check.h"

#include <fovea/runtime.h>

#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    /** Frees all that it makes. `result` is any number that depends on all of the work. */
    fv_status (*run)(double *result, fv_error *err);
    /** Puts back the files that the work changes. It is then run from its start for each failure.
     *  Without this it is run once, and each failure happens in a fork. */
    void (*prepare)(void);
    size_t sample;          /**< A quick run tries one caller in so many. Default 3. */
    size_t most_per_caller; /**< The allocations that a thorough run tries. Default: all. */
} workload;

enum { MOST_LIVE = 1 << 14, MOST_CALLERS = 1 << 14, MOST_PLANNED = 1 << 18, STACK_DEPTH = 7 };

typedef struct {
    size_t allocation;
    bool stays_empty;
} heap_failure;

static const heap_failure heap_sound = {.allocation = SIZE_MAX};

static struct {
    workload work;
    bool watching, choosing, in_fork;
    heap_failure failure;
    size_t count;
    struct {
        uintptr_t stack; /* A digest. */
        size_t allocations;
    } callers[MOST_CALLERS];
    size_t caller_count;
    heap_failure planned[MOST_PLANNED];
    size_t tried, wrong;
    void *live[MOST_LIVE];
    size_t live_count;
    sqlite3_mem_methods sqlite;
} heap;

/** How many allocations this caller has made before. */
static inline size_t heap_note_caller(void) {
    void *frames[STACK_DEPTH];
    uintptr_t stack = 0;
    for (int i = backtrace(frames, STACK_DEPTH); i-- > 0;)
        stack = stack * 31 + (uintptr_t)frames[i];
    size_t place = stack % MOST_CALLERS;
    while (heap.callers[place].allocations && heap.callers[place].stack != stack)
        place = (place + 1) % MOST_CALLERS;
    heap.callers[place].stack = stack;
    heap.caller_count += heap.callers[place].allocations == 0;
    assert_true(heap.caller_count < MOST_CALLERS);
    return heap.callers[place].allocations++;
}

/** Returns in the child, which is to fail now, and again in the parent once the child has ended. */
static inline void heap_fork(heap_failure failure) {
    pid_t child = fork();
    if (child == 0) {
        static const int caught_by_cmocka[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
        for (size_t i = 0; i < FV_COUNT(caught_by_cmocka); i++)
            signal(caught_by_cmocka[i], SIG_DFL);
        heap.in_fork = true;
        heap.choosing = false;
        heap.failure = failure;
        return;
    }
    int ending = -1;
    if (child > 0 && waitpid(child, &ending, 0) == child && ending == 0) return;
    fprintf(stderr, "allocation %zu failed, and the wait status is %d\n", failure.allocation,
            ending);
    heap.wrong++;
}

static inline void heap_choose(size_t allocation) {
    size_t earlier = heap_note_caller();
    int modes = test_is_thorough() ? (earlier < heap.work.most_per_caller) + (earlier == 0)
                                   : earlier == 0 && heap.caller_count % heap.work.sample == 0;
    for (int mode = 0; mode < modes && heap.choosing; mode++) {
        assert_true(heap.tried < MOST_PLANNED);
        heap_failure failure = heap.planned[heap.tried++] = (heap_failure){allocation, mode == 1};
        if (!heap.work.prepare) heap_fork(failure);
    }
}

static inline bool heap_refuses(void) {
    if (!heap.watching) return false;
    size_t index = heap.count++;
    if (heap.choosing) heap_choose(index);
    return index == heap.failure.allocation ||
           (index > heap.failure.allocation && heap.failure.stays_empty);
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names.
int __real_posix_memalign(void **block, size_t alignment, size_t size);
void __real_free(void *block);
__typeof__(posix_memalign) __wrap_posix_memalign;
__typeof__(free) __wrap_free;
__typeof__(pthread_create) __wrap_pthread_create;
__typeof__(pthread_join) __wrap_pthread_join;

int __wrap_posix_memalign(void **block, size_t alignment, size_t size) {
    int code = heap_refuses() ? ENOMEM : __real_posix_memalign(block, alignment, size);
    if (code == 0 && heap.watching) {
        assert_true(heap.live_count < MOST_LIVE);
        heap.live[heap.live_count++] = *block;
    }
    return code;
}

void __wrap_free(void *block) {
    for (size_t i = block ? heap.live_count : 0; i-- > 0;) {
        if (heap.live[i] != block) continue;
        heap.live[i] = heap.live[--heap.live_count];
        break;
    }
    __real_free(block);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*work)(void *), void *context) {
    (void)attributes;
    *thread = pthread_self();
    if (heap_refuses()) return EAGAIN;
    work(context);
    return 0;
}

int __wrap_pthread_join(pthread_t thread, void **result) {
    (void)thread, (void)result;
    return 0;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static inline void *heap_sqlite_malloc(int size) {
    return heap_refuses() ? NULL : heap.sqlite.xMalloc(size);
}

static inline void *heap_sqlite_realloc(void *block, int size) {
    return heap_refuses() ? NULL : heap.sqlite.xRealloc(block, size);
}

/** Before Fovea's first use. */
static inline void heap_install(void) {
    fv_set_threads(1);
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &heap.sqlite);
    sqlite3_mem_methods failing = heap.sqlite;
    failing.xMalloc = heap_sqlite_malloc;
    failing.xRealloc = heap_sqlite_realloc;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &failing);
}

typedef struct {
    fv_status status;
    double result;
    bool leaked;
} heap_outcome;

static inline heap_outcome heap_run(heap_failure failure) {
    if (heap.work.prepare) heap.work.prepare();
    int64_t held_by_sqlite = sqlite3_memory_used();
    heap.count = heap.live_count = 0;
    heap.failure = failure;
    heap_outcome got = {0};
    heap.watching = true;
    got.status = heap.work.run(&got.result, &test_error);
    heap.watching = false;
    got.leaked = heap.live_count || sqlite3_memory_used() != held_by_sqlite;
    return got;
}

static inline bool heap_went_wrong(heap_outcome got, double usual) {
    bool right = got.status == FV_OK ? got.result == usual : got.status == FV_ERR_MEMORY;
    if (right && !got.leaked) return false;
    fprintf(stderr, "allocation %zu failed, and it gave %s\n", heap.failure.allocation,
            got.leaked            ? "a leak"
            : got.status == FV_OK ? "another result"
                                  : test_error.message);
    return true;
}

/** Fails the first allocation of some callers. A thorough run fails every allocation, and also each
 *  caller's first with all that follow it. The work must end in FV_ERR_MEMORY, or else with the
 *  usual result. */
static inline void fail_each_allocation(workload work) {
    if (!work.sample) work.sample = 3;
    if (!work.most_per_caller) work.most_per_caller = SIZE_MAX;
    heap.work = work;
    memset(heap.callers, 0, sizeof heap.callers);
    heap.caller_count = heap.tried = heap.wrong = 0;
    heap_outcome usual =
        heap_run(heap_sound); /* It also makes the tables that are kept for good. */
    assert_ok(usual.status);
    heap.choosing = true;
    heap_outcome again = heap_run(heap_sound);
    heap.choosing = false;
    bool wrong = heap_went_wrong(again, usual.result);
    if (heap.in_fork) _exit(wrong);
    assert_false(wrong);
    assert_ok(again.status);
    size_t count = heap.count;
    for (size_t i = 0; work.prepare && i < heap.tried; i++)
        heap.wrong += heap_went_wrong(heap_run(heap.planned[i]), usual.result);
    print_message("%zu failures among %zu allocations\n", heap.tried, count);
    assert_true(heap.tried > 0);
    assert_int_equal(heap.wrong, 0);
}
