/* Pictures that repeat across a surface, with smaller copies for seeing them from afar. */
#pragma once

#include <fovea/robot.h>

enum { FV_TEXTURE_MAX_LEVELS = 12 };

typedef struct {
    uint32_t *texels; /**< Each level in turn; red is the lowest byte. */
    size_t starts[FV_TEXTURE_MAX_LEVELS];
    int top; /**< The first level's side is 2 to this power. */
} fv_texture;

fv_status fv_texture_create(const fv_image *picture, fv_texture *texture, fv_error *err);
void fv_texture_free(fv_texture *texture);

/* Mixes all channels at once; `weight` is of `b`, from 0 to 256. */
static inline uint32_t fv_texel_mix(uint32_t a, uint32_t b, uint32_t weight) {
    const uint32_t outer = 0xff00ff, green = 0xff00;
    uint32_t rest = 256 - weight;
    return (((a & outer) * rest + (b & outer) * weight + 0x800080) >> 8 & outer) |
           (((a & green) * rest + (b & green) * weight + 0x8000) >> 8 & green);
}

/* `u` and `v` are in 2^-32 of the picture, so that they wrap by themselves. */
static inline uint32_t fv_texture_level(const fv_texture *texture, int level, uint32_t u,
                                        uint32_t v) {
    int bits = texture->top - level;
    const uint32_t *texels = texture->texels + texture->starts[level];
    uint32_t mask = (1U << bits) - 1;
    uint32_t x = (u >> (24 - bits)) - 128, y = (v >> (24 - bits)) - 128;
    uint32_t left = x >> 8 & mask, right = (left + 1) & mask;
    const uint32_t *upper = texels + ((y >> 8 & mask) << bits);
    const uint32_t *lower = texels + ((((y >> 8) + 1) & mask) << bits);
    return fv_texel_mix(fv_texel_mix(upper[left], upper[right], x & 255),
                        fv_texel_mix(lower[left], lower[right], x & 255), y & 255);
}

/** The mean colour, from 0 to 255, of a patch `span` wide about (u, v). The picture is 1 wide. */
static inline fv_point3 fv_texture_sample(const fv_texture *texture, float u, float v, float span) {
    /* A float's bits are its base-2 logarithm, to within a tenth. */
    union {
        float value;
        int32_t bits;
    } width = {span};
    int detail = (width.bits >> 15) - (127 - texture->top) * 256;
    detail = detail < 0 ? 0 : detail > texture->top * 256 ? texture->top * 256 : detail;
    uint32_t x = (uint32_t)(int64_t)(u * 0x1p32f), y = (uint32_t)(int64_t)(v * 0x1p32f);
    uint32_t texel = fv_texture_level(texture, detail >> 8, x, y);
    if (detail & 255)
        texel = fv_texel_mix(texel, fv_texture_level(texture, (detail >> 8) + 1, x, y),
                             (uint32_t)detail & 255);
    return (fv_point3){(float)(texel & 255), (float)(texel >> 8 & 255), (float)(texel >> 16)};
}
