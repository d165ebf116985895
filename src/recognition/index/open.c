/* The index as a cache in the memory file: one row for the vocabulary, and one for each shard. */
#include "base/maths.h"
#include "base/parallel.h"
#include "recognition/custom/opinion.h"
#include "recognition/index/index.h"
#include "recognition/reading.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Raise it whenever the bytes of the vocabulary or of a shard would change. */
enum { VERSION = 3 };
enum { BATCH_VIEWS = 256 };

typedef struct {
    fv_memory *memory;
    const fv_known *objects;
    fv_recognition_options options;
    uint64_t recipe;  /* A digest of all that the shards are made with. */
    uint64_t *ranges; /* For each shard, its views' ids over FV_SHARD_SLOTS; rising. */
    fv_index *index;
} opening;

static fv_status open_vocabulary(fv_memory *memory, fv_vocabulary *vocabulary, fv_error *err) {
    const fv_cache_tag tag = {"vocabulary", VERSION};
    uint64_t recipe = (uint64_t)fv_part_tags[FV_PART_KEYPOINTS].version;
    FV_TRY(fv_memory_read_shared_cache(memory, tag, recipe, &vocabulary->centres, err));
    fv_status status = fv_vocabulary_prepare(vocabulary, err);
    if (status == FV_OK || status == FV_ERR_MEMORY) return status;
    fv_vocabulary_free(vocabulary);
    FV_TRY(fv_vocabulary_train(&vocabulary->centres, err));
    fv_memory_keep_shared_cache(memory, tag, recipe, &vocabulary->centres);
    return fv_vocabulary_prepare(vocabulary, err);
}

static uint64_t recipe_of(const opening *work) {
    int versions[FV_PART_COUNT] = {0};
    for (fv_part part = 0; part < FV_PART_COUNT; part++)
        if (fv_part_is_needed(part, &work->options)) versions[part] = fv_part_tags[part].version;
    const fv_bytes *centres = &work->index->vocabulary.centres;
    return XXH3_64bits_withSeed(versions, sizeof versions,
                                XXH3_64bits(centres->data, centres->size));
}

/* The shard that holds this range, or the place where it belongs. */
static size_t shard_of(const uint64_t *ranges, size_t count, uint64_t range) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (ranges[middle] < range)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static fv_status assign_slots(opening *work, fv_error *err) {
    fv_index *index = work->index;
    const fv_catalogue *catalogue = index->catalogue;
    uint64_t *ranges = work->ranges;
    size_t count = 0;
    for (size_t v = 0; v < catalogue->view_count; v++) {
        uint64_t range = (uint64_t)catalogue->views[v].id / FV_SHARD_SLOTS;
        size_t shard = shard_of(ranges, count, range);
        if (shard < count && ranges[shard] == range) continue;
        memmove(ranges + shard + 1, ranges + shard, (count++ - shard) * sizeof *ranges);
        ranges[shard] = range;
    }
    index->shards = fv_alloc_zero(count, sizeof *index->shards);
    index->slots = fv_alloc(count, FV_SHARD_SLOTS * sizeof *index->slots);
    if (!index->shards || !index->slots) return fv_out_of_memory(err);
    index->shard_count = count;
    for (size_t i = 0; i < count * FV_SHARD_SLOTS; i++) index->slots[i] = FV_NO_VIEW;
    for (uint32_t v = 0; v < catalogue->view_count; v++) {
        uint64_t id = (uint64_t)catalogue->views[v].id;
        size_t shard = shard_of(ranges, count, id / FV_SHARD_SLOTS);
        index->slots[shard * FV_SHARD_SLOTS + id % FV_SHARD_SLOTS] = v;
    }
    return FV_OK;
}

/* Views on their way into a shard. */
typedef struct {
    const fv_vocabulary *vocabulary;
    fv_view_entry views[BATCH_VIEWS];
    const fv_description *descriptions[BATCH_VIEWS];
    fv_description read[BATCH_VIEWS];
    fv_index_entry *entries;
} batch;

static void batch_free(batch *views) {
    for (size_t v = 0; v < BATCH_VIEWS; v++) fv_description_free(&views->read[v]);
}

static fv_status make_entry(void *context, size_t v, fv_error *err) {
    const batch *views = context;
    return fv_index_entry_create(views->vocabulary, views->views[v], views->descriptions[v],
                                 &views->entries[v], err);
}

/* NULL unless the view is in RAM. */
static const fv_description *at_hand(const opening *work, size_t place) {
    const fv_catalogue *catalogue = work->index->catalogue;
    size_t object = catalogue->views[place].object, first = catalogue->first_views[object];
    bool whole = work->objects &&
                 work->objects[object].view_count == catalogue->first_views[object + 1] - first;
    return whole ? &work->objects[object].views[place - first] : NULL;
}

/* A view that has just left the file gets no entry. */
static fv_status make_entries(const opening *work, const uint32_t *places, size_t count,
                              fv_index_entry *entries, size_t *made, fv_error *err) {
    FV_SCOPED(batch_free)
    batch views = {.vocabulary = &work->index->vocabulary, .entries = entries};
    for (size_t v = 0; v < count; v++) views.views[v] = work->index->catalogue->views[places[v]];
    if (!work->objects)
        FV_TRY(fv_read_descriptions(work->memory, views.views, count, &work->options, views.read,
                                    err));
    *made = 0;
    for (size_t v = 0; v < count; v++) {
        const fv_description *description = at_hand(work, places[v]);
        if (!description) description = &views.read[v];
        if (!fv_description_look(description)) continue;
        views.views[*made] = views.views[v];
        views.descriptions[(*made)++] = description;
    }
    return fv_parallel_try(*made, make_entry, &views, err);
}

