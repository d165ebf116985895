/* Matrix products in three formats of number. Each works on 32-bit cells, which hold one float, two
 * 16-bit words or four bytes. Every row and column has a scale of its own, so that a row's result
 * does not depend on the other rows. */
#pragma once

#include "base/cpu.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { FV_FLOATS, FV_WORDS, FV_BYTES } fv_number_format;

enum {
    FV_TILE_ROWS = 6,    /**< Rows are multiplied this many at a time. */
    FV_MAX_DEPTH = 1536, /**< Of a column given to set_column. */
};

/** The rows on the left of a product, or the columns on its right. Cells are opaque. */
typedef struct {
    fv_number_format format;
    size_t count;    /**< For columns, a multiple of panel_width. */
    size_t depth;    /**< Values in each: a multiple of panel_width, and for bytes of 64. */
    uint32_t *cells; /**< `depth` for each row at most; column_cells() for each column. */
    float *scales;   /**< One for each. */
} fv_operand;

/** values[row * stride + column] becomes, or if `add` is set grows by, the product + bias. */
typedef struct {
    float *values;
    size_t stride;
    const float *bias; /**< One for each column. */
    bool add;
} fv_product;

typedef struct {
    size_t panel_width;
    fv_number_format fine_format; /**< The faster of words and floats. */
    size_t (*column_cells)(fv_number_format format, size_t depth);
    void (*set_row)(const fv_operand *rows, size_t index, const float *values);
    void (*set_column)(const fv_operand *columns, size_t index, const float *values);
    /** Sets all columns from a matrix of `height` rows, and zeros below. Only for floats. */
    void (*set_columns)(const fv_operand *columns, const float *matrix, size_t height,
                        size_t stride);
    void (*multiply)(const fv_operand *rows, const fv_operand *columns, const fv_product *product);
} fv_product_kernels;

FV_DECLARE_KERNELS(fv_product_kernels)
