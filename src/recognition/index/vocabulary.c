#include "recognition/index/vocabulary.h"

#include "base/parallel.h"
#include "recognition/background.h"

#include <string.h>

enum { HALF = FV_SIFT_DIMENSIONS / 2, SHEETS = 4, ROUNDS = 6, NEAREST = 2 };

/* The other half is left at zero, which adds the same to a descriptor's distance from each. */
static fv_status create_half(const uint8_t *centres, size_t half, fv_descriptor_set **set,
                             fv_error *err) {
    uint8_t padded[FV_CENTRES_BYTES] = {0};
    for (size_t at = half * HALF; at < FV_CENTRES_BYTES; at += FV_SIFT_DIMENSIONS)
        memcpy(padded + at, centres + at, HALF);
    return fv_descriptor_set_create(padded, FV_CENTRES, set, err);
}

typedef struct {
    fv_features sheets[SHEETS];
    uint8_t *centres;
} training;

static void training_free(training *work) {
    for (int s = 0; s < SHEETS; s++) fv_features_free(&work->sheets[s]);
}

static fv_status draw_sheet(void *context, size_t index, fv_error *err) {
    return fv_background_features(index, &((training *)context)->sheets[index], err);
}

/* One round of k-means. Rounding down keeps a centre within a descriptor's greatest length. */
static fv_status move_centres(const training *work, size_t half, const fv_descriptor_set *set,
                              fv_error *err) {
    uint32_t sums[FV_CENTRES][HALF] = {0}, members[FV_CENTRES] = {0};
    for (const fv_features *sheet = work->sheets; sheet < work->sheets + SHEETS; sheet++) {
        FV_OWNED fv_neighbour *nearest = fv_alloc(sheet->count, sizeof *nearest);
        if (!nearest) return fv_out_of_memory(err);
        fv_nearest(set, sheet->descriptors, sheet->count, 1, nearest);
        for (size_t i = 0; i < sheet->count; i++) {
            const uint8_t *values = sheet->descriptors + i * FV_SIFT_DIMENSIONS + half * HALF;
            for (int d = 0; d < HALF; d++) sums[nearest[i].index][d] += values[d];
            members[nearest[i].index]++;
        }
    }
    for (size_t c = 0; c < FV_CENTRES; c++)
        for (size_t d = 0; members[c] && d < HALF; d++)
            work->centres[c * FV_SIFT_DIMENSIONS + half * HALF + d] =
                (uint8_t)(sums[c][d] / members[c]);
    return FV_OK;
}

static fv_status train_half(void *context, size_t half, fv_error *err) {
    const training *work = context;
    for (int round = 0; round < ROUNDS; round++) {
        fv_descriptor_set *set;
        FV_TRY(create_half(work->centres, half, &set, err));
        fv_status status = move_centres(work, half, set, err);
        fv_descriptor_set_destroy(set);
        FV_TRY(status);
    }
    return FV_OK;
}

fv_status fv_vocabulary_train(fv_bytes *centres, fv_error *err) {
    *centres = (fv_bytes){fv_alloc(FV_CENTRES_BYTES, 1), FV_CENTRES_BYTES};
    if (!centres->data) return fv_out_of_memory(err);
    FV_SCOPED(training_free) training work = {.centres = centres->data};
    FV_TRY(fv_parallel_try(SHEETS, draw_sheet, &work, err));
    for (size_t c = 0; c < FV_CENTRES; c++) {
        const fv_features *sheet = &work.sheets[c % SHEETS];
        memcpy(work.centres + c * FV_SIFT_DIMENSIONS,
               sheet->descriptors + c * sheet->count / FV_CENTRES * FV_SIFT_DIMENSIONS,
               FV_SIFT_DIMENSIONS);
    }
    return fv_parallel_try(2, train_half, &work, err);
}

fv_status fv_vocabulary_prepare(fv_vocabulary *vocabulary, fv_error *err) {
    if (vocabulary->centres.size != FV_CENTRES_BYTES)
        return fv_fail(err, FV_ERR_ARGUMENT, "the vocabulary has the wrong size");
    for (size_t half = 0; half < 2; half++)
        FV_TRY(create_half(vocabulary->centres.data, half, &vocabulary->halves[half], err));
    return FV_OK;
}

void fv_vocabulary_free(fv_vocabulary *vocabulary) {
    fv_bytes_free(&vocabulary->centres);
    for (size_t half = 0; half < 2; half++) fv_descriptor_set_destroy(vocabulary->halves[half]);
    *vocabulary = (fv_vocabulary){0};
}

/* A bit for each two neighbouring directions, whose sum is steadier than either. */
static uint64_t sides(const uint8_t *values, const uint8_t *centre) {
    uint64_t bits = 0;
    for (int d = 0; d < HALF; d += 2)
        bits = bits << 1 | (values[d] + values[d + 1] > centre[d] + centre[d + 1]);
    return bits;
}

fv_status fv_vocabulary_encode(const fv_vocabulary *vocabulary, const uint8_t *descriptors,
                               size_t count, size_t probes, fv_code *codes, fv_error *err) {
    _Static_assert(FV_PROBES == NEAREST * NEAREST, "a probe for each pair of near centres");
    size_t k = probes == 1 ? 1 : NEAREST;
    FV_OWNED fv_neighbour *near = fv_alloc(count * k, sizeof *near);
    if (!near) return fv_out_of_memory(err);
    memset(codes, 0, count * probes * sizeof *codes);
    for (size_t half = 0; half < 2; half++) {
        fv_nearest(vocabulary->halves[half], descriptors, count, k, near);
        for (size_t i = 0; i < count * k; i++) {
            size_t feature = i / k, rank = i % k, centre = near[i].index;
            uint64_t bits =
                sides(descriptors + feature * FV_SIFT_DIMENSIONS + half * HALF,
                      vocabulary->centres.data + centre * FV_SIFT_DIMENSIONS + half * HALF);
            for (size_t other = 0; other < k; other++) {
                fv_code *code =
                    &codes[feature * probes + (half ? rank + k * other : k * rank + other)];
                code->signature = code->signature << (HALF / 2) | bits;
                code->word = code->word * FV_CENTRES + (uint32_t)centre;
            }
        }
    }
    return FV_OK;
}
