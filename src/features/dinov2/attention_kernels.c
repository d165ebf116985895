/* A panel of queries meets the keys a block at a time, and keeps a running softmax (FlashAttention,
 * Dao et al. 2022). Each query has a lane of its own, so the softmax never looks across lanes.
 *
 * Keys and values lose their means first: softmax ignores what all keys share, and what all values
 * share passes through it (SageAttention, Zhang et al. 2025). Each block's weights and values have
 * their own scales, so that one dominant token coarsens only its own block. */
#include "features/dinov2/attention_kernels.h"

#include "base/maths.h"
#include "features/dinov2/cells.h"
#include "features/dinov2/powers.h"

enum {
    TILE_ROWS = 4, /* As many as a cell has tokens. */
    PANEL_VECTORS = 2,
    PANEL_WIDTH = PANEL_VECTORS * FV_LANES,
    TOKENS_AHEAD = 8, /* They lie too far apart for the CPU to fetch them unasked. */
    HEAD_CELLS = FV_HEAD_WIDTH / 4,
    HEAD_VECTORS = FV_HEAD_WIDTH / FV_LANES,
    /* Weights are never negative, so on x86 they use a whole unsigned byte. */
    LARGEST_WEIGHT = INT8_MAX + FV_ROW_ZERO,
};

_Static_assert((int)FV_BLOCK_KEYS == BLOCK_VALUES && (int)FV_HEAD_WIDTH == BLOCK_VALUES,
               "each product is one block of narrow sums");

static const float NEVER = -1e30f;

#define FOR_VECTORS(v) FOR_UNROLLED (size_t v = 0; (v) < PANEL_VECTORS; (v)++)
#define FOR_TILE(r, v)                                                                             \
    FOR_UNROLLED (size_t r = 0; (r) < TILE_ROWS; (r)++)                                            \
        FOR_VECTORS (v)

/* Or the compiler would load what tiles share before their loop, only to spill it all. */
#define LOAD_AFRESH(address) __asm__ volatile("" : : "r"(address) : "memory")

typedef struct {
    size_t count;
    uint32_t queries[HEAD_CELLS][PANEL_WIDTH];
    fv_cells starts[PANEL_VECTORS]; /* They cancel what the keys' zero point adds. */
    fv_vf query_scales[PANEL_VECTORS];

    /* Of the present block. Scores lack their query's scale. */
    fv_vf scores[FV_BLOCK_KEYS][PANEL_VECTORS];
    uint32_t weights[BLOCK_CELLS][PANEL_WIDTH];
    float weight_scales[PANEL_WIDTH], decays[PANEL_WIDTH];

    /* Of all blocks so far, relative to 2^greatest. */
    fv_vf greatest[PANEL_VECTORS], totals[PANEL_VECTORS];
    fv_vf sums[PANEL_WIDTH][HEAD_VECTORS];
} panel;

FV_INLINE fv_cells spread(uint32_t cell) {
    return cell + (fv_cells){0};
}

static void find_mean(const float *tokens, size_t count, fv_vf *mean) {
    fv_vf sums[HEAD_VECTORS] = {{0}};
    for (size_t i = 0; i < count; i++) {
        fv_fetch(tokens + (i + TOKENS_AHEAD) * FV_QKV_WIDTH, FV_HEAD_WIDTH, false);
        FOR_UNROLLED (size_t v = 0; v < HEAD_VECTORS; v++)
            sums[v] += fv_load(tokens + i * FV_QKV_WIDTH + v * FV_LANES);
    }
    for (size_t v = 0; v < HEAD_VECTORS; v++) mean[v] = sums[v] / (float)count;
}

/* The last key is repeated to fill its tile. */
static void set_keys(const float *keys, size_t count, const fv_vf *mean, fv_key_block *block) {
    for (size_t i = 0; i < count || i % TILE_ROWS; i++) {
        const float *key = keys + FV_MIN(i, count - 1) * FV_QKV_WIDTH;
        float centred[FV_HEAD_WIDTH];
        FOR_UNROLLED (size_t v = 0; v < HEAD_VECTORS; v++)
            fv_store(centred + v * FV_LANES, fv_load(key + v * FV_LANES) - mean[v]);
        block->key_scales[i] = encode_bytes(centred, FV_HEAD_WIDTH, false, block->keys[i]);
    }
}

/* The finest step at which all values are within `limit`, and those in a narrow sum `length`. */
FV_INLINE fv_vf step_for(fv_vf largest, float limit, const fv_vf squares[2], float length) {
    fv_vf step = largest * (1 / limit) + FLT_MIN;
    if (!FV_NARROW_SUMS) return step;
    return fv_max(step, fv_sqrt(fv_max(squares[0], squares[1])) * (1 / length));
}

