#include "base/error.h"
#include "base/maths.h"
#include "features/appearance/appearance.h"
#include "features/appearance/template.h"
#include "image/mask.h"
#include "support/check.h"
#include "support/noise.h"

#include <stdbool.h>
#include <string.h>

enum { SIDE = 64, COLOURS = 0, TEXTURES = FV_HISTOGRAM_COLOUR };
enum { EDGES = TEXTURES + FV_HISTOGRAM_TEXTURE, VERTICAL_EDGE = 0, HORIZONTAL_EDGE = 4 };

static const fv_box middle = {8, 8, 48, 48};
static const uint8_t red[] = {255, 0, 0}, blue[] = {0, 0, 255};

static void paint(const fv_image *picture, fv_box box, const uint8_t *colour) {
    fv_image window = fv_image_window(picture, box);
    for (int y = 0; y < window.height; y++)
        for (int x = 0; x < window.width; x++)
            memcpy(fv_image_row(&window, y) + x * window.channels, colour, (size_t)window.channels);
}

static fv_image canvas(int channels) {
    return test_noise(SIDE, SIDE, channels, 0, 1, 0);
}

/* Red on the left, and blue in the last quarter of the middle and past it. */
static fv_image flag(void) {
    fv_image picture = canvas(3);
    paint(&picture, (fv_box){0, 0, 44, SIDE}, red);
    paint(&picture, (fv_box){44, 0, 20, SIDE}, blue);
    return picture;
}

static fv_silhouette silhouette_of(fv_box first, fv_box second) {
    FV_SCOPED(fv_image_free) fv_image mask = canvas(1);
    paint(&mask, first, red);
    paint(&mask, second, red);
    fv_silhouette silhouette;
    assert_ok(fv_silhouette_from_mask(&mask, middle, &silhouette, &test_error));
    return silhouette;
}

typedef struct {
    fv_appearance cues;
    fv_histogram histogram;
    float outline;
} description;

static description describe(const fv_image *picture, fv_affine pose, fv_box part) {
    FV_SCOPED(fv_pyramid_free) fv_pyramid pyramid = {0};
    FV_SCOPED(fv_patch_free) fv_patch *patch = NULL;
    fv_silhouette silhouette = silhouette_of(part, part);
    assert_ok(fv_pyramid_create(picture, &pyramid, &test_error));
    assert_ok(fv_patch_create(&pyramid, pose, &silhouette, &patch, &test_error));
    description made = {.outline = fv_patch_outline(patch)};
    fv_appearance_describe(patch, &made.cues, &made.histogram);
    return made;
}

static double total(const float *values, int count, int step) {
    double sum = 0;
    for (int i = 0; i < count; i += step) sum += values[i];
    return sum;
}

static void the_histogram_counts_colours_neighbours_and_edges(void **state) {
    (void)state;
    enum { PURE_RED = 8, PURE_BLUE = 8 * 9 + 8 };
    const double leak = 0.3 / 22.5; /* The error of a direction, over the width of its bin. */
    FV_SCOPED(fv_image_free) fv_image picture = flag();
    description made = describe(&picture, fv_affine_onto(middle), middle);
    const float *values = made.histogram.values;
    assert_near(values[COLOURS + PURE_RED], 0.75, 1e-6);
    assert_near(values[COLOURS + PURE_BLUE], 0.25, 1e-6);
    /* In each of 48 rows, 1 + 4 pairs straddle the edge, of 2 * (47 + 44) across and down. */
    double alike = 0;
    for (int level = 0; level < 8; level++)
        alike += total(values + TEXTURES + level * (level + 3) / 2, 37, 36);
    assert_near(alike, 1 - 5.0 / 182, 1e-5);
    assert_near(total(values + TEXTURES, FV_HISTOGRAM_TEXTURE, 1), 1, 1e-5);
    assert_near(total(values + EDGES + VERTICAL_EDGE, FV_HISTOGRAM_EDGES, 8), 1, leak);

    made = describe(&picture, (fv_affine){{0, 48}, {-48, 0}, {56, 8}}, middle);
    assert_near(total(made.histogram.values + EDGES + HORIZONTAL_EDGE, FV_HISTOGRAM_EDGES - 4, 8),
                1, leak);
}

