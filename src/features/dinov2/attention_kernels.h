/* One head's attention, with both of its products in bytes. */
#pragma once

#include "features/dinov2/network.h"

enum { FV_BLOCK_KEYS = 64 };

/** Scratch, for this many keys and their values. */
typedef struct {
    uint32_t keys[FV_BLOCK_KEYS][FV_HEAD_WIDTH / 4];   /**< A cell has four channels. */
    uint32_t values[FV_BLOCK_KEYS / 4][FV_HEAD_WIDTH]; /**< A cell has four tokens. */
    float key_scales[FV_BLOCK_KEYS], value_scales[FV_HEAD_WIDTH];
} fv_key_block;

typedef struct {
    /** As fv_self_attend. `blocks` has room for `count` keys. */
    void (*attend)(float *queries, size_t count, fv_key_block *blocks);
} fv_attention_kernels;

FV_DECLARE_KERNELS(fv_attention_kernels)
