/* A view's edges and outline on a coarse grid, to slide over a scene. */
#pragma once

#include "features/appearance/edge_map.h"
#include "features/appearance/patch.h"

/** A view gets a template for each twelfth of a turn, and then one for its mirror image, which is
 *  how most things look from the other side. */
enum { FV_TEMPLATE_TURNS = 12, FV_TEMPLATES = FV_TEMPLATE_TURNS + 1 };

/** The grid reaches this far past each side of the object's box, as a share of that side. */
#define FV_TEMPLATE_MARGIN 0.08f

typedef struct {
    int16_t edges[FV_GRID_CELLS * FV_DIRECTIONS];
    float reach[FV_GRID_CELLS]; /**< The weight of each cell's edges. */
    float body[FV_GRID_CELLS];  /**< Sums to 1 over the object. */
    float gaps[FV_GRID_CELLS];  /**< The rest of the grid, on the same scale. */
    float gap_area;             /**< The sum of `gaps`. */
    float aspect;               /**< The logarithm of the box's width over its height. */
    fv_affine pose;             /**< Of the view, with the template's box as the unit square. */
} fv_template;

fv_status fv_templates_create(const fv_pyramid *picture, fv_box box,
                              const fv_silhouette *silhouette, fv_template templates[FV_TEMPLATES],
                              fv_error *err);

/** The window that a template's grid covers when the object is in `box`. */
static inline fv_box fv_template_window(fv_box box) {
    float x = box.w * FV_TEMPLATE_MARGIN, y = box.h * FV_TEMPLATE_MARGIN;
    return (fv_box){box.x - x, box.y - y, box.w + 2 * x, box.h + 2 * y};
}
