#include "recognition/find/hot_spots.h"

#include "base/maths.h"

enum { STEPS_PER_SIDE = 6, PER_SIZE = 40, CONTRAST_LEVELS = 256 };

static const float SMALLEST_SIDE = 22, SIZE_STEP = 1.22f;

fv_status fv_boxes_add(fv_boxes *boxes, fv_box box, fv_error *err) {
    if (!FV_RESERVE(boxes->items, boxes->capacity, boxes->count + 1)) return fv_out_of_memory(err);
    boxes->items[boxes->count++] = box;
    return FV_OK;
}

void fv_boxes_free(fv_boxes *boxes) {
    fv_free(boxes->items);
    *boxes = (fv_boxes){0};
}

/* The heat's sums at every step of one size of box, from one step outside the picture. On it, each
 * box and its ring are a fixed stencil. */
typedef struct {
    uint32_t *sums;
    int columns, rows;
    float step_x, step_y;
} lattice;

static size_t line_at(int index, float step, int size) {
    return (size_t)FV_CLAMP((int)((float)(index - 1) * step + 0.5f), 0, size);
}

static fv_status sample_lattice(const fv_heat *heat, lattice *grid, fv_error *err) {
    FV_OWNED size_t *columns = fv_alloc((size_t)grid->columns, sizeof *columns);
    if (!columns) return fv_out_of_memory(err);
    for (int x = 0; x < grid->columns; x++) columns[x] = line_at(x, grid->step_x, heat->width);
    for (int y = 0; y < grid->rows; y++) {
        const uint32_t *from =
            heat->sums + line_at(y, grid->step_y, heat->height) * fv_heat_pitch(heat);
        uint32_t *to = grid->sums + y * grid->columns;
        for (int x = 0, count = grid->columns; x < count; x++) to[x] = from[columns[x]];
    }
    return FV_OK;
}

static void rate_row(const lattice *grid, int y, int count, uint8_t *restrict contrasts) {
    enum { IN = STEPS_PER_SIDE, OUT = STEPS_PER_SIDE + 2 };
    const uint32_t *above = grid->sums + y * grid->columns, *top = above + grid->columns;
    const uint32_t *bottom = top + IN * grid->columns, *below = bottom + grid->columns;
    float scale = 1 / (grid->step_x * grid->step_y);
    for (int x = 0; x < count; x++) {
        int32_t inner =
            (int32_t)(bottom[x + 1 + IN] - bottom[x + 1] - top[x + 1 + IN] + top[x + 1]);
        int32_t outer = (int32_t)(below[x + OUT] - below[x] - above[x + OUT] + above[x]);
        int contrast = (int)(scale * ((float)inner * (1.0f / (IN * IN)) -
                                      (float)(outer - inner) * (1.0f / (OUT * OUT - IN * IN))));
        contrasts[x] = (uint8_t)FV_CLAMP(contrast, 0, CONTRAST_LEVELS - 1);
    }
}

static fv_status add_hottest(const fv_heat *heat, float width, float height, fv_boxes *boxes,
                             fv_error *err) {
    lattice grid = {.step_x = width / STEPS_PER_SIDE, .step_y = height / STEPS_PER_SIDE};
    int across = (int)ceilf((float)heat->width / grid.step_x) - STEPS_PER_SIDE + 1;
    int down = (int)ceilf((float)heat->height / grid.step_y) - STEPS_PER_SIDE + 1;
    if (across < 1 || down < 1) return FV_OK;
    grid.columns = across + STEPS_PER_SIDE + 2;
    grid.rows = down + STEPS_PER_SIDE + 2;
    FV_OWNED uint32_t *sums = grid.sums =
        fv_alloc((size_t)(grid.columns * grid.rows), sizeof *sums);
    FV_OWNED uint8_t *contrasts = fv_alloc((size_t)(across * down), 1);
    if (!sums || !contrasts) return fv_out_of_memory(err);
    FV_TRY(sample_lattice(heat, &grid, err));
    for (int y = 0; y < down; y++) rate_row(&grid, y, across, contrasts + y * across);

    const int faintest = 6;
    int tally[CONTRAST_LEVELS] = {0}, level = CONTRAST_LEVELS - 1, room = PER_SIZE;
    for (int i = 0; i < across * down; i++)
        if (contrasts[i] >= faintest) tally[contrasts[i]]++;
    for (; level > faintest && tally[level] < room; level--) room -= tally[level];
    for (int i = 0; i < across * down; i++) {
        if (contrasts[i] < level || (contrasts[i] == level && room-- <= 0)) continue;
        int x = i % across, y = i / across;
        FV_TRY(fv_boxes_add(
            boxes, (fv_box){(float)x * grid.step_x, (float)y * grid.step_y, width, height}, err));
    }
    return FV_OK;
}

fv_status fv_hot_spots(const fv_heat *heat, float aspect, fv_boxes *boxes, fv_error *err) {
    float widening = expf(aspect / 2), longest = (float)FV_MAX(heat->width, heat->height);
    int sizes = (int)(logf(longest / SMALLEST_SIDE) / logf(SIZE_STEP)) + 1;
    for (int size = 0; size < sizes; size++) {
        float side = SMALLEST_SIDE * powf(SIZE_STEP, (float)size);
        FV_TRY(add_hottest(heat, side * widening, side / widening, boxes, err));
    }
    return FV_OK;
}
