/* A row's cells follow each other. Columns lie in panels, cell by cell across the panel, so that a
 * tile of the product is summed in registers from a row's cell times a vector of columns' cells. */
#include "features/dinov2/product_kernels.h"

#include "base/maths.h"
#include "features/dinov2/cells.h"

#include <float.h>

enum {
#ifdef __ARM_FEATURE_DOTPROD
    PANEL_VECTORS = 4,
#else
    PANEL_VECTORS = 2,
#endif
    PANEL_WIDTH = PANEL_VECTORS * FV_LANES,
    CELLS_PER_LINE = 16,
    TILES_TO_FETCH_A_PANEL = 4,
    WORD_LENGTH = 32000, /* Keeps sums of words within 32 bits, as cells.h does for bytes. */
};

#define FOR_TILE(r, v)                                                                             \
    FV_UNROLLED_FOR (size_t r = 0; (r) < FV_TILE_ROWS; (r)++)                                      \
        FV_UNROLLED_FOR (size_t v = 0; (v) < PANEL_VECTORS; (v)++)

FV_INLINE size_t row_cells(fv_number_format format, size_t depth) {
    return depth / (format == FV_FLOATS ? 1 : format == FV_WORDS ? 2 : 4);
}

/* Of bytes that are summed without a break. */
FV_INLINE size_t run_cells(size_t depth) {
    return FV_NARROW_SUMS ? BLOCK_CELLS : row_cells(FV_BYTES, depth);
}

/* In a column of bytes, each run is led by the cell that its sums start from. */
static size_t column_cells(fv_number_format format, size_t depth) {
    size_t cells = row_cells(format, depth);
    return format == FV_BYTES ? cells + cells / run_cells(depth) : cells;
}

static uint32_t *column_at(const fv_operand *columns, size_t index) {
    size_t place = index % PANEL_WIDTH;
    return columns->cells + (index - place) * column_cells(columns->format, columns->depth) + place;
}

FV_INLINE fv_vf word_scale(fv_vf squared_length) {
    return fv_sqrt(squared_length + FLT_MIN) * (1.0f / WORD_LENGTH);
}

FV_INLINE fv_cells to_words(fv_vf low, fv_vf high, fv_vf gain) {
    return ((fv_cells)(low * gain + FV_ROUNDER) & UINT16_MAX) | (fv_cells)(high * gain + FV_ROUNDER)
                                                                    << 16;
}

static float encode_words(const float *values, size_t depth, uint32_t *cells) {
    fv_vf even = {0}, odd = {0};
    for (size_t i = 0; i < depth; i += 2 * FV_LANES) {
        fv_vf low = fv_load(values + i), high = fv_load(values + i + FV_LANES);
        even += low * low;
        odd += high * high;
    }
    fv_vf scale = word_scale(fv_spread_sum(even + odd)), gain = 1 / scale;
    for (size_t i = 0; i < depth; i += 2 * FV_LANES)
        store_cells(cells + i / 2,
                    to_words(fv_load(values + i), fv_load(values + i + FV_LANES), gain));
    return scale[0];
}

FV_INLINE float encode(const fv_operand *operand, bool is_column, const float *values,
                       uint32_t *cells) {
    if (operand->format == FV_BYTES) return encode_bytes(values, operand->depth, is_column, cells);
    if (operand->format == FV_WORDS) return encode_words(values, operand->depth, cells);
    memcpy(cells, values, operand->depth * sizeof *values);
    return 1;
}

static void set_row(const fv_operand *rows, size_t index, const float *values) {
    uint32_t *cells = rows->cells + index * row_cells(rows->format, rows->depth);
    rows->scales[index] = encode(rows, false, values, cells);
}

/* Cancels what the rows' zero point will add to the sums over these cells of a column. */
static uint32_t start_cell(const uint32_t *cells, size_t count) {
    int low = 0, high = 0;
    for (size_t i = 0; i < count; i++) {
        low -= FV_ROW_ZERO * ((int8_t)cells[i] + (int8_t)(cells[i] >> 8));
        high -= FV_ROW_ZERO * ((int8_t)(cells[i] >> 16) + (int8_t)(cells[i] >> 24));
    }
    return FV_NARROW_SUMS ? (uint16_t)low | (uint32_t)high << 16 : (uint32_t)(low + high);
}