static void set_values(const float *values, size_t count, const fv_vf *mean, fv_key_block *block) {
    size_t cells = fv_divide_up(count, 4);
    for (size_t v = 0; v < HEAD_VECTORS; v++, values += FV_LANES) {
        fv_vf centred[BLOCK_CELLS][4], largest = {0}, squares[2] = {{0}};
        for (size_t cell = 0; cell < cells; cell++)
            FOR_UNROLLED (size_t byte = 0, i = 4 * cell; byte < 4; byte++, i++) {
                fv_vf value = i < count ? fv_load(values + i * FV_QKV_WIDTH) - mean[v] : (fv_vf){0};
                centred[cell][byte] = value;
                largest = fv_max(largest, fv_abs(value));
                squares[byte / 2] += value * value;
            }
        fv_vf scale = step_for(largest, INT8_MAX, squares, COLUMN_BYTE_LENGTH), gain = 1 / scale;
        fv_store(block->value_scales + v * FV_LANES, scale);
        for (size_t cell = 0; cell < cells; cell++)
            store_cells(block->values[cell] + v * FV_LANES, to_bytes(centred[cell], gain, 0));
    }
}

static void start_panel(const float *queries, size_t count, panel *p) {
    uint32_t cells[PANEL_WIDTH][HEAD_CELLS] = {{0}};
    float scales[PANEL_WIDTH] = {0};
    p->count = count;
    for (size_t i = 0; i < count; i++) {
        fv_fetch(queries + (i + PANEL_WIDTH) * FV_QKV_WIDTH, FV_HEAD_WIDTH, true);
        scales[i] = encode_bytes(queries + i * FV_QKV_WIDTH, FV_HEAD_WIDTH, true, cells[i]);
    }
    for (size_t cell = 0; cell < HEAD_CELLS; cell++)
        for (size_t i = 0; i < PANEL_WIDTH; i++) p->queries[cell][i] = cells[i][cell];
    FOR_VECTORS (v) {
        fv_byte_sums excess = fv_byte_sums_start((fv_cells){0});
        for (size_t cell = 0; cell < HEAD_CELLS; cell++)
            excess = fv_byte_sums_add(excess, spread(FV_ROW_ZERO * 0x01010101u),
                                      load_cells(p->queries[cell] + v * FV_LANES));
        p->starts[v] = fv_byte_sums_cancel(excess);
        p->query_scales[v] =
            fv_load(scales + v * FV_LANES) * ((float)M_LOG2E / sqrtf(FV_HEAD_WIDTH));
        p->greatest[v] = fv_splat(NEVER);
        p->totals[v] = (fv_vf){0};
    }
    memset(p->sums, 0, sizeof p->sums);
}

/* `best` becomes each query's greatest score in the block. */
FV_INLINE void score(const fv_key_block *block, size_t keys, panel *p, fv_vf *best) {
    FOR_VECTORS (v) best[v] = fv_splat(NEVER);
    for (size_t first = 0; first < keys; first += TILE_ROWS) {
        LOAD_AFRESH(p);
        fv_byte_sums sums[TILE_ROWS][PANEL_VECTORS];
        FOR_TILE (r, v) sums[r][v] = fv_byte_sums_start(p->starts[v]);
        FOR_UNROLLED (size_t cell = 0; cell < HEAD_CELLS; cell++)
            FOR_TILE (r, v)
                sums[r][v] = fv_byte_sums_add(sums[r][v], spread(block->keys[first + r][cell]),
                                              load_cells(p->queries[cell] + v * FV_LANES));
        FOR_TILE (r, v) {
            fv_vf found =
                fv_to_float(fv_byte_sums_total(sums[r][v])) * block->key_scales[first + r];
            p->scores[first + r][v] = found;
            best[v] = fv_max(best[v], found);
        }
    }
}

/* The bits above a rounded value's byte are those of the rounder, whose low 22 are clear. */
FV_INLINE fv_cells to_unsigned_bytes(const fv_vf values[4], fv_vf gain) {
    fv_cells packed = (fv_cells)fv_splat(FV_ROUNDER);
    packed ^= packed << 8;
    FOR_UNROLLED (unsigned byte = 0; byte < 4; byte++)
        packed ^= (fv_cells)(values[byte] * gain + FV_ROUNDER) << 8 * byte;
    return packed;
}

