#include "recognition/find/heat.h"

#include "base/box.h"
#include "base/maths.h"
#include "image/resize.h"

#include <string.h>

/* The ratio of likelihoods that gives half heat, and the scene's least share of any colour. */
static const float HALF_HEAT = 2, RARE = 3e-4f;

/* Below this share, a colour is only a trace on the object, and gives little heat. */
static const float TRACE = 0.012f;
/* The part of an object's colours that stands for its looks under other lamps. */
static const float OTHER_LAMPS = 0.25f;

/* Resemblance must lead where the thing has changed its pose, so that no template fits. */
static const float COLOUR_WEIGHT = 0.6f, RESEMBLANCE_WEIGHT = 1;

/* Light and shade move a colour between levels. */
static void spread_levels(float *shares) {
    const float leak = 0.25f;
    for (float *bin = shares; bin < shares + FV_COLOUR_BINS; bin += FV_COLOUR_LEVELS) {
        float before[FV_COLOUR_LEVELS];
        memcpy(before, bin, sizeof before);
        for (int level = 0; level < FV_COLOUR_LEVELS; level++)
            bin[level] = (1 - 2 * leak) * before[level] + leak * before[FV_MAX(level - 1, 0)] +
                         leak * before[FV_MIN(level + 1, FV_COLOUR_LEVELS - 1)];
    }
}

/* Gives every chroma the share of its whole level. */
static void forget_chroma(float *shares) {
    float levels[FV_COLOUR_LEVELS] = {0};
    for (int bin = 0; bin < FV_COLOUR_BINS; bin++) levels[bin % FV_COLOUR_LEVELS] += shares[bin];
    for (int bin = 0; bin < FV_COLOUR_BINS; bin++) shares[bin] = levels[bin % FV_COLOUR_LEVELS];
}

static void add_shares(const int16_t *cue, float weight, float *shares) {
    for (int bin = 0; bin < FV_COLOUR_BINS; bin++)
        shares[bin] += weight * fv_square((float)cue[bin] / FV_CUE_ONE);
}

static void make_table(const fv_survey *scene, const fv_known *known, uint8_t table[FV_FINE_BINS]) {
    float own[FV_COLOUR_BINS] = {0}, all[FV_COLOUR_BINS];
    for (size_t v = 0; v < known->view_count; v++) {
        const int16_t *colour = fv_description_look(&known->views[v])->appearance.colour;
        add_shares(colour, (1 - OTHER_LAMPS) / (float)known->view_count, own);
        for (int lamp = 0; lamp < FV_LAMPS; lamp++)
            add_shares(fv_description_relit(&known->views[v])->colour[lamp],
                       OTHER_LAMPS / FV_LAMPS / (float)known->view_count, own);
    }
    memcpy(all, scene->colours, sizeof all);
    spread_levels(own);
    if (scene->picture.grey || known->grey) {
        forget_chroma(own);
        forget_chroma(all);
    }
    for (int fine = 0, parents[4]; fine < FV_FINE_BINS; fine++) {
        fv_fine_bin_parents(fine, parents);
        float here = 0, anywhere = 0;
        for (int i = 0; i < 4; i++) {
            here += own[parents[i]];
            anywhere += all[parents[i]] + RARE;
        }
        table[fine] = (uint8_t)(FV_FULL_HEAT * fv_square(here) /
                                (fv_square(here) + HALF_HEAT * anywhere * (here + TRACE)));
    }
}

static fv_status sum_up(const fv_image *map, float weight, fv_heat *heat, fv_error *err) {
    *heat = (fv_heat){NULL, map->width, map->height, weight};
    size_t pitch = fv_heat_pitch(heat), width = (size_t)map->width;
    heat->sums = fv_alloc(pitch * (size_t)(heat->height + 1), sizeof *heat->sums);
    if (!heat->sums) return fv_out_of_memory(err);
    memset(heat->sums, 0, pitch * sizeof *heat->sums);
    for (int y = 0; y < heat->height; y++) {
        const uint8_t *pixels = fv_image_row(map, y);
        uint32_t *above = heat->sums + (size_t)y * pitch, *sums = above + pitch, row = 0;
        sums[0] = 0;
        for (size_t x = 0; x < width; x++) {
            row += pixels[x];
            sums[x + 1] = above[x + 1] + row;
        }
    }
    return FV_OK;
}

