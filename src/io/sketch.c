#include "io/sketch.h"

#include "base/maths.h"
#include "base/module.h"
#include "image/colour.h"
#include "io/cairo/painter.h"

#include <fovea/memory.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const float min_stroke = 1.5f, strokes_per_side = 320, min_letter = 11,
                   letters_per_side = 48;

void fv_sketch_add(fv_sketch *sketch, fv_shape shape) {
    if (!FV_RESERVE(sketch->shapes, sketch->capacity, sketch->count + 1)) {
        sketch->incomplete = true;
        return;
    }
    if (shape.text) {
        shape.text = fv_duplicate_text(shape.text);
        sketch->incomplete |= !shape.text;
    }
    sketch->shapes[sketch->count++] = shape;
}

void fv_sketch_mark(fv_sketch *sketch, const fv_image *picture, fv_box box, uint32_t colour,
                    bool dashed, const char *label) {
    float side = (float)FV_MAX(picture->width, picture->height);
    float stroke = FV_MAX(min_stroke, side / strokes_per_side);
    float letter = FV_MAX(min_letter, side / letters_per_side);
    fv_sketch_add(sketch,
                  (fv_shape){FV_SHAPE_BOX, box, colour, .stroke = stroke, .dashed = dashed});
    fv_box plate = {box.x - stroke / 2, box.y - letter - stroke, 0, letter};
    if (label) fv_sketch_add(sketch, (fv_shape){FV_SHAPE_LABEL, plate, colour, .text = label});
}

void fv_sketch_object(fv_sketch *sketch, const fv_image *picture, fv_box box, const char *name,
                      int64_t id, float score, bool dashed) {
    char number[24] = "", label[FV_NAME_MAX + 40];
    if (id) snprintf(number, sizeof number, " #%" PRId64, id);
    snprintf(label, sizeof label, "%s%s %.2f", name, number, score);
    fv_sketch_mark(sketch, picture, box, fv_sketch_colour_for(name), dashed, label);
}

void fv_sketch_dot(fv_sketch *sketch, fv_box at, float radius, uint32_t colour) {
    fv_box box = {at.x - radius, at.y - radius, 2 * radius, 2 * radius};
    fv_sketch_add(sketch, (fv_shape){.kind = FV_SHAPE_ELLIPSE, .box = box, .colour = colour});
}

uint32_t fv_sketch_colour(size_t index) {
    static const uint32_t colours[] = {0x3ddc84, 0xffd23f, 0x4cc9f0, 0xff7eb6,
                                       0xff9f1c, 0xc3a6ff, 0xb5e61d};
    return colours[index % FV_COUNT(colours)];
}

uint32_t fv_sketch_colour_for(const char *name) {
    size_t hue = 0;
    for (const char *at = name; *at; at++) hue = hue * 31 + (uint8_t)*at;
    return fv_sketch_colour(hue);
}

fv_status fv_sketch_paint(const fv_sketch *sketch, const fv_placement *placement, fv_image *picture,
                          fv_error *err) {
    if (sketch->incomplete) return fv_out_of_memory(err);
    if (picture->channels != 3)
        return fv_fail(err, FV_ERR_ARGUMENT, "cannot paint on a grey picture");
    const void *table;
    FV_TRY(fv_module_load("cairo", "fv_cairo_painter", &table, err));
    return ((const fv_painter *)table)->paint(sketch, placement, picture, err);
}

void fv_sketch_free(fv_sketch *sketch) {
    for (size_t i = 0; i < sketch->count; i++) fv_free((char *)sketch->shapes[i].text);
    fv_free(sketch->shapes);
    *sketch = (fv_sketch){0};
}

fv_status fv_paste(const fv_image *picture, int x, int y, fv_image *canvas, fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image rgb = {0};
    FV_TRY(fv_to_rgb(picture, &rgb, err));
    for (int row = 0; row < rgb.height; row++)
        memcpy(fv_image_row(canvas, y + row) + 3 * x, fv_image_row(&rgb, row),
               3 * (size_t)rgb.width);
    return FV_OK;
}