static void only_the_silhouettes_colours_count(void **state) {
    (void)state;
    const fv_box left = {8, 8, 30, 48};
    FV_SCOPED(fv_image_free) fv_image picture = flag();
    description before = describe(&picture, fv_affine_onto(middle), left);
    paint(&picture, (fv_box){38, 0, 26, SIDE}, (uint8_t[]){0, 255, 0});
    description after = describe(&picture, fv_affine_onto(middle), left);
    assert_memory_equal(after.histogram.values, before.histogram.values, EDGES * sizeof(float));
    assert_near(fv_appearance_cosine(&before.cues, &after.cues, FV_CUE_COLOUR), 1, 1e-3);
    assert_near(before.outline, 0, 1e-6);
    assert_near(after.outline, 0.3, 0.1); /* One side of four now shows. */
}

static void exposure_changes_tone_and_leaves_chroma_and_shape(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image picture = flag();
    description bright = describe(&picture, fv_affine_onto(middle), middle);
    for (size_t i = 0; i < 3 * fv_image_area(&picture); i++) picture.pixels[i] /= 2;
    description dim = describe(&picture, fv_affine_onto(middle), middle);
    for (fv_cue cue = 0; cue < FV_CUE_COUNT; cue++)
        assert_near(fv_appearance_cosine(&dim.cues, &dim.cues, cue), 1, 1e-3);
    assert_near(fv_appearance_cosine(&bright.cues, &dim.cues, FV_CUE_CHROMA), 1, 0.15);
    assert_near(fv_appearance_cosine(&bright.cues, &dim.cues, FV_CUE_SHAPE), 1, 0.01);
    assert_near(fv_appearance_cosine(&bright.cues, &dim.cues, FV_CUE_TONE), 0, 0.4);
}

static void a_silhouette_is_boxed_and_painted_at_any_pose(void **state) {
    (void)state;
    fv_silhouette letter = silhouette_of((fv_box){8, 8, 12, 48}, (fv_box){8, 44, 48, 12});
    fv_affine pose = {{20, 20}, {-20, 20}, {32, 4}}; /* An L, turned to a V on its side. */
    const fv_box want = {12, 4, 25, 40};
    assert_near(fv_box_overlap(fv_silhouette_box(&letter, pose), want), 1, 1e-4);
    FV_SCOPED(fv_image_free) fv_image mask = canvas(1);
    fv_silhouette_paint(&letter, pose, &mask);
    fv_mask_harden(&mask);
    assert_near(fv_box_overlap(fv_mask_box(&mask), want), 1, 0.1);
    assert_int_equal(fv_image_row(&mask, 24)[16], UINT8_MAX);
    assert_int_equal(fv_image_row(&mask, 24)[36], 0);
}

static void a_window_has_edges_only_where_the_picture_does(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image picture = flag();
    FV_SCOPED(fv_lab_free) fv_lab lab = {0};
    FV_SCOPED(fv_edge_map_free) fv_edge_map map = {0};
    assert_ok(fv_to_lab(&picture, &lab, &test_error));
    assert_ok(fv_edge_map_create(&lab, &map, &test_error));
    fv_edge_grid grid;
    fv_edge_map_grid(&map, (fv_box){16, 32, 64, 64}, &grid); /* Partly outside. */
    for (int i = 0; i < FV_GRID_CELLS; i++) {
        bool crossed = i % FV_GRID_SIDE == 3 && i / FV_GRID_SIDE < 4;
        assert_int_equal(grid.energy[i] > 0, crossed);
        assert_int_equal(grid.edges[i * FV_DIRECTIONS + VERTICAL_EDGE] > 0, crossed);
    }
}

static void templates_turn_with_the_view(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image picture = flag();
    FV_SCOPED(fv_pyramid_free) fv_pyramid pyramid = {0};
    assert_ok(fv_pyramid_create(&picture, &pyramid, &test_error));
    fv_silhouette whole = silhouette_of(middle, middle);
    static fv_template templates[FV_TEMPLATES];
    assert_ok(
        fv_templates_create(&pyramid, (fv_box){8, 20, 48, 24}, &whole, templates, &test_error));
    assert_near(templates[0].aspect, log(2), 1e-4);
    assert_near(templates[FV_TEMPLATE_TURNS / 4].aspect, -log(2), 1e-4);
    assert_near(fv_affine_determinant(templates[FV_TEMPLATE_TURNS].pose), -1, 1e-4);
    for (int i = 0; i < FV_TEMPLATES; i++)
        assert_near(total(templates[i].body, FV_GRID_CELLS, 1), 1, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_histogram_counts_colours_neighbours_and_edges),
        cmocka_unit_test(only_the_silhouettes_colours_count),
        cmocka_unit_test(exposure_changes_tone_and_leaves_chroma_and_shape),
        cmocka_unit_test(a_silhouette_is_boxed_and_painted_at_any_pose),
        cmocka_unit_test(a_window_has_edges_only_where_the_picture_does),
        cmocka_unit_test(templates_turn_with_the_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
