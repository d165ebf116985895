#include "recognition/reading.h"

#include "base/maths.h"
#include "base/parallel.h"

#include <string.h>

enum { BATCH_VIEWS = 128 };

/* A view with a part to make. */
typedef struct {
    int64_t id;
    fv_description *description;
    fv_stored_view stored;
    bool missing[FV_CACHE_COUNT];
} stale_view;

typedef struct {
    fv_memory *memory;
    const fv_recognition_options *options;
    stale_view stale[BATCH_VIEWS];
    size_t stale_count;
} batch;

static void batch_free(batch *work) {
    for (size_t i = 0; i < work->stale_count; i++) fv_stored_view_free(&work->stale[i].stored);
}

static fv_status read_view(batch *work, int64_t id, fv_description *description, fv_error *err) {
    stale_view view = {.id = id, .description = description};
    bool whole = true;
    for (int cache = 0; cache < FV_CACHE_COUNT; cache++) {
        if (!fv_cache_is_needed(cache, work->options)) continue;
        fv_bytes *bytes = fv_description_cache(description, cache);
        FV_TRY(fv_memory_read_view_cache(work->memory, id, fv_tag_of_cache(cache), bytes, err));
        if (fv_cache_is_sound(cache, bytes)) continue;
        fv_bytes_free(bytes);
        view.missing[cache] = true;
        whole = false;
    }
    if (whole) return FV_OK;
    FV_TRY(fv_memory_read_view(work->memory, id, &view.stored, err));
    work->stale[work->stale_count++] = view;
    return FV_OK;
}

static fv_status read_views(batch *work, const fv_view_entry *views, size_t count,
                            fv_description *descriptions, fv_error *err) {
    bool held[BATCH_VIEWS];
    FV_TRY(fv_memory_holds_views(work->memory, views, count, held, err));
    for (size_t v = 0; v < count; v++)
        if (held[v]) FV_TRY(read_view(work, views[v].id, &descriptions[v], err));
    return FV_OK;
}

static fv_status describe_stale(void *context, size_t index, fv_error *err) {
    const batch *work = context;
    const stale_view *view = &work->stale[index];
    return fv_description_complete(view->description, &view->stored, work->options, err);
}

static void keep_cache(const batch *work, int cache) {
    int64_t ids[BATCH_VIEWS];
    fv_bytes caches[BATCH_VIEWS];
    size_t count = 0;
    for (size_t i = 0; i < work->stale_count; i++) {
        if (!work->stale[i].missing[cache]) continue;
        ids[count] = work->stale[i].id;
        caches[count++] = *fv_description_cache(work->stale[i].description, cache);
    }
    if (count) fv_memory_keep_view_caches(work->memory, fv_tag_of_cache(cache), ids, caches, count);
}

fv_status fv_read_descriptions(fv_memory *memory, const fv_view_entry *views, size_t count,
                               const fv_recognition_options *options, fv_description *descriptions,
                               fv_error *err) {
    for (size_t first = 0; first < count; first += BATCH_VIEWS) {
        FV_SCOPED(batch_free) batch work = {.memory = memory, .options = options};
        FV_TRY(fv_memory_begin_reading(memory, err));
        fv_status status = read_views(&work, views + first, FV_MIN(count - first, BATCH_VIEWS),
                                      descriptions + first, err);
        fv_memory_end_reading(memory);
        FV_TRY(status);
        FV_TRY(fv_parallel_try(work.stale_count, describe_stale, &work, err));
        for (int cache = 0; cache < FV_CACHE_COUNT; cache++) keep_cache(&work, cache);
    }
    return FV_OK;
}

/* The views of several objects are read as one list, so that batches are full. */
typedef struct {
    const fv_catalogue *catalogue;
    const size_t *numbers;
    fv_known *objects;
    size_t *firsts; /* Where each object starts in the list. */
    fv_view_entry *views;
    fv_description *descriptions;
    size_t view_count;
} assembly;

static void assembly_free(assembly *work) {
    for (size_t v = 0; work->descriptions && v < work->view_count; v++)
        fv_description_free(&work->descriptions[v]);
    fv_free(work->descriptions);
    fv_free(work->views);
    fv_free(work->firsts);
}

static fv_status list_views(assembly *work, size_t count, fv_error *err) {
    const size_t *starts = work->catalogue->first_views;
    size_t *firsts = work->firsts = fv_alloc_zero(count + 1, sizeof *firsts);
    if (!firsts) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        firsts[i + 1] = firsts[i] + starts[work->numbers[i] + 1] - starts[work->numbers[i]];
    work->view_count = firsts[count];
    work->views = fv_alloc(work->view_count, sizeof *work->views);
    work->descriptions = fv_alloc_zero(work->view_count, sizeof *work->descriptions);
    if (!work->views || !work->descriptions) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        memcpy(work->views + firsts[i], work->catalogue->views + starts[work->numbers[i]],
               (firsts[i + 1] - firsts[i]) * sizeof *work->views);
    return FV_OK;
}

static fv_status assemble(void *context, size_t index, fv_error *err) {
    const assembly *work = context;
    size_t number = work->numbers[index], first = work->firsts[index],
           end = work->firsts[index + 1];
    fv_known *known = &work->objects[number];
    known->name = work->catalogue->names[number];
    known->views = fv_alloc(end - first, sizeof *known->views);
    if (!known->views) return fv_out_of_memory(err);
    for (size_t v = first; v < end; v++) {
        if (!fv_description_look(&work->descriptions[v])) continue;
        known->views[known->view_count++] = work->descriptions[v];
        work->descriptions[v] = (fv_description){0};
    }
    return fv_known_prepare(known, err);
}

fv_status fv_read_objects(fv_memory *memory, const fv_catalogue *catalogue, const size_t *numbers,
                          size_t count, const fv_recognition_options *options, fv_known *objects,
                          fv_error *err) {
    FV_SCOPED(assembly_free)
    assembly work = {.catalogue = catalogue, .numbers = numbers, .objects = objects};
    FV_TRY(list_views(&work, count, err));
    FV_TRY(
        fv_read_descriptions(memory, work.views, work.view_count, options, work.descriptions, err));
    fv_status status = fv_parallel_try(count, assemble, &work, err);
    for (size_t i = 0; status != FV_OK && i < count; i++) fv_known_free(&objects[numbers[i]]);
    return status;
}
