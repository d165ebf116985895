/* Only attention looks across tokens. So from one attention to the next, a block of tokens goes
 * through all four linear maps in one task, and stays in that core's cache. */
#include "features/dinov2/forward.h"

#include "base/maths.h"
#include "base/parallel.h"
#include "features/dinov2/patches.h"
#include "features/dinov2/self_attention.h"
#include "features/dinov2/token_kernels.h"

#include <string.h>

enum { FEWEST_TILES_TO_SHARE = 4, BLOCK_TILES = 12, BLOCK_ROWS = BLOCK_TILES * FV_TILE_ROWS };

typedef struct {
    const fv_image *image; /* NULL for a class token. */
    size_t patch;
} token_source;

typedef struct {
    const fv_model *model;
    const fv_product_kernels *products;
    const fv_token_kernels *kernels;
    fv_loudness *loudness;
    const fv_dinov2_batch *batch; /* Its values are the tokens, as they pass through the layers. */
    const token_source *sources;
    size_t token_count, block_count;
    float *qkv;
    size_t layer; /* The one whose attention comes next. */
} pass;

typedef struct {
    float hidden[BLOCK_ROWS * FV_HIDDEN_WIDTH];
    uint32_t cells[BLOCK_ROWS * FV_HIDDEN_WIDTH];
    float row[FV_HIDDEN_WIDTH];
    float scales[BLOCK_ROWS];
    size_t count;
    float *tokens, *qkv;
} block;

static fv_operand rows_for(const fv_linear_map *map, block *b) {
    return (fv_operand){map->weights.format, b->count, map->weights.depth, b->cells, b->scales};
}

static void embed(const pass *p, const token_source *sources, block *b) {
    const fv_linear_map *map = &p->model->patch_map;
    fv_operand rows = rows_for(map, b);
    memset(b->row, 0, FV_PATCH_DEPTH * sizeof *b->row);
    for (size_t i = 0; i < b->count; i++) {
        float *token = b->tokens + i * FV_MODEL_WIDTH;
        if (sources[i].image) {
            fv_patch_pixels(sources[i].image, sources[i].patch, b->row);
            fv_patch_position(p->model, sources[i].image, sources[i].patch, token);
        } else {
            memset(b->row, 0, FV_PATCH_VALUES * sizeof *b->row);
            for (size_t c = 0; c < FV_MODEL_WIDTH; c++)
                token[c] = p->model->class_token[c] - map->bias[c];
        }
        p->products->set_row(&rows, i, b->row);
    }
    p->products->multiply(&rows, &map->weights,
                          &(fv_product){b->tokens, FV_MODEL_WIDTH, map->bias, true});
}

static const float *map_input(const pass *p, fv_map_role role, block *b, size_t index) {
    if (role == FV_PROJECT) return b->qkv + index * FV_QKV_WIDTH;
    if (role == FV_CONTRACT)
        p->kernels->gelu(b->hidden + index * FV_HIDDEN_WIDTH, b->row, FV_HIDDEN_WIDTH);
    else
        p->kernels->normalise(b->tokens + index * FV_MODEL_WIDTH, b->row, FV_MODEL_WIDTH);
    return b->row;
}

static void add_moments(const float *input, size_t depth, fv_moments *moments) {
    moments->count++;
    for (size_t c = 0; c < depth; c++) {
        moments->sums[c] += input[c];
        moments->squares[c] += fv_square(input[c]);
    }
}

static void apply_map(const pass *p, size_t layer, fv_map_role role, block *b) {
    const fv_linear_map *map = &p->model->maps[layer][role];
    fv_operand rows = rows_for(map, b);
    for (size_t i = 0; i < b->count; i++) {
        const float *input = map_input(p, role, b, i);
        if (p->loudness) add_moments(input, rows.depth, &p->loudness->inputs[layer][role]);
        if (map->gains) p->kernels->mix(input, map->gains, map->shifts, b->row, rows.depth);
        p->products->set_row(&rows, i, map->gains ? b->row : input);
    }
    float *output = role == FV_QKV ? b->qkv : role == FV_EXPAND ? b->hidden : b->tokens;
    fv_product product = {output, map->weights.count, map->bias, .add = output == b->tokens};
    p->products->multiply(&rows, &map->weights, &product);
}

static void apply_final_norm(const pass *p, const block *b) {
    for (size_t i = 0; i < b->count; i++) {
        float *token = b->tokens + i * FV_MODEL_WIDTH;
        p->kernels->normalise(token, token, FV_MODEL_WIDTH);
        for (size_t c = 0; c < FV_MODEL_WIDTH; c++)
            token[c] = token[c] * p->model->final_gain[c] + p->model->final_bias[c];
    }
}

