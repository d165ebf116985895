/* Drawing on pictures: collect shapes in a sketch, then paint them all at once. */
#pragma once

#include "base/alloc.h"

#include <fovea/image.h>

typedef enum {
    FV_SHAPE_BOX,
    FV_SHAPE_ELLIPSE, /**< The one that fits the box. */
    FV_SHAPE_LINE,    /**< From (x, y) to (x + w, y + h). */
    FV_SHAPE_TEXT,    /**< From the box's top left corner, in letters as high as the box. */
    FV_SHAPE_LABEL,   /**< The same on a plate of the colour, moved to stay inside the picture. */
} fv_shape_kind;

typedef struct {
    fv_shape_kind kind;
    fv_box box;
    uint32_t colour; /**< 0xRRGGBB. */
    float stroke;    /**< The outline's width in pixels; 0 fills the shape. */
    bool dashed;
    const char *text; /**< UTF-8. */
} fv_shape;

/** Start from all zeros. If memory runs out while adding, it is painting that fails. */
typedef struct {
    fv_shape *shapes;
    size_t count, capacity;
    bool incomplete;
} fv_sketch;

/** Copies the shape's text. */
void fv_sketch_add(fv_sketch *sketch, fv_shape shape);

/** Outlines `box` and writes `label` over it, in a weight that suits the picture's size. */
void fv_sketch_mark(fv_sketch *sketch, const fv_image *picture, fv_box box, uint32_t colour,
                    bool dashed, const char *label);

/** The same for a found object: its name, its `id` unless that is 0, and its score. */
void fv_sketch_object(fv_sketch *sketch, const fv_image *picture, fv_box box, const char *name,
                      int64_t id, float score, bool dashed);

/** A disc round the top left corner of `at`. */
void fv_sketch_dot(fv_sketch *sketch, fv_box at, float radius, uint32_t colour);

/** One of a few bright colours that are easy to tell apart. */
uint32_t fv_sketch_colour(size_t index);
/** An object keeps its colour from one picture to the next. */
uint32_t fv_sketch_colour_for(const char *name);

/** The sketch is scaled and turned (radians, from +x toward +y), and its origin put at (x, y). */
typedef struct {
    float x, y, scale, angle;
} fv_placement;

/** Paints on a colour picture. `placement` may be NULL. */
fv_status fv_sketch_paint(const fv_sketch *sketch, const fv_placement *placement, fv_image *picture,
                          fv_error *err);

void fv_sketch_free(fv_sketch *sketch);

/** Copies a grey or colour picture into a colour one that has room for it at (x, y). */
fv_status fv_paste(const fv_image *picture, int x, int y, fv_image *canvas, fv_error *err);
