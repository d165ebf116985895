#include "image/turn.h"

#include "base/error.h"
#include "base/maths.h"

#include <string.h>

/* A tile's rows and columns both stay in the cache. */
enum { TILE = 64, CACHE_LINE = 64, RGB = 3 };

/* Where the turned picture's pixels are in the stored one. */
typedef struct {
    const uint8_t *origin;
    ptrdiff_t x_step, y_step;
} walk;

static void copy_grey(const uint8_t *from, ptrdiff_t step, int count, uint8_t *to) {
    for (int x = 0; x < count; x++) to[x] = from[x * step];
}

/* Four bytes move faster than three. Only at the ends could the fourth lie outside. */
static void copy_colour(const uint8_t *from, ptrdiff_t step, int count, uint8_t *to) {
    memcpy(to, from, RGB);
#pragma GCC unroll 8
    for (ptrdiff_t x = 1; x < count - 1; x++) memcpy(to + RGB * x, from + x * step, RGB + 1);
    memcpy(to + RGB * (count - 1), from + (count - 1) * step, RGB);
}

static void turn_tile(walk source, int left, int top, int width, const fv_image *turned) {
    int count = FV_MIN(width, turned->width - left), bottom = FV_MIN(top + TILE, turned->height);
    for (int y = top; y < bottom; y++) {
        const uint8_t *from = source.origin + y * source.y_step + left * source.x_step;
        uint8_t *to = fv_image_row(turned, y) + (ptrdiff_t)left * turned->channels;
        if (turned->channels == RGB)
            copy_colour(from, source.x_step, count, to);
        else
            copy_grey(from, source.x_step, count, to);
    }
}

/* The CPU does not foresee reading down a column. */
static void prefetch_tile(walk source, int left, int top, const fv_image *turned) {
    int right = FV_MIN(left + TILE, turned->width), bottom = FV_MIN(top + TILE, turned->height);
    for (int x = left; x < right; x++)
        for (int y = top; y < bottom; y += CACHE_LINE / RGB)
            __builtin_prefetch(source.origin + y * source.y_step + x * source.x_step);
}

fv_status fv_turn(const fv_image *stored, fv_turning turning, fv_image *turned, fv_error *err) {
    if (!turned->pixels)
        FV_TRY(fv_image_alloc(turning.transpose ? stored->height : stored->width,
                              turning.transpose ? stored->width : stored->height, stored->channels,
                              turned, err));
    ptrdiff_t across = turning.mirror_x ? -stored->channels : stored->channels;
    ptrdiff_t down = turning.mirror_y ? -(ptrdiff_t)stored->stride : (ptrdiff_t)stored->stride;
    walk source = {fv_image_row(stored, turning.mirror_y ? stored->height - 1 : 0) +
                       (turning.mirror_x ? stored->channels * (stored->width - 1) : 0),
                   turning.transpose ? down : across, turning.transpose ? across : down};
    int width = turning.transpose ? TILE : turned->width;
    for (int top = 0; top < turned->height; top += TILE)
        for (int left = 0; left < turned->width; left += width) {
            prefetch_tile(source, left + width, top, turned);
            turn_tile(source, left, top, width, turned);
        }
    return FV_OK;
}