static fv_status refresh(const opening *work, fv_shard *shard, const uint32_t *slots, bool *changed,
                         fv_error *err) {
    bool kept[FV_SHARD_SLOTS] = {0};
    size_t kept_count = 0, missing_count = 0, count = 0;
    for (size_t v = 0; v < shard->view_count; v++) {
        size_t slot = shard->views[v].slot % FV_SHARD_SLOTS;
        kept[slot] = slots[slot] != FV_NO_VIEW &&
                     work->index->catalogue->views[slots[slot]].digest == shard->views[v].digest;
        kept_count += kept[slot];
    }
    uint32_t missing[FV_SHARD_SLOTS];
    for (size_t slot = 0; slot < FV_SHARD_SLOTS; slot++)
        if (slots[slot] != FV_NO_VIEW && !kept[slot]) missing[missing_count++] = slots[slot];
    *changed = missing_count > 0 || kept_count < shard->view_count;
    if (!*changed) return FV_OK;

    FV_OWNED fv_index_entry *entries = fv_alloc(missing_count, sizeof *entries);
    if (!entries) return fv_out_of_memory(err);
    for (size_t first = 0, made = 0; first < missing_count; first += BATCH_VIEWS, count += made)
        FV_TRY(make_entries(work, missing + first, FV_MIN(missing_count - first, BATCH_VIEWS),
                            entries + count, &made, err));
    return fv_shard_update(shard, kept, entries, count, err);
}

/* Each choice of features has its own rows, so that changing between them rebuilds nothing. */
static fv_status open_shard(const opening *work, size_t number, fv_error *err) {
    char kind[48];
    snprintf(kind, sizeof kind, "index %u %" PRIu64, work->options.features, work->ranges[number]);
    fv_cache_tag tag = {kind, VERSION};
    fv_bytes bytes;
    FV_TRY(fv_memory_read_shared_cache(work->memory, tag, work->recipe, &bytes, err));
    fv_shard *shard = &work->index->shards[number];
    *shard = fv_shard_from_bytes(bytes, fv_key_size(work->options.features));
    bool changed;
    FV_TRY(refresh(work, shard, work->index->slots + number * FV_SHARD_SLOTS, &changed, err));
    if (changed) fv_memory_keep_shared_cache(work->memory, tag, work->recipe, &shard->bytes);
    return FV_OK;
}

static fv_status gather_keys(fv_index *index, fv_error *err) {
    static const fv_key blank;
    const fv_catalogue *catalogue = index->catalogue;
    index->keys = fv_alloc(catalogue->view_count, sizeof *index->keys);
    index->coloured = fv_alloc_zero(catalogue->object_count, sizeof *index->coloured);
    if (!index->keys || !index->coloured) return fv_out_of_memory(err);
    for (size_t v = 0; v < catalogue->view_count; v++) index->keys[v] = blank.values;
    for (size_t s = 0; s < index->shard_count; s++)
        for (size_t v = 0; v < index->shards[s].view_count; v++) {
            const fv_indexed_view *view = &index->shards[s].views[v];
            uint32_t place = index->slots[s * FV_SHARD_SLOTS + view->slot % FV_SHARD_SLOTS];
            index->keys[place] = index->shards[s].keys + v * index->shards[s].key_size;
            if (!view->grey) index->coloured[catalogue->views[place].object] = true;
        }
    return FV_OK;
}

static fv_status fill(opening *work, fv_error *err) {
    fv_index *index = work->index;
    FV_OWNED uint64_t *ranges = work->ranges =
        fv_alloc(index->catalogue->view_count, sizeof *ranges);
    if (!ranges) return fv_out_of_memory(err);
    if (work->options.features & FV_FEATURE_SIFT)
        FV_TRY(open_vocabulary(work->memory, &index->vocabulary, err));
    work->recipe = recipe_of(work);
    FV_TRY(assign_slots(work, err));
    for (size_t s = 0; s < index->shard_count; s++) FV_TRY(open_shard(work, s, err));
    return gather_keys(index, err);
}

fv_status fv_index_open(fv_memory *memory, const fv_catalogue *catalogue, const fv_known *objects,
                        const fv_recognition_options *options, fv_index **made, fv_error *err) {
    *made = NULL;
    fv_index *index = fv_alloc_zero(1, sizeof *index);
    if (!index) return fv_out_of_memory(err);
    index->catalogue = catalogue;
    opening work = {.memory = memory, .objects = objects, .options = *options, .index = index};
    work.options.features = fv_placing_features(options->features) & FV_FEATURE_ALL;
    work.options.naming_only = false; /* One index serves every kind of question. */
    fv_status status = fill(&work, err);
    if (status == FV_OK)
        *made = index;
    else
        fv_index_destroy(index);
    return status;
}

void fv_index_destroy(fv_index *index) {
    if (!index) return;
    fv_vocabulary_free(&index->vocabulary);
    for (size_t s = 0; s < index->shard_count; s++) fv_shard_free(&index->shards[s]);
    fv_free(index->shards);
    fv_free(index->slots);
    fv_free(index->keys);
    fv_free(index->coloured);
    fv_free(index);
}
