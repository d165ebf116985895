#include "image/mask_kernels.h"

#include "base/shuffle.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's bits follow its bytes'");

typedef uint64_t words __attribute__((vector_size(FV_VECTOR_BYTES)));

/* Of the bits for one vector of pixels. */
enum { BYTES = FV_VECTOR_BYTES / 8 };

FV_INLINE void pack_vector(const uint8_t *pixels, uint64_t flip, uint8_t *bits) {
    uint64_t set = fv_byte_bits((fv_vb)(fv_load_bytes(pixels) == 0)) ^ flip;
    memcpy(bits, &set, BYTES);
}

static void pack(const uint8_t *pixels, size_t count, bool inverted, uint8_t *bits) {
    uint64_t flip = inverted ? 0 : UINT64_MAX;
#pragma GCC unroll 4
    for (; count >= FV_VECTOR_BYTES; count -= FV_VECTOR_BYTES, pixels += FV_VECTOR_BYTES) {
        pack_vector(pixels, flip, bits);
        bits += BYTES;
    }
    if (count == 0) return;
    uint8_t rest[FV_VECTOR_BYTES];
    memset(rest, inverted, sizeof rest);
    pack_vector(memcpy(rest, pixels, count), flip, bits);
}

FV_INLINE fv_vb unpack_vector(const uint8_t *bits, bool inverted) {
    const fv_vb own = FV_PATTERN(1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128);
    fv_vb source;
    for (int i = 0; i < FV_VECTOR_BYTES; i++) source[i] = (uint8_t)(i / 8);
    uint64_t set;
    memcpy(&set, bits, sizeof set);
    fv_vb spread = fv_shuffle((fv_vb)(set + (words){0}), source);
    return (fv_vb)((spread & own) == (inverted ? (fv_vb){0} : own));
}

static void unpack(const uint8_t *bits, size_t count, bool inverted, uint8_t *pixels) {
#pragma GCC unroll 4
    for (; count >= FV_VECTOR_BYTES; count -= FV_VECTOR_BYTES, pixels += FV_VECTOR_BYTES) {
        fv_vb bytes = unpack_vector(bits, inverted);
        memcpy(pixels, &bytes, sizeof bytes);
        bits += BYTES;
    }
    if (count == 0) return;
    fv_vb rest = unpack_vector(bits, inverted);
    memcpy(pixels, &rest, count);
}

FV_INLINE words load_bits(const uint8_t *bits, size_t offset) {
    const uint8_t *from = bits + offset / 8;
    uint64_t shift = offset % 8;
    return (words)fv_load_bytes(from) >> shift | (words)fv_load_bytes(from + 1) << (8 - shift);
}

FV_INLINE void merge_as(uint8_t *bits, size_t bytes, size_t near, size_t far) {
    for (size_t i = 0; i + far / 8 < bytes; i += FV_VECTOR_BYTES) {
        words merged = load_bits(bits + i, near) | load_bits(bits + i, far);
        memcpy(bits + i, &merged, sizeof merged);
    }
}

static void merge(uint8_t *bits, size_t bytes, size_t near, size_t far) {
    if (near == 0 && far % 8 == 0)
        merge_as(bits, bytes, 0, far / 8 * 8);
    else if (near == 0)
        merge_as(bits, bytes, 0, far);
    else
        merge_as(bits, bytes, near, far);
}

FV_DEFINE_KERNELS(fv_mask_kernels) = {pack, unpack, merge};
