/* Keys against the keys of every view. */
#include "base/maths.h"
#include "base/parallel.h"
#include "recognition/index/index.h"

#include <string.h>

enum { OBJECTS_PER_TASK = 64 };

typedef struct {
    const fv_index *index;
    const fv_key_batch *batches;
    size_t key_count;
    const fv_key_scale *scales;
    float *scores;
} comparison;

static void compare_objects(void *context, size_t task) {
    const comparison *work = context;
    const fv_index_kernels *kernels = FV_KERNELS(fv_index_kernels);
    const fv_catalogue *catalogue = work->index->catalogue;
    size_t end = FV_MIN((task + 1) * OBJECTS_PER_TASK, catalogue->object_count);
    for (size_t first = 0; first < work->key_count; first += FV_KEY_BATCH)
        for (size_t object = task * OBJECTS_PER_TASK; object < end; object++) {
            const size_t *views = &catalogue->first_views[object];
            float scores[FV_KEY_BATCH];
            kernels->score(&work->batches[first / FV_KEY_BATCH], work->index->keys + views[0],
                           views[1] - views[0], &work->scales[!work->index->coloured[object]],
                           scores);
            memcpy(work->scores + object * work->key_count + first, scores,
                   FV_MIN(work->key_count - first, FV_KEY_BATCH) * sizeof *scores);
        }
}

fv_status fv_index_compare(const fv_index *index, const fv_key *keys, size_t count,
                           const fv_key_scale scales[2], float *scores, fv_error *err) {
    FV_OWNED fv_key_batch *batches = fv_alloc(fv_divide_up(count, FV_KEY_BATCH), sizeof *batches);
    if (!batches) return fv_out_of_memory(err);
    for (size_t first = 0; first < count; first += FV_KEY_BATCH)
        fv_key_batch_fill(keys + first, FV_MIN(count - first, FV_KEY_BATCH), scales,
                          &batches[first / FV_KEY_BATCH]);
    comparison work = {index, batches, count, scales, NULL};
    work.scores = scores;
    fv_parallel_for(fv_divide_up(index->catalogue->object_count, OBJECTS_PER_TASK), compare_objects,
                    &work);
    return FV_OK;
}
