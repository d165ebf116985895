#include "robot/sim/texture.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "image/resize.h"

static void pack(const fv_image *picture, uint32_t *texels) {
    int step = picture->channels == 3;
    for (int y = 0; y < picture->height; y++) {
        const uint8_t *pixel = fv_image_row(picture, y);
        for (int x = 0; x < picture->width; x++, pixel += picture->channels)
            *texels++ = pixel[0] | (uint32_t)pixel[step] << 8 | (uint32_t)pixel[2 * step] << 16;
    }
}

static void halve(const uint32_t *texels, size_t side, uint32_t *half) {
    for (size_t y = 0; y < side; y += 2)
        for (size_t x = 0; x < side; x += 2) {
            const uint32_t *upper = texels + y * side + x, *lower = upper + side;
            *half++ = fv_texel_mix(fv_texel_mix(upper[0], upper[1], 128),
                                   fv_texel_mix(lower[0], lower[1], 128), 128);
        }
}

fv_status fv_texture_create(const fv_image *picture, fv_texture *texture, fv_error *err) {
    int top = 0;
    while (top < FV_TEXTURE_MAX_LEVELS - 1 && 1 << top < FV_MAX(picture->width, picture->height))
        top++;
    int side = 1 << top;
    FV_SCOPED(fv_image_free) fv_image square = {0};
    if (picture->width != side || picture->height != side) {
        FV_TRY(fv_resize(picture, side, side, &square, err));
        picture = &square;
    }
    *texture = (fv_texture){.top = top};
    for (int level = 1; level <= top; level++)
        texture->starts[level] = texture->starts[level - 1] + ((size_t)4 << 2 * (top - level));
    texture->texels = fv_alloc(texture->starts[top] + 1, sizeof *texture->texels);
    if (!texture->texels) return fv_out_of_memory(err);
    pack(picture, texture->texels);
    for (int level = 0; level < top; level++)
        halve(texture->texels + texture->starts[level], (size_t)side >> level,
              texture->texels + texture->starts[level + 1]);
    return FV_OK;
}

void fv_texture_free(fv_texture *texture) {
    fv_free(texture->texels);
    *texture = (fv_texture){0};
}
