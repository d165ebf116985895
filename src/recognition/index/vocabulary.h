/* Visual words for SIFT descriptors. Each half of a descriptor goes to its nearest centre, and the
 * two centres name the word (Babenko and Lempitsky's multi-index). A signature says on which side
 * of them the descriptor lies (the Hamming embedding of Jegou, Douze and Schmid). The centres are
 * learned from generated texture, so they do not depend on what is taught. */
#pragma once

#include "base/alloc.h"
#include "features/nearest.h"

enum {
    FV_CENTRES = 128,
    FV_WORDS = FV_CENTRES * FV_CENTRES,
    FV_PROBES = 4, /**< The words that a question's feature is looked up under. */
    FV_CENTRES_BYTES = FV_CENTRES * FV_SIFT_DIMENSIONS,
};

/** Row i of the FV_CENTRES_BYTES holds centre i of the first half, and then that of the second. */
fv_status fv_vocabulary_train(fv_bytes *centres, fv_error *err);

typedef struct {
    fv_bytes centres;
    fv_descriptor_set *halves[2];
} fv_vocabulary;

/** Works out the rest from `centres`, which it owns. FV_ERR_ARGUMENT if training could not have
 *  given them. */
fv_status fv_vocabulary_prepare(fv_vocabulary *vocabulary, fv_error *err);
void fv_vocabulary_free(fv_vocabulary *vocabulary);

typedef struct {
    uint64_t signature;
    uint32_t word;
} fv_code;

/** Writes `probes` codes for each descriptor, its own word first. `probes` is 1 or FV_PROBES. */
fv_status fv_vocabulary_encode(const fv_vocabulary *vocabulary, const uint8_t *descriptors,
                               size_t count, size_t probes, fv_code *codes, fv_error *err);
