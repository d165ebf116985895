#include "features/dinov2/self_attention.h"

#include "base/maths.h"
#include "features/dinov2/attention_kernels.h"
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

static void load_keys(const head *h, const float *keys, size_t count) {
    for (size_t i = 0; i < h->keys.count; i++) {
        h->products->set_column(&h->keys, i, keys + FV_MIN(i, count - 1) * FV_QKV_WIDTH);
        h->keys.scales[i] *= (float)M_LOG2E / sqrtf(FV_HEAD_WIDTH);
        h->key_bias[i] = i < count ? 0 : NEVER;
    }
}

static void attend_strip(const head *h, float *queries, size_t count) {
    float scales[STRIP_ROWS], sums[STRIP_ROWS];
    size_t keys = h->keys.count;
    fv_operand rows = {FV_FLOATS, count, FV_HEAD_WIDTH, h->row_cells, scales};
    for (size_t i = 0; i < count; i++) h->products->set_row(&rows, i, queries + i * FV_QKV_WIDTH);
    h->products->multiply(&rows, &h->keys, &(fv_product){h->scores, keys, h->key_bias, false});

    rows.depth = keys;
    for (size_t i = 0; i < count; i++)
        sums[i] = h->tokens->exponentiate(h->scores + i * keys, keys);
    for (size_t i = 0; i < count; i++) {
        h->products->set_row(&rows, i, h->scores + i * keys);
        scales[i] /= sums[i];
    }
    h->products->multiply(&rows, &h->values, &(fv_product){queries, FV_QKV_WIDTH, NO_BIAS, false});
}

static fv_status attend_in_floats(fv_isa isa, float *queries, size_t count, fv_error *err) {
    head h = {.products = fv_product_kernels_for(isa), .tokens = fv_token_kernels_for(isa)};
    size_t keys = fv_divide_up(count, h.products->panel_width) * h.products->panel_width;
    size_t matrix = keys * FV_HEAD_WIDTH, strip = STRIP_ROWS * FV_MAX(keys, FV_HEAD_WIDTH);
    FV_OWNED uint32_t *cells = fv_alloc(2 * matrix + strip, sizeof *cells);
    FV_OWNED float *floats = fv_alloc(2 * keys + strip, sizeof *floats);
    if (!cells || !floats) return fv_out_of_memory(err);
    float value_scales[FV_HEAD_WIDTH];
    h.keys = (fv_operand){FV_FLOATS, keys, FV_HEAD_WIDTH, cells, floats};
    h.values = (fv_operand){FV_FLOATS, FV_HEAD_WIDTH, keys, cells + matrix, value_scales};
    h.row_cells = cells + 2 * matrix;
    h.key_bias = floats + keys;
    h.scores = floats + 2 * keys;

    load_keys(&h, queries + FV_MODEL_WIDTH, count);
    h.products->set_columns(&h.values, queries + 2 * FV_MODEL_WIDTH, count, FV_QKV_WIDTH);
    for (size_t first = 0; first < count; first += STRIP_ROWS)
        attend_strip(&h, queries + first * FV_QKV_WIDTH, FV_MIN(count - first, STRIP_ROWS));
    return FV_OK;
}

static fv_status attend_in_bytes(fv_isa isa, float *queries, size_t count, fv_error *err) {
    FV_OWNED fv_key_block *blocks = fv_alloc(fv_divide_up(count, FV_BLOCK_KEYS), sizeof *blocks);
    if (!blocks) return fv_out_of_memory(err);
    fv_attention_kernels_for(isa)->attend(queries, count, blocks);
    return FV_OK;
}

fv_status fv_self_attend(fv_network_kind kind, float *queries, size_t count, fv_error *err) {
    if (kind.precision == FV_PRECISION_F32) return attend_in_floats(kind.isa, queries, count, err);
    return attend_in_bytes(kind.isa, queries, count, err);
}
