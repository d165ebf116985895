#include "mapping/correlate_kernels.h"

#include "base/simd.h"

typedef uint16_t words __attribute__((vector_size(FV_VECTOR_BYTES)));
enum { WORDS = FV_VECTOR_BYTES / 2, PER_BLOCK = FV_CORRELATE_BLOCK / WORDS };

FV_INLINE words load_words(const uint16_t *from) {
    words vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

FV_INLINE void store_where(words mask, words yes, uint16_t *to) {
    words chosen = (mask & yes) | (~mask & load_words(to));
    memcpy(to, &chosen, sizeof chosen);
}

static void row(const uint16_t *field, const int32_t *offsets, size_t count, size_t width,
                uint16_t turn, uint16_t *best, uint16_t *label) {
    for (size_t x = 0; x < width; x += FV_CORRELATE_BLOCK) {
        words sums[PER_BLOCK] = {0};
        for (size_t i = 0; i < count; i++)
            for (int v = 0; v < PER_BLOCK; v++)
                sums[v] += load_words(field + x + offsets[i] + v * WORDS);
        for (size_t v = 0, at = x; v < PER_BLOCK; v++, at += WORDS) {
            words better = (words)(sums[v] > load_words(best + at));
            store_where(better, sums[v], best + at);
            store_where(better, (words){0} + turn, label + at);
        }
    }
}

FV_DEFINE_KERNELS(fv_correlate_kernels) = {.row = row};
