#include "io/cairo/painter.h"

#include "base/maths.h"
#include "base/module.h"
#include "image/image.h"

#include <pango/pangocairo.h>

static const uint32_t label_ink = 0x101010;
static const double em_per_line = 0.85, dash_per_stroke = 3;

static void set_colour(cairo_t *pen, uint32_t colour) {
    cairo_set_source_rgb(pen, (colour >> 16 & 0xff) / 255.0, (colour >> 8 & 0xff) / 255.0,
                         (colour & 0xff) / 255.0);
}

static void paint_text(cairo_t *pen, const fv_shape *shape, const fv_image *picture) {
    PangoLayout *layout = pango_cairo_create_layout(pen);
    PangoFontDescription *font = pango_font_description_from_string("DejaVu Sans Bold");
    pango_font_description_set_absolute_size(font, shape->box.h * em_per_line * PANGO_SCALE);
    pango_layout_set_font_description(layout, font);
    pango_layout_set_text(layout, shape->text, -1);
    double x = shape->box.x, y = shape->box.y;
    if (shape->kind == FV_SHAPE_LABEL) {
        int width, height;
        pango_layout_get_pixel_size(layout, &width, &height);
        double margin = height / 4.0;
        x = fmax(0, fmin(x, picture->width - width - 2 * margin));
        y = fmax(0, fmin(y, picture->height - height));
        cairo_rectangle(pen, x, y, width + 2 * margin, height);
        cairo_fill(pen);
        set_colour(pen, label_ink);
        x += margin;
    }
    cairo_move_to(pen, x, y);
    /* As outlines, letters scale and turn exactly, with no hinting. */
    pango_cairo_layout_path(pen, layout);
    cairo_fill(pen);
    pango_font_description_free(font);
    g_object_unref(layout);
}

static void paint_outline(cairo_t *pen, const fv_shape *shape) {
    fv_box box = shape->box;
    if (shape->kind == FV_SHAPE_BOX) {
        cairo_rectangle(pen, box.x, box.y, box.w, box.h);
    } else if (shape->kind == FV_SHAPE_LINE) {
        cairo_move_to(pen, box.x, box.y);
        cairo_rel_line_to(pen, box.w, box.h);
    } else if (box.w > 0 && box.h > 0) {
        cairo_save(pen);
        cairo_translate(pen, box.x + box.w / 2, box.y + box.h / 2);
        cairo_scale(pen, box.w / 2, box.h / 2);
        cairo_arc(pen, 0, 0, 1, 0, 2 * G_PI);
        cairo_close_path(pen);
        cairo_restore(pen);
    }
    double dash = dash_per_stroke * shape->stroke;
    cairo_set_dash(pen, &dash, shape->dashed && dash > 0, 0);
    cairo_set_line_width(pen, shape->stroke);
    (shape->stroke > 0 ? cairo_stroke : cairo_fill)(pen);
}

static void pack(const fv_image *picture, uint32_t *words) {
    for (int y = 0; y < picture->height; y++) {
        const uint8_t *rgb = fv_image_row(picture, y);
        for (int x = 0; x < picture->width; x++, rgb += 3)
            *words++ = (uint32_t)(rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
    }
}

static void unpack(const uint32_t *words, const fv_image *picture) {
    for (int y = 0; y < picture->height; y++) {
        uint8_t *rgb = fv_image_row(picture, y);
        for (int x = 0; x < picture->width; x++, words++)
            for (int shift = 16; shift >= 0; shift -= 8) *rgb++ = (uint8_t)(*words >> shift);
    }
}

static fv_status paint(const fv_sketch *sketch, const fv_placement *placement, fv_image *picture,
                       fv_error *err) {
    FV_OWNED uint32_t *words = fv_alloc(fv_image_area(picture), sizeof *words);
    if (!words) return fv_out_of_memory(err);
    pack(picture, words);
    cairo_surface_t *surface =
        cairo_image_surface_create_for_data((uint8_t *)words, CAIRO_FORMAT_RGB24, picture->width,
                                            picture->height, picture->width * (int)sizeof *words);
    cairo_t *pen = cairo_create(surface);
    if (placement) {
        cairo_translate(pen, placement->x, placement->y);
        cairo_rotate(pen, placement->angle);
        cairo_scale(pen, placement->scale, placement->scale);
    }
    for (size_t i = 0; i < sketch->count; i++) {
        const fv_shape *shape = &sketch->shapes[i];
        set_colour(pen, shape->colour);
        if (shape->text)
            paint_text(pen, shape, picture);
        else
            paint_outline(pen, shape);
    }
    cairo_status_t status = cairo_status(pen);
    cairo_destroy(pen);
    cairo_surface_destroy(surface);
    if (status != CAIRO_STATUS_SUCCESS)
        return fv_fail(err, FV_ERR_LIMIT, "cannot draw: %s", cairo_status_to_string(status));
    unpack(words, picture);
    return FV_OK;
}

FV_MODULE_EXPORT const fv_painter fv_cairo_painter = {paint};
