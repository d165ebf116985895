#include "base/parallel.h"

#include "base/maths.h"
#include "base/room.h"
#include "base/thread.h"

#include <fovea/runtime.h>

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_THREADS = 256,
    /* Waking a sleeping thread takes about as long as this many polls, and short loops often
     * follow each other at once. */
    POLLS_BEFORE_SLEEP = 2000,
};

/* One call of fv_parallel_for. It lives on the caller's stack. */
typedef struct loop {
    void (*task)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
    int helpers;
    const struct loop *parent; /* The loop whose task made this call. */
    struct loop *older;
} loop;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint changes;
    loop *newest;
    int workers;
    atomic_int threads;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static _Thread_local const loop *running;

void fv_set_threads(int count) {
    pool.threads = FV_CLAMP(count, 0, MAX_THREADS);
}

int fv_threads(void) {
    cpu_set_t cpus;
    if (pool.threads == 0) {
        int count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
        fv_set_threads(FV_MIN(count, fv_room_for_threads()));
    }
    return pool.threads;
}

static void announce_change(void) {
    pool.changes++;
    pthread_cond_broadcast(&pool.changed);
}

static void await_change(void) {
    unsigned seen = pool.changes;
    pthread_mutex_unlock(&pool.lock);
    for (int i = 0; i < POLLS_BEFORE_SLEEP && pool.changes == seen; i++) {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb");
#endif
    }
    pthread_mutex_lock(&pool.lock);
    while (pool.changes == seen) pthread_cond_wait(&pool.changed, &pool.lock);
}

static void run_tasks(loop *work) {
    const loop *outer = running;
    running = work;
    for (size_t index = work->next++; index < work->count; index = work->next++)
        work->task(work->context, index);
    running = outer;
}

static bool descends_from(const loop *work, const loop *ancestor) {
    while (work && work != ancestor) work = work->parent;
    return work == ancestor;
}

/* Works on the outermost open loop under `ancestor` (NULL: any), or waits for one. A thread that
 * waits for its own loop takes no unrelated work, which could keep it away for long. */
static void help_or_wait(const loop *ancestor) {
    loop *open = NULL;
    for (loop *work = pool.newest; work; work = work->older)
        if (work->next < work->count && descends_from(work, ancestor)) open = work;
    if (!open) {
        await_change();
        return;
    }
    open->helpers++;
    pthread_mutex_unlock(&pool.lock);
    run_tasks(open);
    pthread_mutex_lock(&pool.lock);
    if (--open->helpers == 0) announce_change();
}

static void *work_forever(void *unused) {
    pthread_mutex_lock(&pool.lock);
    while (pool.workers < fv_threads()) help_or_wait(NULL);
    pool.workers--;
    pthread_mutex_unlock(&pool.lock);
    return unused;
}

/* A forked child has none of the parent's threads. */
static void start_afresh(void) {
    pthread_mutex_init(&pool.lock, NULL);
    pthread_cond_init(&pool.changed, NULL);
    pool.newest = NULL;
    pool.workers = 0;
}

static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, start_afresh);
}

/* If a thread cannot be made, the caller simply does more of the work. */
static void start_missing_workers(void) {
    pthread_t thread;
    while (pool.workers < fv_threads() - 1 && fv_thread_start(&thread, work_forever, NULL)) {
        pthread_detach(thread);
        pool.workers++;
    }
}

void fv_parallel_for(size_t count, void (*task)(void *context, size_t index), void *context) {
    if (count < 2 || fv_threads() == 1) {
        for (size_t index = 0; index < count; index++) task(context, index);
        return;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);

    loop work = {.task = task, .context = context, .count = count, .parent = running};
    pthread_mutex_lock(&pool.lock);
    start_missing_workers();
    work.older = pool.newest;
    pool.newest = &work;
    announce_change();
    pthread_mutex_unlock(&pool.lock);

    run_tasks(&work);

    pthread_mutex_lock(&pool.lock);
    while (work.helpers > 0) help_or_wait(&work);
    loop **link = &pool.newest;
    while (*link != &work) link = &(*link)->older;
    *link = work.older;
    pthread_mutex_unlock(&pool.lock);
}

typedef struct {
    fv_status (*task)(void *context, size_t index, fv_error *err);
    void *context;
    pthread_mutex_t lock;
    size_t failed_index;
    fv_status status;
    fv_error *err;
} fallible_loop;

static void run_fallible(void *context, size_t index) {
    fallible_loop *work = context;
    fv_error err;
    err.message[0] = '\0';
    fv_status status = work->task(work->context, index, &err);
    if (status == FV_OK) return;
    pthread_mutex_lock(&work->lock);
    if (index < work->failed_index) {
        work->failed_index = index;
        work->status = status;
        if (work->err) *work->err = err;
    }
    pthread_mutex_unlock(&work->lock);
}

fv_status fv_parallel_try(size_t count,
                          fv_status (*task)(void *context, size_t index, fv_error *err),
                          void *context, fv_error *err) {
    fallible_loop work = {task, context, PTHREAD_MUTEX_INITIALIZER, SIZE_MAX, FV_OK, err};
    fv_parallel_for(count, run_fallible, &work);
    return work.status;
}
