#include "features/nearest.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "features/nearest_kernels.h"

#include <string.h>

fv_status fv_descriptors_check(const uint8_t *descriptors, size_t count, fv_error *err) {
    for (size_t index = 0; index < count; index++) {
        const uint8_t *descriptor = descriptors + index * FV_SIFT_DIMENSIONS;
        uint8_t largest = 0;
        for (int i = 0; i < FV_SIFT_DIMENSIONS; i++) largest = FV_MAX(largest, descriptor[i]);
        if (largest > FV_SIFT_MAX_VALUE || fv_squared_length(descriptor) > UINT16_MAX)
            return fv_fail(err, FV_ERR_ARGUMENT,
                           "descriptor %zu is out of range: expected values up to %d and a length "
                           "of about %d, as fv_sift makes them",
                           index, FV_SIFT_MAX_VALUE, FV_SIFT_NORM);
    }
    return FV_OK;
}

static void pack_block(const uint8_t *descriptors, size_t count, fv_descriptor_block *block) {
    if (count < FV_NEAREST_BLOCK) *block = (fv_descriptor_block){0};
    for (size_t place = 0; place < FV_MIN(count, FV_NEAREST_BLOCK); place++) {
        const uint8_t *descriptor = descriptors + place * FV_SIFT_DIMENSIONS;
        for (size_t quad = 0; quad < FV_DESCRIPTOR_QUADS; quad++)
            memcpy(&block->quads[quad][place], descriptor + quad * sizeof(int32_t),
                   sizeof(int32_t));
        block->squared_lengths[place] = fv_squared_length(descriptor);
    }
}

fv_status fv_descriptor_set_create(const uint8_t *descriptors, size_t count,
                                   fv_descriptor_set **set, fv_error *err) {
    *set = NULL;
    FV_TRY(fv_descriptors_check(descriptors, count, err));
    fv_descriptor_set packed = {
        fv_alloc(fv_divide_up(count, FV_NEAREST_BLOCK), sizeof *packed.blocks), count};
    if (!packed.blocks) return fv_out_of_memory(err);
    for (size_t first = 0; first < count; first += FV_NEAREST_BLOCK)
        pack_block(descriptors + first * FV_SIFT_DIMENSIONS, count - first,
                   &packed.blocks[first / FV_NEAREST_BLOCK]);
    *set = fv_duplicate(&packed, 1, sizeof packed);
    if (*set) return FV_OK;
    fv_free(packed.blocks);
    return fv_out_of_memory(err);
}

void fv_descriptor_set_destroy(fv_descriptor_set *set) {
    if (set) fv_free(set->blocks);
    fv_free(set);
}

typedef struct {
    const fv_descriptor_set *set;
    const uint8_t *queries;
    size_t query_count, k;
    fv_neighbour *neighbours;
} search_job;

static void search_batch(void *context, size_t batch) {
    const search_job *job = context;
    const fv_nearest_kernels *kernels = FV_KERNELS(fv_nearest_kernels);
    size_t first = batch * FV_NEAREST_BATCH;
    kernels->search(job->set, job->queries + first * FV_SIFT_DIMENSIONS,
                    FV_MIN(job->query_count - first, FV_NEAREST_BATCH), job->k,
                    job->neighbours + first * job->k);
}

void fv_nearest(const fv_descriptor_set *set, const uint8_t *queries, size_t query_count, size_t k,
                fv_neighbour *neighbours) {
    search_job job = {set, queries, query_count, k, neighbours};
    if (k > 0) fv_parallel_for(fv_divide_up(query_count, FV_NEAREST_BATCH), search_batch, &job);
}
