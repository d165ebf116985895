/* A contact sheet of an object's views. */
#include "base/maths.h"
#include "image/colour.h"
#include "image/mask.h"
#include "image/resize.h"
#include "io/file.h"
#include "io/sketch.h"
#include "jobs/job_memory.h"
#include "jobs/reply.h"
#include "memory/name.h"
#include "memory/views.h"

#include <fovea/photo.h>
#include <fovea/views.h>

#include <string.h>

enum {
    TILE = 256,
    GAP = 8,
    PITCH = TILE + GAP,
    TITLE = 24,
    MIN_COLUMNS = 4,
    PAPER = 32,
    OUTLINE = 2,
    DIMMING = 3
};

static const uint8_t outline_colour[3] = {61, 220, 132};
static const uint32_t title_colour = 0xffffff;

/* Dims what is not the object, and draws a line round what is. */
static fv_status reveal_mask(const fv_view *tile, fv_error *err) {
    size_t area = fv_image_area(&tile->mask);
    uint8_t *inside = tile->mask.pixels;
    for (size_t i = 0; i < area; i++) inside[i] = inside[i] > UINT8_MAX / 2 ? UINT8_MAX : 0;
    FV_SCOPED(fv_image_free) fv_image grown = {0};
    FV_TRY(fv_image_copy(&tile->mask, &grown, err));
    FV_TRY(fv_mask_dilate(&grown, OUTLINE, err));
    for (size_t i = 0; i < area; i++) {
        uint8_t *rgb = tile->picture.pixels + 3 * i;
        for (int c = 0; c < 3 && !inside[i]; c++)
            rgb[c] = grown.pixels[i] ? outline_colour[c] : rgb[c] / DIMMING;
    }
    return FV_OK;
}

fv_status fv_view_draw(const fv_image *picture, const fv_image *mask, int side, fv_image *drawn,
                       fv_error *err) {
    *drawn = (fv_image){0};
    FV_TRY(fv_image_check(picture, err));
    FV_TRY(fv_image_check(mask, err));
    if (side < 1 || mask->channels != 1)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "the side must be above 0, and the mask have 1 channel");
    FV_SCOPED(fv_image_free) fv_image resized = {0};
    FV_SCOPED(fv_view_free) fv_view tile = {0};
    FV_TRY(fv_resize_by(picture, (float)side / (float)FV_MAX(picture->width, picture->height),
                        &resized, err));
    FV_TRY(fv_to_rgb(&resized, &tile.picture, err));
    FV_TRY(fv_resize(mask, resized.width, resized.height, &tile.mask, err));
    FV_TRY(reveal_mask(&tile, err));
    *drawn = tile.picture;
    tile.picture = (fv_image){0};
    return FV_OK;
}

static fv_status add_tile(fv_memory *memory, const char *name, int index, int columns,
                          fv_image *sheet, fv_error *err) {
    FV_SCOPED(fv_view_free) fv_view view = {0};
    FV_SCOPED(fv_image_free) fv_image tile = {0};
    FV_TRY(fv_memory_view(memory, name, (size_t)index, &view.picture, &view.mask, err));
    FV_TRY(fv_view_draw(&view.picture, &view.mask, TILE, &tile, err));
    int x = GAP + index % columns * PITCH + (TILE - tile.width) / 2;
    int y = 2 * GAP + TITLE + index / columns * PITCH + (TILE - tile.height) / 2;
    return fv_paste(&tile, x, y, sheet, err);
}

static fv_status draw_sheet(fv_memory *memory, const char *name, int views, fv_image *sheet,
                            fv_error *err) {
    int columns = FV_MAX(FV_MIN(views, MIN_COLUMNS), (int)ceilf(sqrtf((float)views)));
    int rows = (views + columns - 1) / columns;
    FV_TRY(fv_image_alloc(GAP + columns * PITCH, 2 * GAP + TITLE + rows * PITCH, 3, sheet, err));
    memset(sheet->pixels, PAPER, 3 * fv_image_area(sheet));
    for (int i = 0; i < views; i++) FV_TRY(add_tile(memory, name, i, columns, sheet, err));
    FV_SCOPED(fv_sketch_free) fv_sketch title = {0};
    fv_sketch_add(&title,
                  (fv_shape){FV_SHAPE_TEXT, {GAP, GAP, 0, TITLE}, title_colour, .text = name});
    return fv_sketch_paint(&title, NULL, sheet, err);
}

fv_status fv_job_show(const fv_job *job, const char *name, const char *output, const char *folder,
                      fv_error *err) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_SCOPED(fv_image_free) fv_image sheet = {0};
    size_t views;
    FV_TRY(fv_job_open_memory(job, FV_MEMORY_EXISTING, &memory, err));
    FV_TRY(fv_memory_count_views(memory, name, &views, err));
    FV_TRY(draw_sheet(memory, name, (int)views, &sheet, err));

    FV_OWNED char *file = fv_format("%s.show.png", fv_name_to_file(name).text);
    FV_OWNED char *path = file ? fv_path_join(folder && *folder ? folder : ".", file) : NULL;
    if (!path) return fv_out_of_memory(err);
    if (!output) output = path;
    FV_TRY(fv_make_parent_folders(output, err));
    FV_TRY(fv_job_spare_memory(job, output, err));
    FV_TRY(fv_photo_write(output, &sheet, err));

    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_object(&reply, name, views);
    fv_reply_set(&reply, "drawing", fv_json_text(output));
    fv_reply_say(&reply, ", drawn in %s", output);
    return fv_reply_send(job, &reply, err);
}
