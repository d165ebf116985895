/* Union-find over the pixels, brightest first, arranged so that few branches depend on the picture.
 *
 * A pixel's 3 x 3 neighbourhood shows how many separate groups of earlier pixels it touches. With
 * none it is a peak, and starts a set. With one, as most have, it just copies a neighbour's set.
 * Only a saddle, which touches more, can join two sets.
 *
 * Loops that could be one are kept apart where a store's address depends on a load: the CPU holds
 * back later loads until it knows that address, and the loop then runs a step at a time. */
#include "attention/component_tree.h"

#include "base/alloc.h"
#include "base/maths.h"

#include <string.h>

enum { LEVELS = 256, OUTSIDE = -1, PREFETCH_DISTANCE = 24 };

/* A sorted pixel is its index, then a bit for one neighbour in each group that it touches. */
enum { UP = 1, RIGHT = 2, DOWN = 4, LEFT = 8, LINK_BITS = 4, LINKS = (1 << LINK_BITS) - 1 };
enum { STARTS_RUN = 1 }; /* Replaces those bits once they are used. */
_Static_assert(FV_MAX_PIXELS <= 1 << (32 - LINK_BITS), "a sorted pixel fits 32 bits");

static inline int16_t all_if(bool condition) {
    return condition ? -1 : 0;
}

/* Among equals, the earlier pixel is the one that comes first row by row. A link is left out if the
 * one before it, clockwise, reaches the same group round the corner. Returns how many pixels are
 * peaks. */
static size_t link_row(const int16_t *restrict above, const int16_t *restrict row,
                       const int16_t *restrict below, int width, uint16_t *restrict links) {
    uint32_t peaks = 0;
    for (int x = 0; x < width; x++) {
        int16_t level = row[x];
        int16_t up = all_if(above[x] >= level), left = all_if(row[x - 1] >= level);
        int16_t down = all_if(below[x] > level), right = all_if(row[x + 1] > level);
        int16_t up_left = all_if(above[x - 1] >= level), up_right = all_if(above[x + 1] >= level);
        int16_t down_left = all_if(below[x - 1] > level), down_right = all_if(below[x + 1] > level);
        int16_t bits = (up & ~(left & up_left) & UP) | (right & ~(up & up_right) & RIGHT) |
                       (down & ~(right & down_right) & DOWN) | (left & ~(down & down_left) & LEFT);
        links[x] =
            (uint16_t)(bits | (all_if(bits == 0) & up & UP)); /* A full ring needs one too. */
        peaks += links[x] == 0;
    }
    return peaks;
}

static void read_levels(const fv_image *grey, int y, int flip, int16_t *restrict levels) {
    if (y >= grey->height) {
        memset(levels, OUTSIDE, (size_t)grey->width * sizeof *levels);
        return;
    }
    const uint8_t *restrict pixels = fv_image_row(grey, y);
    for (int x = 0, width = grey->width; x < width; x++) levels[x] = (int16_t)(pixels[x] ^ flip);
}

/* Neighbours go to different tallies, so that equal ones do not wait for each other. */
static void find_starts(const fv_image *grey, int flip, uint32_t starts[LEVELS]) {
    enum { TALLIES = 4 };
    uint32_t tallies[TALLIES][LEVELS] = {{0}}, total = 0;
    for (int y = 0; y < grey->height; y++) {
        const uint8_t *pixels = fv_image_row(grey, y);
        int x = 0, width = grey->width;
        for (; x + TALLIES <= width; x += TALLIES)
            for (int i = 0; i < TALLIES; i++) tallies[i][pixels[x + i]]++;
        for (; x < width; x++) tallies[0][pixels[x]]++;
    }
    for (int level = LEVELS - 1; level >= 0; level--) {
        starts[level] = total;
        for (int i = 0; i < TALLIES; i++) total += tallies[i][level ^ flip];
    }
}

/* A counting sort. `ends` gets the place after each level's last pixel. */
static fv_status sort_pixels(const fv_image *grey, int flip, uint32_t *restrict sorted,
                             uint32_t ends[restrict LEVELS], size_t *peaks, fv_error *err) {
    size_t width = (size_t)grey->width, stride = width + 2;
    FV_OWNED int16_t *rows = fv_alloc(3 * stride, sizeof *rows);
    FV_OWNED uint16_t *links = fv_alloc(width, sizeof *links);
    FV_OWNED uint32_t *places = fv_alloc(width, sizeof *places);
    if (!rows || !links || !places) return fv_out_of_memory(err);
    memset(rows, OUTSIDE, 3 * stride * sizeof *rows);
    find_starts(grey, flip, ends);

    int16_t *above = rows + 1, *row = above + stride, *below = row + stride;
    read_levels(grey, 0, flip, row);
    uint32_t pixel = 0;
    for (int y = 0; y < grey->height; y++) {
        read_levels(grey, y + 1, flip, below);
        *peaks += link_row(above, row, below, grey->width, links);
        for (size_t x = 0; x < width; x++) places[x] = ends[row[x]]++;
        for (size_t x = 0; x < width; x++) {
            uint32_t *place = &sorted[places[x]];
            __builtin_prefetch(place + PREFETCH_DISTANCE, 1);
            *place = pixel++ << LINK_BITS | links[x];
        }
        int16_t *spare = above;
        above = row;
        row = below;
        below = spare;
    }
    return FV_OK;
}

