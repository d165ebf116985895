/* The index of the views whose ids lie in one range, held as the very bytes that are stored. A
 * lesson adds the highest ids, so it changes only the last shard. Names play no part. */
#pragma once

#include "recognition/index/key.h"
#include "recognition/index/vocabulary.h"

/** A view's shard is its id / FV_SHARD_SLOTS, and its slot is the remainder. */
enum { FV_SHARD_SLOTS = 4096 };

typedef struct {
    uint64_t digest; /**< Of the view's stored bytes. */
    uint32_t slot, grey;
} fv_indexed_view;

/** Where a feature lies in its view. */
typedef struct {
    uint16_t slot;
    uint8_t angle;       /**< In FV_ANGLE_STEPS of a turn. */
    uint8_t growth;      /**< The object's size over the feature's scale, in FV_OCTAVE_STEPS. */
    int8_t across, down; /**< To the object's centre, in FV_SIZE_STEPS of its size. */
} fv_posting;

enum { FV_ANGLE_STEPS = 256, FV_OCTAVE_STEPS = 24, FV_SIZE_STEPS = 48 };

/** The arrays point into `bytes`. An empty shard has only its `key_size`. */
typedef struct {
    fv_bytes bytes;
    fv_indexed_view *views;
    int8_t *keys; /**< One for each view. */
    size_t view_count, key_size;
    uint32_t *starts; /**< Where each word's signatures and postings start, and then their count. */
    uint64_t *signatures;
    fv_posting *postings;
} fv_shard;

/** Takes the bytes over. The shard is empty if they do not have the shape of one. */
fv_shard fv_shard_from_bytes(fv_bytes bytes, size_t key_size);
void fv_shard_free(fv_shard *shard);

enum { FV_MOST_INDEXED_FEATURES = 128 };

/** All that the index holds of one view. */
typedef struct {
    fv_indexed_view view;
    fv_key key;
    size_t count;
    fv_code codes[FV_MOST_INDEXED_FEATURES];
    fv_posting postings[FV_MOST_INDEXED_FEATURES];
} fv_index_entry;

/** `vocabulary` is used only if the description has features. */
fv_status fv_index_entry_create(const fv_vocabulary *vocabulary, fv_view_entry view,
                                const fv_description *description, fv_index_entry *entry,
                                fv_error *err);

/** Leaves in the shard the views whose slots are `kept`, and adds the entries. On failure it is
 *  left as it was. */
fv_status fv_shard_update(fv_shard *shard, const bool kept[FV_SHARD_SLOTS],
                          const fv_index_entry *entries, size_t count, fv_error *err);
