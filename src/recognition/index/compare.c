/* Keys against the keys of every view. */
#include "base/maths.h"
#include "base/parallel.h"
#include "recognition/index/index.h"

#include <string.h>

enum { OBJECTS_PER_TASK = 64, FEWEST_IN_BATCH = 4 };

typedef struct {
    const fv_index *index;
    const fv_key *keys;
    const fv_key_batch *batches;
    size_t key_count;
    const fv_key_scale *scales;
    float *scores;
} comparison;

static void compare_object(const comparison *work, const fv_index_kernels *kernels, size_t object,
                           size_t first_key) {
    const size_t *starts = &work->index->catalogue->first_views[object];
    const int8_t *const *views = work->index->keys + starts[0];
    const fv_key_scale *scale = &work->scales[!work->index->coloured[object]];
    size_t view_count = starts[1] - starts[0],
           count = FV_MIN(work->key_count - first_key, FV_KEY_BATCH);
    float scores[FV_KEY_BATCH];
    if (count >= FEWEST_IN_BATCH)
        kernels->score(&work->batches[first_key / FV_KEY_BATCH], views, view_count, scale, scores);
    else
        for (size_t k = 0; k < count; k++)
            scores[k] =
                kernels->score_one(work->keys[first_key + k].values, views, view_count, scale);
    memcpy(work->scores + object * work->key_count + first_key, scores, count * sizeof *scores);
}

static void compare_objects(void *context, size_t task) {
    const comparison *work = context;
    const fv_index_kernels *kernels = FV_KERNELS(fv_index_kernels);
    size_t end = FV_MIN((task + 1) * OBJECTS_PER_TASK, work->index->catalogue->object_count);
    for (size_t first = 0; first < work->key_count; first += FV_KEY_BATCH)
        for (size_t object = task * OBJECTS_PER_TASK; object < end; object++)
            compare_object(work, kernels, object, first);
}

fv_status fv_index_compare(const fv_index *index, const fv_key *keys, size_t count,
                           const fv_key_scale scales[2], float *scores, fv_error *err) {
    FV_OWNED fv_key_batch *batches = fv_alloc(fv_divide_up(count, FV_KEY_BATCH), sizeof *batches);
    if (!batches) return fv_out_of_memory(err);
    for (size_t first = 0; first < count; first += FV_KEY_BATCH)
        fv_key_batch_fill(keys + first, FV_MIN(count - first, FV_KEY_BATCH),
                          &batches[first / FV_KEY_BATCH]);
    comparison work = {index, keys, batches, count, scales, NULL};
    work.scores = scores;
    fv_parallel_for(fv_divide_up(index->catalogue->object_count, OBJECTS_PER_TASK), compare_objects,
                    &work);
    return FV_OK;
}