typedef struct {
    fv_component_tree *tree;
    size_t node_capacity, run_count;
    ptrdiff_t steps[LINKS + 1]; /* To the first of the linked neighbours. */
    int32_t *pixel_sets;
    /* For each set: one that it has joined, or itself; its newest node; its pixels at this level.
     */
    int32_t *leaders, *latest, *gains;
    int32_t set_count;
    /* Lists of the level at hand. */
    uint32_t *saddles, *run_starts;
    int32_t *grown, *absorbed;
    size_t saddle_count, new_runs, grown_count, absorbed_count;
} builder;

/* Two hops nearly always arrive, and cost less than a wrong guess at whether one did. */
static inline int32_t find_leader(int32_t *leaders, int32_t set) {
    int32_t leader = leaders[leaders[set]];
    if (__builtin_expect(leaders[leader] != leader, 0)) {
        while (leaders[leader] != leader) leader = leaders[leader] = leaders[leaders[leader]];
        leaders[set] = leader;
    }
    return leader;
}

/* Until the level is done, the new part of `run_nodes` holds sets: first each pixel's, from here.
 */
static int32_t *spread_sets(builder *state, const uint32_t *sorted, size_t count) {
    int32_t *sets = state->tree->run_nodes + state->run_count, *pixel_sets = state->pixel_sets;
    const int32_t *leaders = state->leaders;
    int32_t fresh = state->set_count;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&pixel_sets[sorted[i + PREFETCH_DISTANCE] >> LINK_BITS]);
        uint32_t links = sorted[i] & LINKS;
        int32_t *own = &pixel_sets[sorted[i] >> LINK_BITS];
        *own = fresh; /* A peak's step is 0, so it reads this back. */
        fresh += links == 0;
        sets[i] = *own = leaders[own[state->steps[links]]];
    }
    state->set_count = fresh;
    return sets;
}

/* Closes `sets` up to one for each run of pixels that have the same. */
static void list_saddles_and_runs(builder *state, uint32_t *sorted, size_t count, int32_t *sets) {
    uint32_t *saddles = state->saddles, *run_starts = state->run_starts;
    int32_t before = -1;
    size_t runs = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t pixel = *saddles = sorted[i], links = pixel & LINKS;
        saddles += (links & (links - 1)) != 0;
        uint32_t starts_run = sets[i] != before;
        sets[runs] = before = sets[i];
        run_starts[runs] = (uint32_t)i;
        runs += starts_run;
        sorted[i] = (pixel - links) | starts_run;
    }
    run_starts[runs] = (uint32_t)count;
    state->new_runs = runs;
    state->saddle_count = (size_t)(saddles - state->saddles);
}

/* The older set leads, since it tends to be the larger. */
static void join_sets(builder *state) {
    int32_t *leaders = state->leaders, *absorbed = state->absorbed;
    for (size_t i = 0; i < state->saddle_count; i++) {
        const int32_t *own = &state->pixel_sets[state->saddles[i] >> LINK_BITS];
        uint32_t links = state->saddles[i] & LINKS;
        int32_t leader = find_leader(leaders, *own);
        for (links &= links - 1; links; links &= links - 1) {
            int32_t other = find_leader(leaders, own[state->steps[links]]);
            *absorbed = FV_MAX(leader, other);
            leaders[*absorbed] = FV_MIN(leader, other);
            absorbed += other != leader;
            leader = FV_MIN(leader, other);
        }
    }
    state->absorbed_count = (size_t)(absorbed - state->absorbed);
}

/* Counts each run into its leader, and lists the leaders that grew. */
static void count_gains(builder *state) {
    int32_t *run_sets = state->tree->run_nodes + state->run_count, *grown = state->grown;
    int32_t *leaders = state->leaders, *gains = state->gains;
    const uint32_t *starts = state->run_starts;
    uint32_t *is_first = state->saddles; /* That list is done with. */
    size_t runs = state->new_runs;
    for (size_t i = 0; i < runs; i++) run_sets[i] = find_leader(leaders, run_sets[i]);
    for (size_t i = 0; i < runs; i++) {
        int32_t *gain = &gains[run_sets[i]], before = *gain;
        *gain = before + (int32_t)(starts[i + 1] - starts[i]);
        is_first[i] = before == 0;
    }
    for (size_t i = 0; i < runs; i++) {
        *grown = run_sets[i];
        grown += is_first[i];
    }
    state->grown_count = (size_t)(grown - state->grown);
}

