#include "jobs/pipeline.h"

#include "base/alloc.h"
#include "base/parallel.h"
#include "jobs/reply.h"

#include <pthread.h>
#include <string.h>

/* How far the threads may run ahead of one slow item. */
enum { SLOTS_PER_THREAD = 4 };

typedef struct {
    const fv_job *job;
    const fv_pipeline *stages;
    void *context;
    char *items;
    size_t slots;

    pthread_mutex_t taking; /* Guards these two. It is held while a source is waited for. */
    size_t taken;
    bool ended;

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t slot_freed;
    bool *finished;
    size_t delivered;
    bool delivering;
} stream;

static void *item_in(const stream *run, size_t slot) {
    return run->items + slot * run->stages->item_size;
}

static bool take(stream *run, size_t *slot) {
    pthread_mutex_lock(&run->taking);
    if (!run->ended) {
        pthread_mutex_lock(&run->lock);
        while (run->taken - run->delivered == run->slots)
            pthread_cond_wait(&run->slot_freed, &run->lock);
        pthread_mutex_unlock(&run->lock);
        *slot = run->taken++ % run->slots;
        void *item = memset(item_in(run, *slot), 0, run->stages->item_size);
        run->ended = fv_job_should_stop(run->job) || !run->stages->take(run->context, item);
    }
    bool got = !run->ended;
    pthread_mutex_unlock(&run->taking);
    return got;
}

/* If another thread is delivering, it will come to this item too, and this one goes back to work.
 */
static void finish(stream *run, size_t slot) {
    pthread_mutex_lock(&run->lock);
    run->finished[slot] = true;
    while (!run->delivering && run->finished[run->delivered % run->slots]) {
        size_t next = run->delivered % run->slots;
        run->delivering = true;
        pthread_mutex_unlock(&run->lock);
        run->stages->deliver(run->context, item_in(run, next));
        pthread_mutex_lock(&run->lock);
        run->delivering = run->finished[next] = false;
        run->delivered++;
        pthread_cond_signal(&run->slot_freed);
    }
    pthread_mutex_unlock(&run->lock);
}

static void work_until_the_end(void *context, size_t worker) {
    (void)worker;
    stream *run = context;
    for (size_t slot = 0; take(run, &slot); finish(run, slot))
        run->stages->work(run->context, item_in(run, slot));
}

fv_status fv_pipeline_run(const fv_job *job, const fv_pipeline *stages, void *context,
                          fv_error *err) {
    size_t workers = (size_t)fv_threads(), slots = SLOTS_PER_THREAD * workers;
    FV_OWNED char *items = fv_alloc(slots, stages->item_size);
    FV_OWNED bool *finished = fv_alloc_zero(slots, sizeof *finished);
    if (!items || !finished) return fv_out_of_memory(err);
    stream run = {job,
                  stages,
                  context,
                  items,
                  slots,
                  .taking = PTHREAD_MUTEX_INITIALIZER,
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .slot_freed = PTHREAD_COND_INITIALIZER,
                  .finished = finished};
    fv_parallel_for(workers, work_until_the_end, &run);
    return FV_OK;
}
