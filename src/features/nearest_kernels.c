#include "features/nearest_kernels.h"

#include "base/intrinsics.h"

enum {
    VECTORS = FV_NEAREST_BLOCK / FV_LANES,
/* So many running sums leave registers for the operands. */
#ifdef __ARM_FEATURE_DOTPROD
    QUERIES = 16 / VECTORS,
#else
    QUERIES = 8 / VECTORS,
#endif
};

typedef struct {
    int32_t quads[FV_DESCRIPTOR_QUADS];
    int32_t squared_length;
    int32_t limit; /* The distance to beat. */
} query;

FV_INLINE fv_vi load_lanes(const int32_t *from) {
    fv_vi vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

/* Candidates come in rising order of index, so one that only ties stays behind. */
FV_INLINE void insert(fv_neighbour *best, size_t k, fv_neighbour candidate) {
    if (candidate.distance >= best[k - 1].distance) return;
    size_t place = k - 1;
    for (; place > 0 && best[place - 1].distance > candidate.distance; place--)
        best[place] = best[place - 1];
    best[place] = candidate;
}

/* |q - d|^2 = |q|^2 + |d|^2 - 2 q.d */
FV_INLINE void measure(const fv_descriptor_block *block, const query *queries,
                       fv_vi distances[QUERIES][VECTORS]) {
    fv_dot_sums sums[QUERIES][VECTORS] = {0};
#pragma GCC unroll 2
    for (int quad = 0; quad < FV_DESCRIPTOR_QUADS; quad++)
        for (int q = 0; q < QUERIES; q++)
            for (int v = 0; v < VECTORS; v++)
                sums[q][v] =
                    fv_dot_add_same(sums[q][v], load_lanes(block->quads[quad] + v * FV_LANES),
                                    queries[q].quads[quad] + (fv_vi){0});
    for (int q = 0; q < QUERIES; q++)
        for (int v = 0; v < VECTORS; v++)
            distances[q][v] = load_lanes(block->squared_lengths + v * FV_LANES) +
                              queries[q].squared_length - 2 * fv_dot_total(sums[q][v]);
}

/* `filled` has a bit for each place of the block that holds a descriptor. */
FV_INLINE void keep_best(const fv_vi distances[VECTORS], size_t first_index, unsigned filled,
                         query *asked, fv_neighbour *best, size_t k) {
    unsigned nearer = 0;
    for (int v = 0; v < VECTORS; v++)
        nearer |= fv_lane_bits(distances[v] < asked->limit) << (v * FV_LANES);
    for (nearer &= filled; nearer; nearer &= nearer - 1) {
        unsigned place = (unsigned)__builtin_ctz(nearer);
        insert(best, k,
               (fv_neighbour){(uint32_t)first_index + place,
                              distances[place / FV_LANES][place % FV_LANES]});
        asked->limit = best[k - 1].distance;
    }
}

static void search(const fv_descriptor_set *set, const uint8_t *queries, size_t query_count,
                   size_t k, fv_neighbour *neighbours) {
    /* Spare places keep a limit of 0, which nothing beats. */
    query batch[FV_NEAREST_BATCH] = {0};
    for (size_t q = 0; q < query_count; q++) {
        memcpy(batch[q].quads, queries + q * FV_SIFT_DIMENSIONS, FV_SIFT_DIMENSIONS);
        batch[q].squared_length = fv_squared_length(queries + q * FV_SIFT_DIMENSIONS);
        batch[q].limit = INT32_MAX;
    }
    for (size_t i = 0; i < query_count * k; i++)
        neighbours[i] = (fv_neighbour){FV_NO_NEIGHBOUR, INT32_MAX};

    for (size_t first = 0; first < set->count; first += FV_NEAREST_BLOCK) {
        size_t left = set->count - first;
        unsigned filled = left < FV_NEAREST_BLOCK ? (1u << left) - 1 : ~0u;
        for (size_t group = 0; group < query_count; group += QUERIES) {
            fv_vi distances[QUERIES][VECTORS];
            measure(&set->blocks[first / FV_NEAREST_BLOCK], batch + group, distances);
            for (size_t q = 0; q < QUERIES; q++)
                keep_best(distances[q], first, filled, &batch[group + q],
                          neighbours + (group + q) * k, k);
        }
    }
}

FV_DEFINE_KERNELS(fv_nearest_kernels) = {.search = search};
