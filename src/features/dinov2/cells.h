/* Turning floats into cells of four bytes, for the sums of byte_sums.h.
 *
 * A vector of cells is made from four whole vectors of values, which needs no shuffle. That
 * reorders the values, but rows and columns alike. */
#pragma once

#include "features/dinov2/byte_sums.h"
#include "features/dinov2/lanes.h"

#include <float.h>

enum {
    BLOCK_CELLS = 16, /* Between one widening of narrow sums and the next. */
    BLOCK_VALUES = 4 * BLOCK_CELLS,

    /* By Cauchy-Schwarz a sum of products is at most the product of its operands' lengths. These
     * lengths keep it within 16 bits, with room for rounding. */
    ROW_BYTE_LENGTH = 186,
    COLUMN_BYTE_LENGTH = 170,
};

/* With a sanitizer's checks, the products, unrolled, would take minutes to compile. */
#ifdef __SANITIZE_ADDRESS__
#define FOR_UNROLLED(...) _Pragma("GCC unroll 1") for (__VA_ARGS__)
#else
#define FOR_UNROLLED FV_UNROLLED_FOR
#endif

FV_INLINE fv_cells load_cells(const uint32_t *from) {
    fv_cells cells;
    memcpy(&cells, from, sizeof cells);
    return cells;
}

FV_INLINE void store_cells(uint32_t *to, fv_cells cells) {
    memcpy(to, &cells, sizeof cells);
}

/* Rounds four vectors, times `gain`, to signed bytes, and adds `zero` to each. */
FV_INLINE fv_cells to_bytes(const fv_vf values[4], fv_vf gain, uint32_t zero) {
    /* Raised by 128, a byte is never negative and borrows nothing from the bits above it. Those are
     * then the same in every value, and cancel against the cell that four zeros make. */
    float rounder = FV_ROUNDER + 128;
    fv_cells packed = (fv_cells)fv_splat(rounder);
    packed ^= packed << 8 ^ packed << 16 ^ packed << 24 ^ zero * 0x01010101u;
    FV_UNROLLED_FOR (unsigned byte = 0; byte < 4; byte++)
        packed ^= (fv_cells)(values[byte] * gain + rounder) << 8 * byte;
    return packed;
}

/* The finest step at which every value fits a byte, and the values that meet in a narrow sum are
 * short enough. x86 also saturates each pair of products, so there the two bytes of a column's
 * pair may total 128 at most. */
FV_INLINE float byte_scale(const float *values, size_t depth, bool is_column) {
    fv_vf largest = {0}, longest = {0};
    for (const float *block = values; block < values + depth; block += BLOCK_VALUES) {
        fv_vf squares[2] = {{0}}, large = {0};
        FV_UNROLLED_FOR (size_t pair = 0; pair < BLOCK_VALUES / (2 * FV_LANES); pair++) {
            fv_vf a = fv_abs(fv_load(block + 2 * pair * FV_LANES));
            fv_vf b = fv_abs(fv_load(block + (2 * pair + 1) * FV_LANES));
            squares[pair % 2] += a * a;
            squares[pair % 2] += b * b;
            large = fv_max(large, FV_NARROW_SUMS && is_column ? a + b : fv_max(a, b));
        }
        largest = fv_max(largest, large);
        if (FV_NARROW_SUMS)
            longest = fv_max(longest, fv_max(fv_spread_sum(squares[0]), fv_spread_sum(squares[1])));
    }
    float length = is_column ? COLUMN_BYTE_LENGTH : ROW_BYTE_LENGTH;
    return fv_max(fv_spread_max(largest) / INT8_MAX, fv_sqrt(longest + FLT_MIN) / length)[0];
}

/* Returns the value of one step. */
FV_INLINE float encode_bytes(const float *values, size_t depth, bool is_column, uint32_t *cells) {
    float scale = byte_scale(values, depth, is_column);
    fv_vf gain = fv_splat(1 / scale);
    for (size_t i = 0; i < depth; i += 4 * FV_LANES) {
        fv_vf four[4];
        FV_UNROLLED_FOR (size_t v = 0; v < 4; v++) four[v] = fv_load(values + i + v * FV_LANES);
        store_cells(cells + i / 4, to_bytes(four, gain, is_column ? 0 : FV_ROW_ZERO));
    }
    return scale;
}
