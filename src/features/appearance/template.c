#include "features/appearance/template.h"

#include "base/box.h"
#include "base/error.h"
#include "base/maths.h"
#include "image/resize.h"

enum { CELL_PIXELS = 7 };

static void fill(fv_template *template, const fv_edge_grid *grid, const fv_image *cover) {
    float weighted[FV_GRID_CELLS * FV_DIRECTIONS], area = 1e-3f, energy = 1e-6f;
    for (int i = 0; i < FV_GRID_CELLS; i++) {
        template->body[i] = (float)cover->pixels[i] / 255;
        template->reach[i] = FV_MIN(3 * template->body[i], 1);
        area += template->body[i];
        energy += template->reach[i] * grid->energy[i];
    }
    for (int i = 0; i < FV_GRID_CELLS * FV_DIRECTIONS; i++) {
        weighted[i] = (float)grid->edges[i] * template->reach[i / FV_DIRECTIONS] / sqrtf(energy);
        template->edges[i] = (int16_t)FV_CLAMP(weighted[i], -FV_CUE_ONE, FV_CUE_ONE);
    }
    for (int i = 0; i < FV_GRID_CELLS; i++) {
        template->gaps[i] = (1 - template->body[i]) / area;
        template->body[i] /= area;
    }
    template->gap_area = (FV_GRID_CELLS - area) / area;
}

/* `turn` takes the picture's pixels to the plane in which the template is upright. */
static fv_status create_turned(const fv_pyramid *picture, fv_box box,
                               const fv_silhouette *silhouette, fv_affine turn,
                               fv_template *template, fv_error *err) {
    fv_affine pose = fv_affine_compose(turn, fv_affine_onto(box));
    fv_box turned = fv_silhouette_box(silhouette, pose), window = fv_template_window(turned);
    template->aspect = logf(turned.w / turned.h);
    template->pose = fv_affine_compose(fv_affine_invert(fv_affine_onto(turned)), pose);

    float widening = FV_CLAMP(sqrtf(turned.w / turned.h), 0.4f, 2.5f);
    int width = fv_round(CELL_PIXELS * widening) * FV_GRID_SIDE;
    int height = fv_round(CELL_PIXELS / widening) * FV_GRID_SIDE;
    FV_SCOPED(fv_image_free) fv_image rgb = {0}, mask = {0}, cover = {0};
    FV_TRY(fv_image_alloc(width, height, 3, &rgb, err));
    FV_TRY(fv_image_alloc(width, height, 1, &mask, err));
    fv_box whole = {0, 0, (float)width, (float)height};
    fv_affine from_window = fv_affine_onto(window);
    fv_affine to_mask = fv_affine_compose(fv_affine_onto(whole), fv_affine_invert(from_window));
    fv_pyramid_warp(picture, fv_affine_compose(fv_affine_invert(turn), from_window), &rgb);
    fv_silhouette_paint(silhouette, fv_affine_compose(to_mask, pose), &mask);
    FV_TRY(fv_resize(&mask, FV_GRID_SIDE, FV_GRID_SIDE, &cover, err));

    FV_SCOPED(fv_lab_free) fv_lab lab = {0};
    FV_SCOPED(fv_edge_map_free) fv_edge_map edges = {0};
    FV_TRY(fv_to_lab(&rgb, &lab, err));
    FV_TRY(fv_edge_map_create(&lab, &edges, err));
    fv_edge_grid grid;
    fv_edge_map_grid(&edges, whole, &grid);
    fill(template, &grid, &cover);
    return FV_OK;
}

fv_status fv_templates_create(const fv_pyramid *picture, fv_box box,
                              const fv_silhouette *silhouette, fv_template templates[FV_TEMPLATES],
                              fv_error *err) {
    const fv_affine mirror = {{-1, 0}, {0, 1}, {0, 0}};
    for (int i = 0; i < FV_TEMPLATES; i++) {
        fv_affine turn = fv_affine_turn(1, 2 * FV_PI * (float)i / FV_TEMPLATE_TURNS);
        FV_TRY(create_turned(picture, box, silhouette, i < FV_TEMPLATE_TURNS ? turn : mirror,
                             &templates[i], err));
    }
    return FV_OK;
}
