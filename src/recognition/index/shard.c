#include "recognition/index/shard.h"

#include "base/maths.h"

#include <string.h>

/* The views follow it, and then the keys, the signatures, the starts and the postings. */
typedef struct {
    uint32_t views, postings;
} shard_header;

static size_t shard_size(shard_header counts, size_t key_size) {
    return sizeof counts + counts.views * (sizeof(fv_indexed_view) + key_size) +
           (FV_WORDS + 1) * sizeof(uint32_t) +
           counts.postings * (sizeof(uint64_t) + sizeof(fv_posting));
}

static fv_shard lay_out(fv_bytes bytes, size_t key_size) {
    shard_header *header = (shard_header *)bytes.data;
    fv_shard shard = {.bytes = bytes, .view_count = header->views, .key_size = key_size};
    shard.views = (fv_indexed_view *)(header + 1);
    shard.keys = (int8_t *)(shard.views + header->views);
    shard.signatures = (uint64_t *)(shard.keys + header->views * key_size);
    shard.starts = (uint32_t *)(shard.signatures + header->postings);
    shard.postings = (fv_posting *)(shard.starts + FV_WORDS + 1);
    return shard;
}

/* Slots are not checked here: they are taken modulo FV_SHARD_SLOTS where they are used. */
static bool is_sound(fv_bytes bytes, size_t key_size) {
    const shard_header *header = (const shard_header *)bytes.data;
    if (bytes.size < sizeof *header || bytes.size != shard_size(*header, key_size)) return false;
    const uint32_t *starts = lay_out(bytes, key_size).starts;
    bool rising = true;
    for (size_t word = 0; word < FV_WORDS; word++) rising &= starts[word] <= starts[word + 1];
    return rising && starts[0] == 0 && starts[FV_WORDS] == header->postings;
}

fv_shard fv_shard_from_bytes(fv_bytes bytes, size_t key_size) {
    if (is_sound(bytes, key_size)) return lay_out(bytes, key_size);
    fv_bytes_free(&bytes);
    return (fv_shard){.key_size = key_size};
}

void fv_shard_free(fv_shard *shard) {
    fv_bytes_free(&shard->bytes);
    *shard = (fv_shard){0};
}

static int8_t offset_steps(float offset, float size) {
    int steps = fv_round(offset / size * FV_SIZE_STEPS);
    return (int8_t)FV_CLAMP(steps, -INT8_MAX, INT8_MAX);
}

fv_status fv_index_entry_create(const fv_vocabulary *vocabulary, fv_view_entry view,
                                const fv_description *description, fv_index_entry *entry,
                                fv_error *err) {
    const fv_look *look = fv_description_look(description);
    uint16_t slot = (uint16_t)((uint64_t)view.id % FV_SHARD_SLOTS);
    entry->view = (fv_indexed_view){view.digest, slot, look->grey};
    entry->key = fv_key_of_view(description);
    fv_features features = fv_description_features(description, false);
    entry->count = FV_MIN(features.count, FV_MOST_INDEXED_FEATURES);
    if (entry->count == 0) return FV_OK;
    float size = fv_description_size(description);
    for (size_t i = 0; i < entry->count; i++) {
        fv_keypoint point = features.points[i];
        int growth = fv_round(FV_OCTAVE_STEPS * log2f(size / point.scale));
        entry->postings[i] =
            (fv_posting){slot, (uint8_t)fv_round(point.angle * (FV_ANGLE_STEPS / (2 * FV_PI))),
                         (uint8_t)FV_CLAMP(growth, 0, UINT8_MAX),
                         offset_steps(look->box.x + look->box.w / 2 - point.x, size),
                         offset_steps(look->box.y + look->box.h / 2 - point.y, size)};
    }
    return fv_vocabulary_encode(vocabulary, features.descriptors, entry->count, 1, entry->codes,
                                err);
}

/* A counting sort by word, in two passes over the same views and postings: the first, with no shard
 * to write to, only counts. */
typedef struct {
    fv_shard *into;
    shard_header counts;
    uint32_t *next; /* For each word. */
} sorting;

static void put_view(sorting *sort, fv_indexed_view view, const int8_t *key) {
    size_t place = sort->counts.views++;
    if (!sort->into) return;
    sort->into->views[place] = view;
    memcpy(sort->into->keys + place * sort->into->key_size, key, sort->into->key_size);
}

static void put_posting(sorting *sort, fv_code code, fv_posting posting) {
    uint32_t place = sort->next[code.word]++;
    sort->counts.postings++;
    if (!sort->into) return;
    sort->into->signatures[place] = code.signature;
    sort->into->postings[place] = posting;
}

static void put_all(sorting *sort, const fv_shard *old, const bool *kept,
                    const fv_index_entry *entries, size_t count) {
    for (size_t v = 0; v < old->view_count; v++)
        if (kept[old->views[v].slot % FV_SHARD_SLOTS])
            put_view(sort, old->views[v], old->keys + v * old->key_size);
    for (uint32_t word = 0; old->starts && word < FV_WORDS; word++)
        for (uint32_t i = old->starts[word]; i < old->starts[word + 1]; i++)
            if (kept[old->postings[i].slot % FV_SHARD_SLOTS])
                put_posting(sort, (fv_code){old->signatures[i], word}, old->postings[i]);
    for (const fv_index_entry *entry = entries; entry < entries + count; entry++) {
        put_view(sort, entry->view, entry->key.values);
        for (size_t i = 0; i < entry->count; i++)
            put_posting(sort, entry->codes[i], entry->postings[i]);
    }
}

fv_status fv_shard_update(fv_shard *shard, const bool kept[FV_SHARD_SLOTS],
                          const fv_index_entry *entries, size_t count, fv_error *err) {
    FV_OWNED uint32_t *next = fv_alloc_zero(FV_WORDS, sizeof *next);
    if (!next) return fv_out_of_memory(err);
    sorting tally = {.next = next};
    put_all(&tally, shard, kept, entries, count);
    size_t size = shard_size(tally.counts, shard->key_size);
    fv_bytes bytes = {fv_alloc(size, 1), size};
    if (!bytes.data) return fv_out_of_memory(err);
    *(shard_header *)bytes.data = tally.counts;
    fv_shard updated = lay_out(bytes, shard->key_size);
    updated.starts[0] = 0;
    for (size_t word = 0; word < FV_WORDS; word++) {
        updated.starts[word + 1] = updated.starts[word] + next[word];
        next[word] = updated.starts[word];
    }
    put_all(&(sorting){.into = &updated, .next = next}, shard, kept, entries, count);
    fv_shard_free(shard);
    *shard = updated;
    return FV_OK;
}