static void set_column(const fv_operand *columns, size_t index, const float *values) {
    uint32_t cells[FV_MAX_DEPTH], *to = column_at(columns, index);
    columns->scales[index] = encode(columns, true, values, cells);
    size_t count = row_cells(columns->format, columns->depth), written = 0;
    size_t run = columns->format == FV_BYTES ? run_cells(columns->depth) : count;
    for (size_t first = 0; first < count; first += run) {
        if (columns->format == FV_BYTES)
            to[written++ * PANEL_WIDTH] = start_cell(cells + first, run);
        for (size_t i = first; i < first + run; i++) to[written++ * PANEL_WIDTH] = cells[i];
    }
}

static void set_columns(const fv_operand *columns, const float *matrix, size_t height,
                        size_t stride) {
    for (size_t x = 0; x < columns->count; x += FV_LANES) {
        uint32_t *to = column_at(columns, x);
        fv_store(columns->scales + x, fv_splat(1));
        for (size_t y = 0; y < columns->depth; y++)
            store_cells(to + y * PANEL_WIDTH,
                        y < height ? (fv_cells)fv_load(matrix + y * stride + x) : (fv_cells){0});
    }
}

typedef struct {
    const uint32_t *rows[FV_TILE_ROWS];
    const uint32_t *panel;
    const uint32_t *ahead; /* The part of the next panel to fetch from RAM meanwhile. */
    size_t depth;
} tile;

typedef fv_vf tile_sums[FV_TILE_ROWS][PANEL_VECTORS];

FV_INLINE fv_cells row_cell(const tile *t, size_t row, size_t cell) {
    return t->rows[row][cell] + (fv_cells){0};
}

FV_INLINE void fetch_ahead(tile *t, size_t cells) {
    size_t count = cells * PANEL_WIDTH / TILES_TO_FETCH_A_PANEL;
    FV_UNROLLED_FOR (size_t i = 0; i < count; i += CELLS_PER_LINE)
        __builtin_prefetch(t->ahead + i, 0, 2);
    t->ahead += count;
}

FV_INLINE void sum_floats_or_words(fv_number_format format, tile *t, tile_sums sums) {
    fv_vi words[FV_TILE_ROWS][PANEL_VECTORS];
    FOR_TILE (r, v) {
        sums[r][v] = (fv_vf){0};
        words[r][v] = (fv_vi){0};
    }
    for (size_t first = 0; first < row_cells(format, t->depth); first += FV_LANES) {
        fetch_ahead(t, FV_LANES);
        FOR_UNROLLED (size_t i = 0; i < FV_LANES; i++)
            FOR_TILE (r, v) {
                size_t cell = first + i;
                fv_cells column = load_cells(t->panel + cell * PANEL_WIDTH + v * FV_LANES);
                if (format == FV_FLOATS) {
                    sums[r][v] = fv_multiply_add_same(sums[r][v], (fv_vf)column,
                                                      (fv_vf)row_cell(t, r, cell));
                } else {
                    words[r][v] =
                        fv_dot_words(words[r][v], (fv_vi)row_cell(t, r, cell), (fv_vi)column);
                    FV_KEEP_IN_ORDER(words[r][v]);
                }
            }
    }
    if (format == FV_WORDS)
        FOR_TILE (r, v) sums[r][v] = fv_to_float(words[r][v]);
}