/* Turns one vector's scores into weights, and moves its running softmax on. */
FV_INLINE void weigh(size_t keys, size_t v, fv_vf best, panel *p) {
    size_t cells = fv_divide_up(keys, 4);
    fv_vf powers[BLOCK_CELLS][4], totals[2] = {{0}}, squares[2] = {{0}};
    fv_vf scale = p->query_scales[v];
    best *= scale;
    for (size_t cell = 0; cell < cells; cell++)
        FOR_UNROLLED (size_t byte = 0, i = 4 * cell; byte < 4; byte++, i++) {
            fv_vf power = fv_rough_exp2(p->scores[i][v] * scale - best);
            if (keys < FV_BLOCK_KEYS && i >= keys) power = (fv_vf){0};
            powers[cell][byte] = power;
            totals[byte / 2] += power;
            squares[byte / 2] += power * power;
        }
    fv_vf step = step_for(fv_splat(1), LARGEST_WEIGHT - 1, squares, ROW_BYTE_LENGTH),
          gain = 1 / step;
    for (size_t cell = 0; cell < cells; cell++)
        store_cells(p->weights[cell] + v * FV_LANES, to_unsigned_bytes(powers[cell], gain));

    fv_vf greatest = fv_max(p->greatest[v], best);
    fv_vf decay = fv_exp2(p->greatest[v] - greatest), share = fv_exp2(best - greatest);
    p->greatest[v] = greatest;
    p->totals[v] = p->totals[v] * decay + (totals[0] + totals[1]) * share;
    fv_store(p->decays + v * FV_LANES, decay);
    fv_store(p->weight_scales + v * FV_LANES, step * share);
}

FV_INLINE void add_values(const fv_key_block *block, size_t keys, panel *p) {
    size_t cells = fv_divide_up(keys, 4);
    for (size_t first = 0; first < p->count; first += TILE_ROWS)
        for (size_t x = 0; x < HEAD_VECTORS; x += PANEL_VECTORS) {
            LOAD_AFRESH(p);
            fv_byte_sums sums[TILE_ROWS][PANEL_VECTORS];
            FOR_TILE (r, v) sums[r][v] = fv_byte_sums_start((fv_cells){0});
            FOR_UNROLLED (size_t cell = 0; cell < BLOCK_CELLS; cell++) {
                if (cell >= cells) continue;
                FOR_TILE (r, v)
                    sums[r][v] =
                        fv_byte_sums_add(sums[r][v], spread(p->weights[cell][first + r]),
                                         load_cells(block->values[cell] + (x + v) * FV_LANES));
            }
            FOR_TILE (r, v) {
                fv_vf found = fv_to_float(fv_byte_sums_total(sums[r][v])) *
                              fv_load(block->value_scales + (x + v) * FV_LANES);
                fv_vf *sum = &p->sums[first + r][x + v];
                *sum = *sum * p->decays[first + r] + found * p->weight_scales[first + r];
            }
        }
}

FV_INLINE void meet(const fv_key_block *block, size_t keys, panel *p) {
    fv_vf best[PANEL_VECTORS];
    score(block, keys, p, best);
    FOR_VECTORS (v) weigh(keys, v, best[v], p);
    add_values(block, keys, p);
}

static void finish_panel(const panel *p, const fv_vf *mean, float *results) {
    for (size_t i = 0; i < p->count; i++) {
        float gain = 1 / p->totals[i / FV_LANES][i % FV_LANES];
        for (size_t v = 0; v < HEAD_VECTORS; v++)
            fv_store(results + i * FV_QKV_WIDTH + v * FV_LANES, p->sums[i][v] * gain + mean[v]);
    }
}

static void attend(float *queries, size_t count, fv_key_block *blocks) {
    const float *keys = queries + FV_MODEL_WIDTH, *values = keys + FV_MODEL_WIDTH;
    fv_vf key_mean[HEAD_VECTORS], value_mean[HEAD_VECTORS];
    find_mean(keys, count, key_mean);
    find_mean(values, count, value_mean);
    for (size_t first = 0; first < count; first += FV_BLOCK_KEYS) {
        size_t size = FV_MIN(count - first, FV_BLOCK_KEYS);
        set_keys(keys + first * FV_QKV_WIDTH, size, key_mean, &blocks[first / FV_BLOCK_KEYS]);
        set_values(values + first * FV_QKV_WIDTH, size, value_mean, &blocks[first / FV_BLOCK_KEYS]);
    }
    size_t whole = count / FV_BLOCK_KEYS, rest = count % FV_BLOCK_KEYS;
    panel p;
    for (size_t first = 0; first < count; first += PANEL_WIDTH) {
        start_panel(queries + first * FV_QKV_WIDTH, FV_MIN(count - first, PANEL_WIDTH), &p);
        for (size_t i = 0; i < whole; i++) meet(&blocks[i], FV_BLOCK_KEYS, &p);
        if (rest) meet(&blocks[whole], rest, &p);
        finish_panel(&p, value_mean, queries + first * FV_QKV_WIDTH);
    }
}

FV_DEFINE_KERNELS(fv_attention_kernels) = {attend};
