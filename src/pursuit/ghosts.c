#include "pursuit/ghosts.h"

#include "base/box.h"
#include "base/error.h"
#include "base/maths.h"

/* In pixels: contrast is taken this far each way from an outline, which must be this long. */
enum { REACH = 2, SHORTEST_OUTLINE = 12 };

static const float GHOST_RATIO = 2;

fv_outline_contrast fv_measure_outline(const fv_backdrop *backdrop, const fv_image *picture,
                                       const fv_components *parts, int32_t label,
                                       const fv_image *ignored) {
    static const int WAYS[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    const int32_t *labels = parts->labels;
    int width = picture->width;
    fv_box inner = fv_box_pad((fv_box){0, 0, (float)width, (float)picture->height}, -REACH);
    fv_box box = fv_box_intersection(parts->items[label].box, inner);
    fv_outline_contrast contrast = {0};
    for (int y = (int)box.y; y < (int)(box.y + box.h); y++)
        for (int x = (int)box.x; x < (int)(box.x + box.w); x++)
            for (size_t i = 0; i < FV_COUNT(WAYS) && labels[y * width + x] == label; i++) {
                int dx = WAYS[i][0] * REACH, dy = WAYS[i][1] * REACH;
                if (labels[(y + WAYS[i][1]) * width + x + WAYS[i][0]] == label) continue;
                contrast.whole_length++;
                if (fv_image_row(ignored, y + dy)[x + dx]) continue;
                const uint8_t *out = fv_image_row(picture, y + dy) + 3 * (x + dx);
                const uint8_t *in = fv_image_row(picture, y - dy) + 3 * (x - dx);
                contrast.length++;
                for (int c = 0; c < 3; c++) {
                    contrast.seen += fabsf((float)(out[c] - in[c]));
                    contrast.remembered += fabsf(fv_backdrop_colour(backdrop, x + dx, y + dy, c) -
                                                 fv_backdrop_colour(backdrop, x - dx, y - dy, c));
                }
            }
    return contrast;
}

static void absorb(fv_backdrop *backdrop, const fv_components *parts, int32_t label,
                   const fv_image *foreground) {
    fv_box box = parts->items[label].box;
    for (int y = (int)box.y; y < (int)(box.y + box.h); y++)
        for (int x = (int)box.x; x < (int)(box.x + box.w); x++)
            if (parts->labels[y * foreground->width + x] == label) {
                fv_backdrop_absorb(backdrop, x, y);
                fv_image_row(foreground, y)[x] = 0;
            }
}

fv_status fv_lay_ghosts(fv_backdrop *backdrop, const fv_image *picture, const fv_image *foreground,
                        fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image resting = {0};
    FV_SCOPED(fv_components_free) fv_components parts = {0};
    FV_TRY(fv_image_alloc(picture->width, picture->height, 1, &resting, err));
    fv_backdrop_mask(backdrop, FV_PIXEL_MOVING, &resting);
    uint8_t *rests = resting.pixels;
    const uint8_t *differs = foreground->pixels;
    for (size_t i = 0, area = fv_image_area(&resting); i < area; i++)
        rests[i] = differs[i] & (uint8_t)~rests[i];
    FV_TRY(fv_mask_components(&resting, &parts, err));
    for (int32_t label = 0; label < (int32_t)parts.count; label++) {
        if (parts.items[label].area < SHORTEST_OUTLINE) continue;
        fv_outline_contrast outline =
            fv_measure_outline(backdrop, picture, &parts, label, foreground);
        /* The inside of a plain thing rests too, but it is walled in by the thing's moving rim. */
        if (outline.length >= SHORTEST_OUTLINE && 2 * outline.length >= outline.whole_length &&
            outline.remembered > GHOST_RATIO * outline.seen)
            absorb(backdrop, &parts, label, foreground);
    }
    return FV_OK;
}
