/* Flooding with one stack of waiting pixels for each level, after Nistér and Stewénius, "Linear
 * Time Maximally Stable Extremal Regions" (ECCV 2008). The flood always climbs to a brighter
 * neighbour first, so when the brightest stack runs empty a region is complete, and its parent is
 * the region at the next level that has a pixel waiting. That makes their stack of components
 * unnecessary.
 *
 * Mispredicted branches are what a flood costs, so neighbours are stacked without any. */
#include "attention/component_tree.h"

#include "base/alloc.h"
#include "base/maths.h"

#include <string.h>

/* A cell holds its level until the flood sees it, then SEEN, and at last ~node. */
enum { LEVELS = 256, SEEN = -1, WORD_BITS = 64 };

/* A stack starts above a 0, which is no pixel's index. Cells already seen are written to a spare
 * stack, number LEVELS, which never grows. */
typedef struct {
    uint32_t *top[LEVELS + 1];
    uint64_t occupied[LEVELS / WORD_BITS + 1];
} level_stacks;

static inline void push(level_stacks *stacks, uint32_t pixel, int32_t cell) {
    uint32_t level = FV_MIN((uint32_t)cell, (uint32_t)LEVELS);
    uint32_t *top = stacks->top[level];
    top[1] = pixel;
    stacks->top[level] = top + (cell >= 0);
    stacks->occupied[level / WORD_BITS] |= (uint64_t)1 << (level % WORD_BITS);
}

static inline void push_neighbour(level_stacks *stacks, int32_t *cells, uint32_t pixel,
                                  int32_t cell) {
    push(stacks, pixel, cell);
    cells[pixel] = cell | ~(cell >> 31); /* An unseen cell becomes SEEN; a node is kept. */
}

/* Marks `level`, the brightest, as empty. Returns the next that is not, or -1. */
static inline int32_t leave_level(level_stacks *stacks, uint32_t level) {
    int word = (int)(level / WORD_BITS);
    uint64_t bits = stacks->occupied[word] &= ~((uint64_t)1 << (level % WORD_BITS));
    while (!bits) {
        if (--word < 0) return -1;
        bits = stacks->occupied[word];
    }
    return word * WORD_BITS + WORD_BITS - 1 - __builtin_clzll(bits);
}

static void flood(fv_component_tree *tree, level_stacks *stacks) {
    int32_t *cells = tree->cells, *order = tree->order;
    fv_tree_node *nodes = tree->nodes;
    /* Each level has a node open for the region that is growing there. */
    int32_t open[LEVELS], area[LEVELS] = {0}, next_node = 0;
    for (int i = 0; i < LEVELS; i++) open[i] = next_node++;

    uint32_t stride = (uint32_t)tree->width + 1, pixel = stride;
    int32_t level = cells[pixel];
    for (;;) {
        int32_t left = cells[pixel - 1], right = cells[pixel + 1];
        int32_t up = cells[pixel - stride], down = cells[pixel + stride];
        int32_t across = FV_MAX(left, right), along = FV_MAX(up, down);
        int32_t brightest = FV_MAX(across, along);
        cells[pixel] = ~open[level];
        if (brightest > level) {
            push(stacks, pixel, level);
            uint32_t step = 1 + ((stride - 1) & -(uint32_t)(along > across));
            uint32_t back = -(uint32_t)((left == brightest) & (along <= across)) |
                            -(uint32_t)((up == brightest) & (along > across));
            pixel += step - (2 * step & back);
            level = brightest;
            continue;
        }
        push_neighbour(stacks, cells, pixel - stride, up);
        push_neighbour(stacks, cells, pixel + stride, down);
        push_neighbour(stacks, cells, pixel - 1, left);
        push_neighbour(stacks, cells, pixel + 1, right);
        area[level]++;
        if (*stacks->top[level] == 0) {
            int32_t node = *order++ = open[level], below = leave_level(stacks, (uint32_t)level);
            nodes[node] = (fv_tree_node){below < 0 ? node : open[below], area[level], level};
            if (below < 0) break;
            area[below] += area[level];
            area[level] = 0;
            open[level] = next_node++;
            level = below;
        }
        pixel = *stacks->top[level]--;
    }
    tree->count = (size_t)(order - tree->order);
    tree->node_limit = (size_t)next_node;
}

/* A row above, a row below and a cell after each row count as seen, so no step needs a check. */
static void fill_cells(const fv_image *grey, bool inverted, fv_component_tree *tree,
                       uint32_t histogram[LEVELS]) {
    int width = grey->width, flip = inverted ? LEVELS - 1 : 0;
    size_t row_bytes = (size_t)(width + 1) * sizeof *tree->cells;
    memset(fv_tree_row(tree, -1), SEEN, row_bytes);
    memset(fv_tree_row(tree, grey->height), SEEN, row_bytes);
    for (int y = 0; y < grey->height; y++) {
        const uint8_t *restrict pixels = fv_image_row(grey, y);
        int32_t *restrict cells = fv_tree_row(tree, y);
        for (int x = 0; x < width; x++) cells[x] = pixels[x] ^ flip;
        for (int x = 0; x < width; x++) histogram[cells[x]]++;
        cells[width] = SEEN;
    }
}

fv_status fv_component_tree_build(const fv_image *grey, bool inverted, fv_component_tree *tree,
                                  fv_error *err) {
    size_t pixels = fv_image_area(grey);
    *tree = (fv_component_tree){
        .nodes = fv_alloc(pixels + LEVELS, sizeof *tree->nodes),
        .order = fv_alloc(pixels, sizeof *tree->order),
        .cells = fv_alloc((size_t)(grey->width + 1) * (size_t)(grey->height + 2), sizeof(int32_t)),
        .width = grey->width,
        .height = grey->height};
    FV_OWNED uint32_t *waiting = fv_alloc(pixels + LEVELS + 2, sizeof *waiting);
    if (!tree->nodes || !tree->order || !tree->cells || !waiting) {
        fv_component_tree_free(tree);
        return fv_out_of_memory(err);
    }
    uint32_t histogram[LEVELS + 1] = {0};
    fill_cells(grey, inverted, tree, histogram);
    level_stacks stacks = {0};
    for (size_t level = 0, start = 0; level <= LEVELS; start += histogram[level++] + 1) {
        stacks.top[level] = waiting + start;
        waiting[start] = 0;
    }
    flood(tree, &stacks);
    return FV_OK;
}

void fv_component_tree_free(fv_component_tree *tree) {
    fv_free(tree->nodes);
    fv_free(tree->order);
    fv_free(tree->cells);
    *tree = (fv_component_tree){0};
}