FV_INLINE void sum_bytes(tile *t, tile_sums sums) {
    fv_vi totals[FV_TILE_ROWS][PANEL_VECTORS];
    FOR_TILE (r, v) totals[r][v] = (fv_vi){0};
    const uint32_t *panel = t->panel;
    size_t run = run_cells(t->depth);
    for (size_t first = 0; first < row_cells(FV_BYTES, t->depth); first += run) {
        fv_byte_sums parts[FV_TILE_ROWS][PANEL_VECTORS];
        FOR_TILE (r, v) parts[r][v] = fv_byte_sums_start(load_cells(panel + v * FV_LANES));
        panel += PANEL_WIDTH;
        for (size_t block = 0; block < run; block += BLOCK_CELLS) {
            fetch_ahead(t, BLOCK_CELLS);
            FOR_UNROLLED (size_t i = 0; i < BLOCK_CELLS; i++, panel += PANEL_WIDTH)
                FOR_TILE (r, v)
                    parts[r][v] = fv_byte_sums_add(parts[r][v], row_cell(t, r, first + block + i),
                                                   load_cells(panel + v * FV_LANES));
        }
        FOR_TILE (r, v) totals[r][v] += fv_byte_sums_total(parts[r][v]);
    }
    FOR_TILE (r, v) sums[r][v] = fv_to_float(totals[r][v]);
}

FV_INLINE void store_tile(tile_sums sums, size_t height, const float *row_scales,
                          const float *column_scales, fv_product corner) {
    fv_vf scales[PANEL_VECTORS], bias[PANEL_VECTORS];
    FV_UNROLLED_FOR (size_t v = 0; v < PANEL_VECTORS; v++) {
        scales[v] = fv_load(column_scales + v * FV_LANES);
        bias[v] = fv_load(corner.bias + v * FV_LANES);
    }
    FOR_TILE (r, v)
        if (r < height) sums[r][v] = sums[r][v] * row_scales[r] * scales[v] + bias[v];
    if (corner.add) {
        FOR_TILE (r, v)
            if (r < height) sums[r][v] += fv_load(corner.values + r * corner.stride + v * FV_LANES);
    }
    FOR_TILE (r, v)
        if (r < height) fv_store(corner.values + r * corner.stride + v * FV_LANES, sums[r][v]);
}

FV_INLINE void multiply_as(fv_number_format format, fv_operand rows, fv_operand columns,
                           fv_product product) {
    size_t row_size = row_cells(format, rows.depth);
    size_t panel_size = column_cells(format, rows.depth) * PANEL_WIDTH;
    const uint32_t *last_row = rows.cells + (rows.count - 1) * row_size;
    tile t = {.panel = columns.cells, .depth = rows.depth};
    for (size_t x = 0; x < columns.count; x += PANEL_WIDTH, t.panel += panel_size) {
        t.ahead = t.panel + panel_size;
        for (size_t y = 0; y < rows.count; y += FV_TILE_ROWS) {
            t.rows[0] = rows.cells + y * row_size;
            FV_UNROLLED_FOR (size_t r = 1; r < FV_TILE_ROWS; r++)
                t.rows[r] = FV_MIN(t.rows[0] + r * row_size, last_row);
            size_t height = rows.count - y;
            fv_product corner = {product.values + y * product.stride + x, product.stride,
                                 product.bias + x, product.add};
            /* Another core may hold these lines. */
            FV_UNROLLED_FOR (size_t r = 0; r < FV_TILE_ROWS; r++)
                fv_fetch(corner.values + r * corner.stride, PANEL_WIDTH, true);
            tile_sums sums;
            if (format == FV_BYTES)
                sum_bytes(&t, sums);
            else
                sum_floats_or_words(format, &t, sums);
            if (height >= FV_TILE_ROWS)
                store_tile(sums, FV_TILE_ROWS, rows.scales + y, columns.scales + x, corner);
            else
                store_tile(sums, height, rows.scales + y, columns.scales + x, corner);
        }
    }
}

static void multiply(const fv_operand *rows, const fv_operand *columns, const fv_product *product) {
    if (rows->format == FV_BYTES)
        multiply_as(FV_BYTES, *rows, *columns, *product);
    else if (rows->format == FV_WORDS)
        multiply_as(FV_WORDS, *rows, *columns, *product);
    else
        multiply_as(FV_FLOATS, *rows, *columns, *product);
}

FV_DEFINE_KERNELS(fv_product_kernels) = {
    .panel_width = PANEL_WIDTH,
#ifdef __x86_64__
    .fine_format = FV_WORDS,
#else
    .fine_format = FV_FLOATS,
#endif
    .column_cells = column_cells,
    .set_row = set_row,
    .set_column = set_column,
    .set_columns = set_columns,
    .multiply = multiply,
};
