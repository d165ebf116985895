#include "recognition/twins.h"

#include "base/maths.h"
#include "base/parallel.h"
#include "recognition/index/look_alikes.h"
#include "recognition/verdict.h"

typedef struct {
    const fv_recognizer *recognizer;
    const size_t *objects;
    const fv_look_alikes *alike; /* Only in a big memory. */
    const char **twins;
} twin_search;

static const fv_weights *weights_for(const fv_recognizer *recognizer, bool grey) {
    return fv_weights_for(recognizer->options.features | FV_FEATURE_HISTOGRAM, grey);
}

static bool are_twins(const fv_recognizer *recognizer, const fv_known *first,
                      const fv_known *second) {
    const fv_metric *metric = &recognizer->metric;
    const fv_weights *weights = weights_for(recognizer, first->grey || second->grey);
    return (metric->alone || fv_are_twins(weights, first, second)) &&
           !fv_metric_tells_apart(metric, first, second);
}

static fv_status try_all(void *context, size_t index, fv_error *err) {
    (void)err;
    const twin_search *search = context;
    const fv_gallery *gallery = &search->recognizer->gallery;
    const fv_known *known = &gallery->objects[search->objects[index]];
    for (size_t i = 0; i < gallery->all.count && known->view_count && !search->twins[index]; i++) {
        const fv_known *other = gallery->all.objects[i];
        if (other != known && are_twins(search->recognizer, known, other))
            search->twins[index] = other->name;
    }
    return FV_OK;
}

/* Each must be read from the file, so those that the keys rule out are passed over. */
static fv_status try_look_alikes(void *context, size_t index, fv_error *err) {
    const float key_error = 2.5f;
    const twin_search *search = context;
    const fv_gallery *gallery = &search->recognizer->gallery;
    const fv_look_alikes *near = &search->alike[index];
    size_t object = search->objects[index];
    for (size_t i = 0; i < near->count && !search->twins[index]; i++) {
        size_t other = near->items[i].object;
        bool grey = !gallery->index->coloured[object] || !gallery->index->coloured[other];
        if (near->items[i].best + key_error <
            -fv_twin_leeway(weights_for(search->recognizer, grey)))
            continue;
        FV_SCOPED(fv_loan_end) fv_loan pair = {0};
        fv_status status = fv_gallery_borrow(gallery, (size_t[]){object, other}, 2, &pair, err);
        if (status != FV_ERR_NOT_FOUND) FV_TRY(status);
        const fv_known *const *both = pair.shortlist.objects;
        if (pair.shortlist.count == 2 && are_twins(search->recognizer, both[0], both[1]))
            search->twins[index] = both[1]->name;
    }
    return FV_OK;
}

fv_status fv_find_twins(const fv_recognizer *recognizer, const char *const *names, size_t count,
                        const char **twins, fv_error *err) {
    const fv_gallery *gallery = &recognizer->gallery;
    FV_OWNED size_t *objects = fv_alloc(count, sizeof *objects);
    FV_OWNED fv_look_alikes *alike = fv_alloc(count, sizeof *alike);
    if (!objects || !alike) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        twins[i] = NULL;
        FV_TRY(fv_gallery_find(gallery, names[i], &objects[i], err));
    }
    if (gallery->shelf)
        FV_TRY(fv_index_look_alikes(gallery->index, recognizer->options.features, objects, count,
                                    alike, err));
    return fv_parallel_try(count, gallery->shelf ? try_look_alikes : try_all,
                           &(twin_search){recognizer, objects, alike, twins}, err);
}

const char *fv_recognizer_twin(const fv_recognizer *recognizer, const char *name) {
    const char *twin = NULL;
    fv_find_twins(recognizer, &name, 1, &twin, NULL);
    return twin;
}
