#include "attention/mser.h"

#include "attention/component_tree.h"
#include "base/alloc.h"
#include "base/maths.h"

#include <string.h>

enum { NONE = -1, MAX_LEVEL = 255 };

typedef struct {
    const fv_component_tree *tree;
    const fv_mser_options *options;
    int32_t *heirs;    /* Each node's single largest child, or NONE. */
    float *variations; /* Negative until first asked for. */
} stability;

/* Uses `largest` as scratch. */
static void find_heirs(const fv_component_tree *tree, int32_t *heirs, int32_t *largest) {
    size_t count = (size_t)tree->root + 1;
    memset(heirs, NONE, count * sizeof *heirs);
    memset(largest, 0, count * sizeof *largest);
    for (int32_t node = 1; node < tree->root; node++) {
        int32_t parent = tree->nodes[node].parent;
        int32_t area = tree->nodes[node].area, best = largest[parent];
        /* Without branches: `node` if it is larger, NONE if it ties. */
        int32_t kept = -(area < best), tied = -(area == best);
        heirs[parent] = (heirs[parent] & kept) | (node & ~kept) | tied;
        largest[parent] = FV_MAX(area, best);
    }
}

static int32_t area_below(const fv_tree_node *nodes, int32_t node, int level) {
    while (nodes[node].parent != node && nodes[nodes[node].parent].level >= level)
        node = nodes[node].parent;
    return nodes[node].area;
}

static int32_t area_above(const stability *state, int32_t node, int level) {
    const fv_tree_node *nodes = state->tree->nodes;
    while (node != NONE && nodes[node].level < level) node = state->heirs[node];
    return node == NONE ? 0 : nodes[node].area;
}

static float variation(const stability *state, int32_t node) {
    if (state->variations[node] >= 0) return state->variations[node];
    const fv_tree_node *nodes = state->tree->nodes, *self = &nodes[node];
    int delta = state->options->delta;
    int lowest = self->parent == node ? self->level : nodes[self->parent].level + 1;
    int32_t least = INT32_MAX;
    for (int level = self->level; level >= lowest && least > 0; level--) {
        int32_t change =
            area_below(nodes, node, level - delta) - area_above(state, node, level + delta);
        least = FV_MIN(least, change);
    }
    return state->variations[node] = (float)least / (float)self->area;
}

static bool is_maximally_stable(const stability *state, int32_t node) {
    float own = variation(state, node);
    if (own > state->options->max_variation) return false;
    int32_t heir = state->heirs[node], parent = state->tree->nodes[node].parent;
    if (heir != NONE && variation(state, heir) < own) return false;
    return state->heirs[parent] != node || variation(state, parent) >= own;
}

/* From the root down. `owners` gets, for each node, the smallest region that holds it. */
static fv_status select_regions(const stability *state, int32_t *owners, fv_msers *msers,
                                fv_error *err) {
    const fv_component_tree *tree = state->tree;
    const fv_mser_options *options = state->options;
    size_t capacity = 0;
    owners[tree->root] = NONE;
    for (int32_t index = tree->root - 1; index > 0; index--) {
        fv_tree_node node = tree->nodes[index];
        int32_t around = owners[index] = owners[node.parent];
        if (node.area < options->min_area || node.area > options->max_area) continue;
        if (around != NONE &&
            (float)node.area > (1 - options->min_diversity) * (float)msers->items[around].area)
            continue;
        if (!is_maximally_stable(state, index)) continue;
        if (!FV_RESERVE(msers->items, capacity, msers->count + 1)) return fv_out_of_memory(err);
        owners[index] = (int32_t)msers->count;
        msers->items[msers->count++] =
            (fv_mser){.area = node.area,
                      .level = options->dark ? MAX_LEVEL - node.level : node.level,
                      .variation = variation(state, index),
                      .parent = around};
    }
    return FV_OK;
}

