#include "image/mask.h"

#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"
#include "image/mask_kernels.h"
#include "image/resize.h"

#include <limits.h>
#include <string.h>

/* Each bit becomes the OR of `window` bits, `step` apart, from `start` bits after it. The reach
 * doubles with each sweep, so a wide window costs little more than a narrow one. */
static void spread(uint8_t *bits, size_t bytes, size_t start, size_t step, size_t window) {
    for (size_t reach = 1; reach < window; start = 0) {
        size_t jump = FV_MIN(reach, window - reach);
        FV_KERNELS(fv_mask_kernels)->merge(bits, bytes, start, start + jump * step);
        reach += jump;
    }
}

/* Eroding is dilating the outside. */
static fv_status dilate(fv_image *mask, int radius, bool outside, fv_error *err) {
    if (radius <= 0) return FV_OK;
    size_t width = (size_t)mask->width, height = (size_t)mask->height;
    size_t across = FV_MIN((size_t)radius, width), down = FV_MIN((size_t)radius, height);
    size_t left = fv_divide_up(across, CHAR_BIT), stride = left + fv_divide_up(width, CHAR_BIT);
    /* A window that runs off a row's end meets only the next row's padding. */
    size_t bytes = (down + height + 1) * stride;
    FV_OWNED uint8_t *bits = fv_alloc_zero(bytes + FV_BITS_OVERRUN, 1);
    if (!bits) return fv_out_of_memory(err);

    const fv_mask_kernels *kernels = FV_KERNELS(fv_mask_kernels);
    for (size_t y = 0; y < height; y++)
        kernels->pack(fv_image_row(mask, (int)y), width, outside,
                      bits + (down + y) * stride + left);
    spread(bits, bytes, left * CHAR_BIT - across, 1, 2 * across + 1);
    spread(bits, bytes, 0, stride * CHAR_BIT, 2 * down + 1);
    for (size_t y = 0; y < height; y++)
        kernels->unpack(bits + y * stride, width, outside, fv_image_row(mask, (int)y));
    return FV_OK;
}

fv_status fv_mask_dilate(fv_image *mask, int radius, fv_error *err) {
    return dilate(mask, radius, false, err);
}

fv_status fv_mask_erode(fv_image *mask, int radius, fv_error *err) {
    return dilate(mask, radius, true, err);
}

/* The first pixel from `x` on that is inside the mask, or `width`. */
static int skip_outside(const uint8_t *row, int x, int width) {
    for (uint64_t word; x + (int)sizeof word <= width; x += (int)sizeof word) {
        memcpy(&word, row + x, sizeof word);
        if (word) break;
    }
    while (x < width && !row[x]) x++;
    return x;
}

static int skip_inside(const uint8_t *row, int x, int width) {
    const uint8_t *outside = memchr(row + x, 0, (size_t)(width - x));
    return outside ? (int)(outside - row) : width;
}

fv_status fv_mask_place(const fv_image *shape, fv_box box, const fv_image *picture, fv_image *mask,
                        fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image stretched = {0};
    FV_TRY(fv_image_create(picture->width, picture->height, 1, mask, err));
    fv_image target = fv_image_window(mask, box);
    FV_TRY(fv_resize(shape, target.width, target.height, &stretched, err));
    fv_mask_harden(&stretched);
    for (int y = 0; y < target.height; y++)
        memcpy(fv_image_row(&target, y), fv_image_row(&stretched, y), (size_t)target.width);
    return FV_OK;
}

fv_box fv_mask_box(const fv_image *mask) {
    int left = mask->width, right = 0, top = mask->height, bottom = 0;
    for (int y = 0; y < mask->height; y++) {
        const uint8_t *row = fv_image_row(mask, y);
        int x = skip_outside(row, 0, mask->width);
        if (x == mask->width) continue;
        left = FV_MIN(left, x);
        top = FV_MIN(top, y);
        bottom = y + 1;
        for (x = FV_MAX(x, right); (x = skip_outside(row, x, mask->width)) < mask->width;)
            right = x = skip_inside(row, x, mask->width);
    }
    if (bottom == 0) return (fv_box){0};
    return (fv_box){(float)left, (float)top, (float)(right - left), (float)(bottom - top)};
}

