/* A heap that fails on demand. The program is linked with --wrap for posix_memalign and free, which
 * is all that base/alloc.c uses, and SQLite is given the same heap. For one thread. */
#pragma once

#include "base/maths.h"
#include "reliability/thorough.h"
#include "support/check.h"

#include <errno.h>
#include <execinfo.h>
#include <sqlite3.h>
#include <string.h>

enum { MOST_LIVE = 1 << 14, MOST_ALLOCATIONS = 1 << 17, STACK_DEPTH = 6 };

static struct {
    bool watching, listing, stays_empty;
    size_t count, failing;
    uintptr_t callers[MOST_ALLOCATIONS]; /* A digest of each allocation's stack. */
    void *live[MOST_LIVE];
    size_t live_count;
    sqlite3_mem_methods sqlite;
} heap;

static inline bool heap_refuses(void) {
    if (!heap.watching) return false;
    size_t index = heap.count++;
    if (heap.listing && index < MOST_ALLOCATIONS) {
        void *frames[STACK_DEPTH];
        heap.callers[index] = 0;
        for (int i = backtrace(frames, STACK_DEPTH); i-- > 0;)
            heap.callers[index] = heap.callers[index] * 31 + (uintptr_t)frames[i];
    }
    return index == heap.failing || (index > heap.failing && heap.stays_empty);
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names.
int __real_posix_memalign(void **block, size_t alignment, size_t size);
int __wrap_posix_memalign(void **block, size_t alignment, size_t size);
void __real_free(void *block);
void __wrap_free(void *block);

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
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static inline void *heap_sqlite_malloc(int size) {
    return heap_refuses() ? NULL : heap.sqlite.xMalloc(size);
}

static inline void *heap_sqlite_realloc(void *block, int size) {
    return heap_refuses() ? NULL : heap.sqlite.xRealloc(block, size);
}

/** Before SQLite's first use. */
static inline void heap_serve_sqlite(void) {
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &heap.sqlite);
    sqlite3_mem_methods failing = heap.sqlite;
    failing.xMalloc = heap_sqlite_malloc;
    failing.xRealloc = heap_sqlite_realloc;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &failing);
}

typedef struct {
    void (*prepare)(void); /**< Before each run, with a sound heap. May be NULL. */
    /** Frees all that it makes. `result` is any number that depends on all of the work. */
    fv_status (*run)(double *result, fv_error *err);
} workload;

static inline fv_status heap_run(workload work, size_t failing, double *result) {
    if (work.prepare) work.prepare();
    int64_t held_by_sqlite = sqlite3_memory_used();
    heap.count = heap.live_count = 0;
    heap.failing = failing;
    heap.watching = true;
    *result = 0;
    fv_status status = work.run(result, &test_error);
    heap.watching = false;
    if (failing != SIZE_MAX && (heap.live_count || sqlite3_memory_used() != held_by_sqlite))
        fail_msg("allocation %zu failed, and %zu blocks leaked", failing, heap.live_count);
    return status;
}

static inline bool heap_is_first_of_its_kind(size_t index) {
    for (size_t i = index; i-- > 0;)
        if (heap.callers[i] == heap.callers[index]) return false;
    return true;
}

/** Fails the first allocation of every third caller. A thorough run fails every allocation, and
 *  then each caller's first with all that follow it. The work must end in FV_ERR_MEMORY, or else
 *  with the usual result. */
static inline void fail_each_allocation(workload work) {
    double usual, result;
    assert_ok(heap_run(work, SIZE_MAX, &usual)); /* Some tables are made on first use, for good. */
    heap.listing = true;
    assert_ok(heap_run(work, SIZE_MAX, &usual));
    heap.listing = false;
    size_t count = heap.count, tried = 0, callers = 0;
    assert_in_range(count, 1, MOST_ALLOCATIONS);
    for (size_t failing = 0; failing < count; failing++) {
        bool first = heap_is_first_of_its_kind(failing);
        int modes = test_is_thorough() ? 1 + first : first && callers++ % 3 == 0;
        for (int mode = 0; mode < modes; mode++, tried++) {
            heap.stays_empty = mode == 1;
            fv_status status = heap_run(work, failing, &result);
            if (status == FV_OK ? result == usual : status == FV_ERR_MEMORY) continue;
            fail_msg("allocation %zu failed, and it gave %s", failing,
                     status == FV_OK ? "another result" : test_error.message);
        }
    }
    print_message("%zu runs for %zu allocations\n", tried, count);
}
