/* The shape of DINOv2-small, a ViT-S/14, and its weights as the kernels want them. Each layer does
 *
 *     x += project(attend(qkv(normalise(x))))
 *     x += contract(gelu(expand(normalise(x))))
 *
 * with the norms' gains and biases and the layer scales folded into the four linear maps. */
#pragma once

#include "base/alloc.h"
#include "features/dinov2/dinov2.h"
#include "features/dinov2/product_kernels.h"

enum {
    FV_LAYERS = 12,
    FV_HEADS = 6,
    FV_HEAD_WIDTH = FV_MODEL_WIDTH / FV_HEADS,
    FV_QKV_WIDTH = 3 * FV_MODEL_WIDTH,
    FV_HIDDEN_WIDTH = 4 * FV_MODEL_WIDTH,
    FV_PATCH_ROW = 3 * FV_MODEL_PATCH, /**< Values in one row of a patch. */
    FV_PATCH_VALUES = FV_MODEL_PATCH * FV_PATCH_ROW,
    FV_PATCH_DEPTH = 608,  /**< FV_PATCH_VALUES, padded for the widest panel. */
    FV_POSITION_SIDE = 37, /**< Of the grid of patches that the positions were trained on. */
    /** Raise this with any change to what is packed or how: it retires users' packed files. */
    FV_PACKING_VERSION = 3,
    FV_PACKED_HEADER = 64, /**< Bytes that packed weights leave free at their start. */
};

typedef enum { FV_QKV, FV_PROJECT, FV_EXPAND, FV_CONTRACT, FV_MAPS_PER_LAYER } fv_map_role;

typedef struct {
    fv_operand weights;
    float *bias;
    float *gains, *shifts; /**< In bytes, the input is first mixed with these. Otherwise NULL. */
} fv_linear_map;

/** All that decides the layout of the packed weights. */
typedef struct {
    size_t layers; /**< Up to FV_LAYERS. */
    fv_precision precision;
    fv_isa isa;
} fv_network_kind;

struct fv_model {
    fv_network_kind kind;
    fv_bytes packed; /**< What the pointers below point into. */
    bool mapped;     /**< Whether that is a mapped file rather than a block of the heap. */

    float *class_token; /**< With its position added. */
    float *positions;   /**< A token for each place in the grid. */
    fv_linear_map patch_map;
    fv_linear_map maps[FV_LAYERS][FV_MAPS_PER_LAYER];
    float *final_gain, *final_bias;
};

size_t fv_network_packed_size(fv_network_kind kind);

/** Makes `model` point into `packed`, which has that size and is aligned as by fv_alloc. */
void fv_network_attach(fv_network_kind kind, uint8_t *packed, fv_model *model);

/** Packs the content of a model.safetensors. The caller frees `model->packed`. */
fv_status fv_network_pack(fv_network_kind kind, const fv_bytes *file, fv_model *model,
                          fv_error *err);