/* Pixels [left, right) of row y. `link` leads to an earlier run of the same component, or to the
 * run itself if it is the first. */
typedef struct {
    int left, right, y;
    size_t link;
} run;

typedef struct {
    run *items;
    size_t count, capacity;
} run_list;

static void free_runs(run_list *runs) {
    fv_free(runs->items);
}

static size_t first_run(run *runs, size_t index) {
    while (runs[index].link != index) index = runs[index].link = runs[runs[index].link].link;
    return index;
}

static void join_runs(run *runs, size_t a, size_t b) {
    a = first_run(runs, a);
    b = first_run(runs, b);
    runs[FV_MAX(a, b)].link = FV_MIN(a, b);
}

static fv_status find_runs(const fv_image *mask, run_list *runs, fv_error *err) {
    size_t above = 0;
    for (int y = 0; y < mask->height; y++) {
        const uint8_t *row = fv_image_row(mask, y);
        size_t row_start = runs->count;
        for (int left, right = 0; (left = skip_outside(row, right, mask->width)) < mask->width;) {
            right = skip_inside(row, left, mask->width);
            if (!FV_RESERVE(runs->items, runs->capacity, runs->count + 1))
                return fv_out_of_memory(err);
            size_t index = runs->count++;
            runs->items[index] = (run){left, right, y, index};
            while (above < row_start && runs->items[above].right < left) above++;
            for (size_t i = above; i < row_start && runs->items[i].left <= right; i++)
                join_runs(runs->items, i, index);
        }
        above = row_start;
    }
    return FV_OK;
}

/* Replaces each link by the component's number, and returns how many there are. */
static size_t number_runs(run_list *runs) {
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++) {
        run *item = &runs->items[i];
        item->link = item->link == i ? count++ : runs->items[item->link].link;
    }
    return count;
}

fv_status fv_mask_components(const fv_image *mask, fv_components *components, fv_error *err) {
    *components = (fv_components){0};
    FV_SCOPED(free_runs) run_list runs = {0};
    FV_TRY(find_runs(mask, &runs, err));
    components->count = number_runs(&runs);
    components->items = fv_alloc_zero(components->count, sizeof *components->items);
    components->labels = fv_alloc(fv_image_area(mask), sizeof *components->labels);
    if (!components->items || !components->labels) {
        fv_components_free(components);
        return fv_out_of_memory(err);
    }
    memset(components->labels, -1, fv_image_area(mask) * sizeof *components->labels);
    for (size_t i = 0; i < runs.count; i++) {
        run item = runs.items[i];
        int32_t *labels = components->labels + (size_t)item.y * (size_t)mask->width;
        for (int x = item.left; x < item.right; x++) labels[x] = (int32_t)item.link;
        fv_component *part = &components->items[item.link];
        fv_box box = {(float)item.left, (float)item.y, (float)(item.right - item.left), 1};
        part->box = part->area ? fv_box_union(part->box, box) : box;
        part->area += (size_t)(item.right - item.left);
    }
    return FV_OK;
}

void fv_components_free(fv_components *components) {
    fv_free(components->labels);
    fv_free(components->items);
    *components = (fv_components){0};
}

void fv_mask_harden(fv_image *mask) {
    uint8_t peak = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int y = 0, width = mask->width; y < mask->height; y++) {
            uint8_t *row = fv_image_row(mask, y);
            for (int x = 0; pass == 0 && x < width; x++) peak = FV_MAX(peak, row[x]);
            for (int x = 0; pass == 1 && x < width; x++) row[x] = row[x] > peak / 2 ? 255 : 0;
        }
}

float fv_mask_share(const fv_image *mask, fv_box box, uint8_t bits) {
    fv_image window = fv_image_window(mask, box);
    int count = 0;
    for (int y = 0; y < window.height; y++) {
        const uint8_t *row = fv_image_row(&window, y);
        for (int x = 0; x < window.width; x++) count += (row[x] & bits) != 0;
    }
    return count ? (float)count / (float)fv_image_area(&window) : 0;
}
