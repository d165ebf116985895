/* Union-find over the pixels, brightest first, arranged so that few branches depend on the picture.
 *
 * A pixel's 3 x 3 neighbourhood shows how many separate groups of earlier pixels it touches. With
 * none it is a peak, and starts a set. With one, as most have, it just copies a neighbour's set.
 * Only a saddle, which touches more, can join two sets. */
#include "attention/component_tree.h"

#include "base/alloc.h"
#include "base/maths.h"

#include <string.h>

enum { LEVELS = 256, OUTSIDE = -1, PREFETCH_DISTANCE = 24 };

/* A sorted pixel is its index, then a bit for one neighbour in each group that it touches. */
enum { UP = 1, RIGHT = 2, DOWN = 4, LEFT = 8, LINK_BITS = 4, LINKS = (1 << LINK_BITS) - 1 };
_Static_assert(FV_MAX_PIXELS <= 1 << (32 - LINK_BITS), "a sorted pixel fits 32 bits");

static inline int16_t all_if(bool condition) {
    return condition ? -1 : 0;
}

/* Among equals, the earlier pixel is the one that comes first row by row. A link is left out if the
 * one before it, clockwise, reaches the same group round the corner. */
static void link_row(const int16_t *restrict above, const int16_t *restrict row,
                     const int16_t *restrict below, int width, uint16_t *restrict links) {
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
    }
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
                             uint32_t ends[restrict LEVELS], fv_error *err) {
    size_t width = (size_t)grey->width, stride = width + 2;
    FV_OWNED int16_t *rows = fv_alloc(3 * stride, sizeof *rows);
    FV_OWNED uint16_t *links = fv_alloc(width, sizeof *links);
    if (!rows || !links) return fv_out_of_memory(err);
    memset(rows, OUTSIDE, 3 * stride * sizeof *rows);
    find_starts(grey, flip, ends);

    int16_t *above = rows + 1, *row = above + stride, *below = row + stride;
    read_levels(grey, 0, flip, row);
    uint32_t pixel = 0;
    for (int y = 0; y < grey->height; y++) {
        read_levels(grey, y + 1, flip, below);
        link_row(above, row, below, grey->width, links);
        for (size_t x = 0; x < width; x++) {
            uint32_t *place = &sorted[ends[row[x]]++];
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
    int32_t *pixel_sets;
    int32_t *leaders; /* For each set, one that it has joined, or itself. */
    int32_t *latest;  /* For each set, its newest node. */
    int32_t *gains;   /* For each set, its pixels at the level at hand. */
    int32_t set_count;
    uint32_t *saddles; /* This list and the next two are of the level at hand. */
    int32_t *grown, *absorbed;
    ptrdiff_t steps[LINKS + 1]; /* To the first of the linked neighbours. */
} builder;

static void free_builder(builder *state) {
    fv_free(state->leaders);
    fv_free(state->latest);
    fv_free(state->gains);
    fv_free(state->grown);
    fv_free(state->saddles);
    fv_free(state->absorbed);
}

/* Two hops nearly always arrive, and cost less than a wrong guess at whether one did. */
static inline int32_t find_leader(int32_t *leaders, int32_t set) {
    int32_t leader = leaders[leaders[set]];
    if (__builtin_expect(leaders[leader] != leader, 0)) {
        while (leaders[leader] != leader) leader = leaders[leader] = leaders[leaders[leader]];
        leaders[set] = leader;
    }
    return leader;
}

/* Gives each pixel a set, and returns how many are saddles. */
static size_t spread_sets(builder *state, size_t start, size_t end) {
    const uint32_t *sorted = state->tree->sorted;
    int32_t *pixel_sets = state->pixel_sets, *found = state->tree->smallest;
    int32_t fresh = state->set_count;
    uint32_t *saddles = state->saddles;
    for (size_t i = start; i < end; i++) {
        __builtin_prefetch(&pixel_sets[sorted[i + PREFETCH_DISTANCE] >> LINK_BITS]);
        uint32_t links = sorted[i] & LINKS;
        int32_t *own = &pixel_sets[sorted[i] >> LINK_BITS];
        *saddles = sorted[i];
        saddles += (links & (links - 1)) != 0;
        *own = fresh; /* A peak's step is 0, so it reads this back. */
        found[i] = *own = own[state->steps[links]];
        fresh += links == 0;
    }
    for (; state->set_count < fresh; state->set_count++) {
        state->leaders[state->set_count] = state->set_count;
        state->latest[state->set_count] = state->gains[state->set_count] = 0;
    }
    return (size_t)(saddles - state->saddles);
}

/* Returns how many sets were absorbed. The older set leads, since it tends to be the larger. */
static size_t join_sets(builder *state, size_t saddles) {
    int32_t *leaders = state->leaders, *absorbed = state->absorbed;
    for (size_t i = 0; i < saddles; i++) {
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
    return (size_t)(absorbed - state->absorbed);
}

/* Counts the level's pixels into their leaders, and returns how many of those grew. */
static size_t count_gains(builder *state, size_t start, size_t end) {
    int32_t *found = state->tree->smallest, *leaders = state->leaders, *gains = state->gains,
            *grown = state->grown;
    /* Counting by runs spares most pixels a wait for the count before theirs. */
    uint32_t *run_starts = state->saddles;
    size_t runs = 0;
    int32_t before = -1;
    for (size_t i = start; i < end; i++) {
        int32_t leader = found[i] = find_leader(leaders, found[i]);
        run_starts[runs] = (uint32_t)i;
        runs += leader != before;
        before = leader;
    }
    run_starts[runs] = (uint32_t)end;
    for (size_t i = 0; i < runs; i++) {
        int32_t leader = *grown = found[run_starts[i]];
        grown += gains[leader] == 0;
        gains[leader] += (int32_t)(run_starts[i + 1] - run_starts[i]);
    }
    return (size_t)(grown - state->grown);
}

/* Each set that grew gets a new node, above its last one and those of the sets that it absorbed. */
static void add_nodes(builder *state, int level, size_t grown, size_t absorbed) {
    fv_tree_node *nodes = state->tree->nodes;
    int32_t *latest = state->latest, *leaders = state->leaders, last = state->tree->root;
    for (size_t i = 0; i < grown; i++) {
        int32_t set = state->grown[i];
        fv_tree_node *child = &nodes[latest[set]];
        child->parent = latest[set] = ++last;
        nodes[last] = (fv_tree_node){last, child->area + state->gains[set], level};
        state->gains[set] = 0;
    }
    for (size_t i = 0; i < absorbed; i++) {
        fv_tree_node *child = &nodes[latest[state->absorbed[i]]];
        child->parent = latest[find_leader(leaders, state->absorbed[i])];
        nodes[child->parent].area += child->area;
    }
    state->tree->root = last;
}

static fv_status build(const fv_image *grey, bool inverted, builder *state, fv_error *err) {
    fv_component_tree *tree = state->tree;
    size_t pixels = tree->pixels, most_sets = pixels / 2 + 1; /* Peaks are never neighbours. */
    tree->nodes = fv_alloc(pixels + 1, sizeof *tree->nodes);
    tree->sorted = fv_alloc(pixels + PREFETCH_DISTANCE, sizeof *tree->sorted);
    tree->smallest = fv_alloc(pixels, sizeof *tree->smallest);
    state->leaders = fv_alloc(most_sets, sizeof *state->leaders);
    state->latest = fv_alloc(most_sets, sizeof *state->latest);
    state->gains = fv_alloc(most_sets, sizeof *state->gains);
    state->grown = fv_alloc(most_sets + 1, sizeof *state->grown);
    state->saddles = fv_alloc(pixels + 1, sizeof *state->saddles);
    state->absorbed = fv_alloc(most_sets + 1, sizeof *state->absorbed);
    if (!tree->nodes || !tree->sorted || !tree->smallest || !state->leaders || !state->latest ||
        !state->gains || !state->grown || !state->saddles || !state->absorbed)
        return fv_out_of_memory(err);
    memset(tree->sorted + pixels, 0, PREFETCH_DISTANCE * sizeof *tree->sorted);
    tree->nodes[0] = (fv_tree_node){0};
    const ptrdiff_t clockwise[] = {-grey->width, 1, grey->width, -1};
    for (unsigned links = 1; links <= LINKS; links++)
        state->steps[links] = clockwise[__builtin_ctz(links)];

    uint32_t ends[LEVELS];
    FV_TRY(sort_pixels(grey, inverted ? LEVELS - 1 : 0, tree->sorted, ends, err));
    for (int level = LEVELS - 1; level >= 0; level--) {
        size_t start = level == LEVELS - 1 ? 0 : ends[level + 1];
        size_t end = ends[level];
        size_t absorbed = join_sets(state, spread_sets(state, start, end));
        add_nodes(state, level, count_gains(state, start, end), absorbed);
        for (size_t i = start; i < end; i++) tree->smallest[i] = state->latest[tree->smallest[i]];
    }
    return FV_OK;
}

fv_status fv_component_tree_build(const fv_image *grey, bool inverted, int32_t *scratch,
                                  fv_component_tree *tree, fv_error *err) {
    *tree = (fv_component_tree){.pixels = fv_image_area(grey)};
    FV_SCOPED(free_builder) builder state = {.tree = tree};
    state.pixel_sets = scratch;
    fv_status status = build(grey, inverted, &state, err);
    if (status != FV_OK) fv_component_tree_free(tree);
    return status;
}

void fv_component_tree_paint(const fv_component_tree *tree, const int32_t *values,
                             int32_t *pixels) {
    for (size_t i = 0; i < tree->pixels; i++) {
        __builtin_prefetch(&pixels[tree->sorted[i + PREFETCH_DISTANCE] >> LINK_BITS], 1);
        pixels[tree->sorted[i] >> LINK_BITS] = values[tree->smallest[i]];
    }
}

void fv_component_tree_free(fv_component_tree *tree) {
    fv_free(tree->nodes);
    fv_free(tree->sorted);
    fv_free(tree->smallest);
    *tree = (fv_component_tree){0};
}