fv_status fv_heat_create(const fv_survey *scene, const fv_known *known, fv_heat *heat,
                         fv_error *err) {
    const fv_image *coarse = fv_picture_image(&scene->coarse);
    FV_SCOPED(fv_image_free) fv_image map = {0};
    FV_TRY(fv_image_alloc(coarse->width, coarse->height, 1, &map, err));
    uint8_t table[FV_FINE_BINS], *pixels = map.pixels;
    make_table(scene, known, table);
    const uint16_t *bins = scene->bins;
    for (size_t p = 0, count = fv_image_area(&map); p < count; p++) pixels[p] = table[bins[p]];
    return sum_up(&map, COLOUR_WEIGHT, heat, err);
}

/* Cosines shift with size and setting, so heat runs from the scene's mean to its best. */
fv_status fv_heat_from_resemblance(const fv_survey *scene, const fv_plane *resemblance,
                                   fv_heat *heat, fv_error *err) {
    const float faint = 0.2f, most_mean = 0.4f;
    size_t count = fv_plane_area(resemblance);
    float mean = 0, best = 0;
    for (size_t p = 0; p < count; p++) {
        mean += resemblance->values[p] / (float)count;
        best = FV_MAX(best, resemblance->values[p]);
    }
    mean = FV_MIN(mean, most_mean);
    FV_SCOPED(fv_image_free) fv_image patches = {0}, map = {0};
    FV_TRY(fv_image_alloc(resemblance->width, resemblance->height, 1, &patches, err));
    for (size_t p = 0; p < count; p++) {
        float share = 1.5f * (resemblance->values[p] - mean) / FV_MAX(best - mean, faint) - 0.35f;
        patches.pixels[p] = (uint8_t)(FV_FULL_HEAT * FV_CLAMP(share, 0, 1));
    }
    const fv_image *coarse = fv_picture_image(&scene->coarse);
    FV_TRY(fv_resize(&patches, coarse->width, coarse->height, &map, err));
    return sum_up(&map, RESEMBLANCE_WEIGHT, heat, err);
}

void fv_heat_free(fv_heat *heat) {
    fv_free(heat->sums);
    *heat = (fv_heat){0};
}

void fv_heat_grid(const fv_heat *heat, fv_box window, float cells[FV_GRID_CELLS], float *ring) {
    const float ring_width = 0.15f;
    size_t pitch = fv_heat_pitch(heat), columns[FV_GRID_SIDE + 1], rows[FV_GRID_SIDE + 1];
    fv_grid_lines(window.x, window.w, heat->width, 1, columns);
    fv_grid_lines(window.y, window.h, heat->height, pitch, rows);
    /* Lines fall on whole pixels, so small cells differ in size. */
    float narrowness[FV_GRID_SIDE];
    for (int x = 0; x < FV_GRID_SIDE; x++)
        narrowness[x] = 1 / (float)(int)FV_MAX(columns[x + 1] - columns[x], 1);
    for (int y = 0; y < FV_GRID_SIDE; y++) {
        float scale = (float)pitch / FV_FULL_HEAT / (float)(int)FV_MAX(rows[y + 1] - rows[y], 1);
        for (int x = 0; x < FV_GRID_SIDE; x++)
            cells[y * FV_GRID_SIDE + x] =
                fv_heat_sum(heat, columns[x], rows[y], columns[x + 1], rows[y + 1]) * scale *
                narrowness[x];
    }
    float inner = fv_heat_sum(heat, columns[0], rows[0], columns[FV_GRID_SIDE], rows[FV_GRID_SIDE]);
    fv_box wide = fv_box_pad(window, ring_width * sqrtf(fv_box_area(window)));
    fv_grid_lines(wide.x, wide.w, heat->width, 1, columns);
    fv_grid_lines(wide.y, wide.h, heat->height, pitch, rows);
    float outer = fv_heat_sum(heat, columns[0], rows[0], columns[FV_GRID_SIDE], rows[FV_GRID_SIDE]);
    *ring = (outer - inner) / (FV_FULL_HEAT * (fv_box_area(wide) - fv_box_area(window)));
}
