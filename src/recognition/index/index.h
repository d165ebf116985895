/* Rough scores for every object of a memory, at a small share of the cost of examining them. They
 * depend only on what is taught, never on the order of teaching. docs/index.md gives the method. */
#pragma once

#include "recognition/index/shard.h"
#include "recognition/known.h"

#define FV_NO_VIEW UINT32_MAX

/** It never changes once open, so threads may share it. */
typedef struct {
    const fv_catalogue *catalogue;
    fv_vocabulary vocabulary; /**< Zeroed without SIFT. */
    fv_shard *shards;
    size_t shard_count;
    uint32_t *slots;     /**< By shard and slot: the view's place in the catalogue. */
    const int8_t **keys; /**< By that place. */
    bool *coloured;      /**< By object: some view has colour. */
} fv_index;

/** Reads the index from the memory, brings it up to date with the catalogue, which it borrows for
 *  life, and keeps what has changed. `objects` is NULL, or all of them if they are in RAM. */
fv_status fv_index_open(fv_memory *memory, const fv_catalogue *catalogue, const fv_known *objects,
                        const fv_recognition_options *options, fv_index **made, fv_error *err);
void fv_index_destroy(fv_index *index);

/** Writes `scores[object * count + key]`: on the first scale, or on the second for an object that
 *  was taught without colour. */
fv_status fv_index_compare(const fv_index *index, const fv_key *keys, size_t count,
                           const fv_key_scale scales[2], float *scores, fv_error *err);

/** Adds to each object's `support` the weight of the features that agree on one placement of one of
 *  its views. A sure match weighs about 1. */
fv_status fv_index_vote(const fv_index *index, const fv_features *features, float *support,
                        fv_error *err);
