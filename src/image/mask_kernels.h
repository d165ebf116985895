/* Masks as rows of bits, in which morphology moves an eighth of the bytes. Pixel i is bit i % 8 of
 * byte i / 8. Each array of bits must have FV_BITS_OVERRUN bytes to spare at its end. */
#pragma once

#include "base/cpu.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FV_BITS_OVERRUN = 72 };

typedef struct {
    /** A bit is set where the pixel is not 0, or if `inverted` where it is. It may clear a few bits
     *  past `count`. */
    void (*pack)(const uint8_t *pixels, size_t count, bool inverted, uint8_t *bits);
    /** Gives pixels of 0 and 255. */
    void (*unpack)(const uint8_t *bits, size_t count, bool inverted, uint8_t *pixels);
    /** In place, bit i becomes the OR of bits i + near and i + far, as far as these lie within
     *  `bytes`. The spare bytes must be 0. */
    void (*merge)(uint8_t *bits, size_t bytes, size_t near, size_t far);
} fv_mask_kernels;

FV_DECLARE_KERNELS(fv_mask_kernels)
