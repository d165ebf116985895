#include "features/dinov2/self_attention.h"

#include "base/maths.h"
#include "features/dinov2/token_kernels.h"

/* Queries go a few at a time, so that their scores never leave the cache. */
enum { STRIP_ROWS = 2 * FV_TILE_ROWS };

static const float NO_BIAS[FV_HEAD_WIDTH] = {0};
/* The score of the keys that only pad the last panel. */
static const float NEVER = -1e30f;

typedef struct {
    const fv_product_kernels *products;
    const fv_token_kernels *tokens;
    fv_operand keys, values;
    float *key_bias;
    float *scores;       /* For one strip. */
    uint32_t *row_cells; /* Its queries, and later its weights. */
} head;

/* Softmax ignores what all keys share. That is most of each key, and without it bytes are fine
 * enough for the rest (SageAttention, Zhang et al. 2025). */
static void load_keys(const head *h, const float *keys, size_t count) {
    float mean[FV_HEAD_WIDTH] = {0}, centred[FV_HEAD_WIDTH];
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < FV_HEAD_WIDTH; c++) mean[c] += keys[i * FV_QKV_WIDTH + c];
    for (size_t c = 0; c < FV_HEAD_WIDTH; c++) mean[c] /= (float)count;
    for (size_t i = 0; i < h->keys.count; i++) {
        const float *key = i < count ? keys + i * FV_QKV_WIDTH : mean;
        for (size_t c = 0; c < FV_HEAD_WIDTH; c++) centred[c] = key[c] - mean[c];
        h->products->set_column(&h->keys, i, centred);
        h->keys.scales[i] *= (float)M_LOG2E / sqrtf(FV_HEAD_WIDTH);
        h->key_bias[i] = i < count ? 0 : NEVER;
    }
}

static void attend_strip(const head *h, float *queries, size_t count) {
    float scales[STRIP_ROWS], sums[STRIP_ROWS];
    size_t keys = h->keys.count;
    fv_operand rows = {h->keys.format, count, FV_HEAD_WIDTH, h->row_cells, scales};
    for (size_t i = 0; i < count; i++) h->products->set_row(&rows, i, queries + i * FV_QKV_WIDTH);
    h->products->multiply(&rows, &h->keys, &(fv_product){h->scores, keys, h->key_bias, false});

    rows.format = h->values.format;
    rows.depth = keys;
    for (size_t i = 0; i < count; i++)
        sums[i] = h->tokens->exponentiate(h->scores + i * keys, keys);
    for (size_t i = 0; i < count; i++) {
        h->products->set_row(&rows, i, h->scores + i * keys);
        scales[i] /= sums[i];
    }
    h->products->multiply(&rows, &h->values, &(fv_product){queries, FV_QKV_WIDTH, NO_BIAS, false});
}

fv_status fv_self_attend(const fv_model *model, size_t layer, float *queries, size_t count,
                         fv_error *err) {
    head h = {.products = fv_product_kernels_for(model->kind.isa),
              .tokens = fv_token_kernels_for(model->kind.isa)};
    size_t keys = fv_divide_up(count, h.products->panel_width) * h.products->panel_width;
    size_t matrix = keys * FV_HEAD_WIDTH, strip = STRIP_ROWS * FV_MAX(keys, FV_HEAD_WIDTH);
    FV_OWNED uint32_t *cells = fv_alloc(2 * matrix + strip, sizeof *cells);
    FV_OWNED float *floats = fv_alloc(2 * keys + strip, sizeof *floats);
    if (!cells || !floats) return fv_out_of_memory(err);
    float value_scales[FV_HEAD_WIDTH];
    fv_number_format key_format = model->maps[layer][FV_QKV].weights.format;
    h.keys = (fv_operand){key_format, keys, FV_HEAD_WIDTH, cells, floats};
    h.values = (fv_operand){model->fine_format, FV_HEAD_WIDTH, keys, cells + matrix, value_scales};
    h.row_cells = cells + 2 * matrix;
    h.key_bias = floats + keys;
    h.scores = floats + 2 * keys;

    load_keys(&h, queries + FV_MODEL_WIDTH, count);
    h.products->set_columns(&h.values, queries + 2 * FV_MODEL_WIDTH, count, FV_QKV_WIDTH);
    for (size_t first = 0; first < count; first += STRIP_ROWS)
        attend_strip(&h, queries + first * FV_QKV_WIDTH, FV_MIN(count - first, STRIP_ROWS));
    return FV_OK;
}