/* Each set that grew gets a new node, above its last one and those of the sets that it absorbed. */
static fv_status add_nodes(builder *state, int level, fv_error *err) {
    fv_component_tree *tree = state->tree;
    int32_t *latest = state->latest, last = tree->root;
    if (!FV_RESERVE(tree->nodes, state->node_capacity, (size_t)last + 1 + state->grown_count))
        return fv_out_of_memory(err);
    fv_tree_node *nodes = tree->nodes;
    nodes[0] = (fv_tree_node){0};
    for (size_t i = 0; i < state->grown_count; i++) {
        int32_t set = state->grown[i];
        fv_tree_node *child = &nodes[latest[set]];
        child->parent = latest[set] = ++last;
        nodes[last] = (fv_tree_node){last, child->area + state->gains[set], level};
        state->gains[set] = 0;
    }
    for (size_t i = 0; i < state->absorbed_count; i++) {
        fv_tree_node *child = &nodes[latest[state->absorbed[i]]];
        child->parent = latest[find_leader(state->leaders, state->absorbed[i])];
        nodes[child->parent].area += child->area;
    }
    tree->root = last;
    int32_t *runs = tree->run_nodes + state->run_count;
    for (size_t i = 0; i < state->new_runs; i++) runs[i] = latest[runs[i]];
    state->run_count += state->new_runs;
    return FV_OK;
}

/* Each list has room for one more, since it is written to before it is known to grow. */
static fv_status flood(builder *state, const uint32_t ends[LEVELS], size_t peaks, fv_error *err) {
    size_t busiest = ends[LEVELS - 1];
    for (int level = 0; level < LEVELS - 1; level++)
        busiest = FV_MAX(busiest, ends[level] - ends[level + 1]);
    int32_t **by_set[] = {&state->leaders, &state->latest, &state->gains, &state->grown,
                          &state->absorbed};
    FV_OWNED int32_t *sets = fv_alloc_zero(FV_COUNT(by_set) * (peaks + 1), sizeof *sets);
    FV_OWNED uint32_t *lists = fv_alloc(2 * (busiest + 1), sizeof *lists);
    if (!sets || !lists) return fv_out_of_memory(err);
    for (size_t i = 0; i < FV_COUNT(by_set); i++) *by_set[i] = sets + i * (peaks + 1);
    state->saddles = lists;
    state->run_starts = lists + busiest + 1;
    for (size_t set = 0; set < peaks; set++) state->leaders[set] = (int32_t)set;

    for (int level = LEVELS - 1; level >= 0; level--) {
        uint32_t start = level == LEVELS - 1 ? 0 : ends[level + 1], count = ends[level] - start;
        uint32_t *sorted = state->tree->sorted + start;
        list_saddles_and_runs(state, sorted, count, spread_sets(state, sorted, count));
        join_sets(state);
        count_gains(state);
        FV_TRY(add_nodes(state, level, err));
    }
    return FV_OK;
}

static fv_status build(const fv_image *grey, bool inverted, builder *state, fv_error *err) {
    fv_component_tree *tree = state->tree;
    size_t padded = tree->pixels + PREFETCH_DISTANCE;
    /* Fewer and larger blocks are ones that malloc keeps for the next call. */
    tree->sorted = fv_alloc(2 * padded, sizeof *tree->sorted);
    if (!tree->sorted) return fv_out_of_memory(err);
    tree->run_nodes = (int32_t *)tree->sorted + padded;
    memset(tree->sorted + tree->pixels, 0, PREFETCH_DISTANCE * sizeof *tree->sorted);
    const ptrdiff_t clockwise[] = {-grey->width, 1, grey->width, -1};
    for (unsigned links = 1; links <= LINKS; links++)
        state->steps[links] = clockwise[__builtin_ctz(links)];

    uint32_t ends[LEVELS];
    size_t peaks = 0;
    FV_TRY(sort_pixels(grey, inverted ? LEVELS - 1 : 0, tree->sorted, ends, &peaks, err));
    return flood(state, ends, peaks, err);
}

fv_status fv_component_tree_build(const fv_image *grey, bool inverted, int32_t *scratch,
                                  fv_component_tree *tree, fv_error *err) {
    *tree = (fv_component_tree){.pixels = fv_image_area(grey)};
    builder state = {.tree = tree};
    state.pixel_sets = scratch;
    fv_status status = build(grey, inverted, &state, err);
    if (status != FV_OK) fv_component_tree_free(tree);
    return status;
}

void fv_component_tree_paint(const fv_component_tree *tree, const int32_t *values,
                             int32_t *pixels) {
    const uint32_t *sorted = tree->sorted;
    const int32_t *node = tree->run_nodes - 1;
    for (size_t i = 0, count = tree->pixels; i < count; i++) {
        __builtin_prefetch(&pixels[sorted[i + PREFETCH_DISTANCE] >> LINK_BITS], 1);
        node += sorted[i] & STARTS_RUN;
        pixels[sorted[i] >> LINK_BITS] = values[*node];
    }
}

void fv_component_tree_free(fv_component_tree *tree) {
    fv_free(tree->nodes);
    fv_free(tree->sorted);
    *tree = (fv_component_tree){0};
}