/* Blocks are of whole tiles, and even in number, so that cores finish together. */
static size_t count_blocks(size_t token_count) {
    size_t tiles = fv_divide_up(token_count, FV_TILE_ROWS);
    return tiles < FEWEST_TILES_TO_SHARE ? 1 : 2 * fv_divide_up(tiles, 2 * BLOCK_TILES);
}

static size_t block_start(const pass *p, size_t index) {
    size_t tile = fv_divide_up(p->token_count, FV_TILE_ROWS) * index / p->block_count;
    return FV_MIN(tile * FV_TILE_ROWS, p->token_count);
}

static fv_status advance_block(void *context, size_t index, fv_error *err) {
    const pass *p = context;
    FV_OWNED block *b = fv_alloc(1, sizeof *b);
    if (!b) return fv_out_of_memory(err);
    size_t first = block_start(p, index);
    b->count = block_start(p, index + 1) - first;
    b->tokens = p->batch->values + first * FV_MODEL_WIDTH;
    b->qkv = p->qkv + first * FV_QKV_WIDTH;
    if (p->layer == 0) {
        embed(p, p->sources + first, b);
    } else {
        apply_map(p, p->layer - 1, FV_PROJECT, b);
        apply_map(p, p->layer - 1, FV_EXPAND, b);
        apply_map(p, p->layer - 1, FV_CONTRACT, b);
    }
    if (p->layer < p->model->kind.layers)
        apply_map(p, p->layer, FV_QKV, b);
    else
        apply_final_norm(p, b);
    return FV_OK;
}

static fv_status advance_blocks(pass *p, fv_error *err) {
    if (!p->loudness) return fv_parallel_try(p->block_count, advance_block, p, err);
    /* All blocks add to the same sums. */
    for (size_t index = 0; index < p->block_count; index++) FV_TRY(advance_block(p, index, err));
    return FV_OK;
}

static fv_status attend_head(void *context, size_t index, fv_error *err) {
    const pass *p = context;
    const fv_dinov2_tokens *crop = &p->batch->crops[index / FV_HEADS];
    size_t first = (size_t)(crop->class_token - p->batch->values) / FV_MODEL_WIDTH;
    float *queries = p->qkv + first * FV_QKV_WIDTH + index % FV_HEADS * FV_HEAD_WIDTH;
    return fv_self_attend(p->model->kind, queries, 1 + crop->patch_count, err);
}

/* Returns how many tokens the crop has, and lists them unless `sources` is NULL. */
static size_t list_tokens(const fv_dinov2_crop *crop, token_source *sources) {
    size_t count = 1;
    if (sources) sources[0] = (token_source){0};
    for (size_t patch = 0; patch < fv_patch_count(&crop->image); patch++) {
        if (crop->keep && !crop->keep[patch]) continue;
        if (sources) sources[count] = (token_source){&crop->image, patch};
        count++;
    }
    return count;
}

fv_status fv_dinov2_forward(const fv_model *model, const fv_dinov2_crop *crops, size_t count,
                            fv_loudness *loudness, fv_dinov2_batch *batch, fv_error *err) {
    size_t tokens = 0;
    for (size_t i = 0; i < count; i++) tokens += list_tokens(&crops[i], NULL);
    *batch = (fv_dinov2_batch){.crops = fv_alloc(count, sizeof *batch->crops),
                               .count = count,
                               .values = fv_alloc(tokens, FV_MODEL_WIDTH * sizeof(float))};
    FV_OWNED token_source *sources = fv_alloc(tokens, sizeof *sources);
    FV_OWNED float *qkv = fv_alloc(tokens, FV_QKV_WIDTH * sizeof *qkv);
    if (!batch->crops || !batch->values || !sources || !qkv) return fv_out_of_memory(err);
    for (size_t i = 0, first = 0; i < count; i++) {
        const float *class_token = batch->values + first * FV_MODEL_WIDTH;
        size_t listed = list_tokens(&crops[i], sources + first);
        batch->crops[i] = (fv_dinov2_tokens){class_token, class_token + FV_MODEL_WIDTH, listed - 1};
        first += listed;
    }
    pass p = {.model = model,
              .products = fv_product_kernels_for(model->kind.isa),
              .kernels = fv_token_kernels_for(model->kind.isa),
              .loudness = loudness,
              .batch = batch,
              .sources = sources,
              .token_count = tokens,
              .block_count = count_blocks(tokens),
              .qkv = qkv};
    for (; p.layer < model->kind.layers; p.layer++) {
        FV_TRY(advance_blocks(&p, err));
        FV_TRY(fv_parallel_try(count * FV_HEADS, attend_head, &p, err));
    }
    return advance_blocks(&p, err);
}