/* Edges of a box, and sums of the pixel centres' coordinates, doubled to be whole. */
typedef struct {
    int left, top, right, bottom;
    int64_t x, y;
} extent;

static void extend(extent *whole, extent part) {
    *whole = (extent){FV_MIN(whole->left, part.left),
                      FV_MIN(whole->top, part.top),
                      FV_MAX(whole->right, part.right),
                      FV_MAX(whole->bottom, part.bottom),
                      whole->x + part.x,
                      whole->y + part.y};
}

static fv_status measure_regions(fv_msers *msers, int width, int height, fv_error *err) {
    FV_OWNED extent *extents = fv_alloc(msers->count, sizeof *extents);
    if (!extents) return fv_out_of_memory(err);
    for (size_t i = 0; i < msers->count; i++) extents[i] = (extent){.left = width, .top = height};
    for (int y = 0; y < height; y++) {
        const int32_t *labels = msers->labels + (size_t)y * (size_t)width;
        for (int left = 0, right = 0; left < width; left = right) {
            while (right < width && labels[right] == labels[left]) right++;
            if (labels[left] == NONE) continue;
            int64_t run = right - left;
            extend(&extents[labels[left]],
                   (extent){left, y, right, y + 1, run * (left + right), run * (2 * y + 1)});
        }
    }
    for (size_t i = msers->count; i-- > 0;) {
        fv_mser *region = &msers->items[i];
        extent own = extents[i];
        region->box = (fv_box){(float)own.left, (float)own.top, (float)(own.right - own.left),
                               (float)(own.bottom - own.top)};
        region->x = (float)((double)own.x / (2.0 * region->area));
        region->y = (float)((double)own.y / (2.0 * region->area));
        if (region->parent != NONE) extend(&extents[region->parent], own);
    }
    return FV_OK;
}

static fv_status find_in_tree(const fv_component_tree *tree, const fv_mser_options *options,
                              fv_msers *msers, fv_error *err) {
    size_t count = (size_t)tree->root + 1;
    FV_OWNED int32_t *heirs = fv_alloc(count, sizeof *heirs);
    FV_OWNED int32_t *owners = fv_alloc(count, sizeof *owners);
    FV_OWNED float *variations = fv_alloc(count, sizeof *variations);
    if (!heirs || !owners || !variations) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) variations[i] = -1;
    find_heirs(tree, heirs, owners);
    FV_TRY(select_regions(&(stability){tree, options, heirs, variations}, owners, msers, err));
    fv_component_tree_paint(tree, owners, msers->labels);
    return FV_OK;
}

fv_status fv_mser_find(const fv_image *grey, const fv_mser_options *options, fv_msers *msers,
                       fv_error *err) {
    *msers = (fv_msers){0};
    FV_TRY(fv_image_check(grey, err));
    if (grey->channels != 1)
        return fv_fail(err, FV_ERR_ARGUMENT, "MSER needs one channel, not %d", grey->channels);
    if (options->delta < 1 || options->delta > MAX_LEVEL)
        return fv_fail(err, FV_ERR_ARGUMENT, "MSER's delta is %d, expected 1 to %d", options->delta,
                       MAX_LEVEL);
    FV_SCOPED(fv_component_tree_free) fv_component_tree tree = {0};
    msers->labels = fv_alloc(fv_image_area(grey), sizeof *msers->labels);
    if (!msers->labels) return fv_out_of_memory(err);
    fv_status status = fv_component_tree_build(grey, options->dark, msers->labels, &tree, err);
    if (status == FV_OK) status = find_in_tree(&tree, options, msers, err);
    if (status == FV_OK) status = measure_regions(msers, grey->width, grey->height, err);
    if (status != FV_OK) fv_msers_free(msers);
    return status;
}

void fv_msers_free(fv_msers *msers) {
    fv_free(msers->items);
    fv_free(msers->labels);
    *msers = (fv_msers){0};
}
