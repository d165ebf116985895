/* One octave of the scale space and its extrema: Lowe (IJCV 2004), section 3.
 *
 * The octave is cut into tiles. Rows flow down a tile through all the blurs at once, each level in
 * a short ring of rows, so that the work stays in the cache and no level is ever whole. */
#include "base/alloc.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "features/sift_stages.h"
#include "image/blur_kernels.h"
#include "image/colour.h"

#include <string.h>

enum {
    TILE_WIDTH = FV_SIFT_MAX_SPAN,
    TILE_HEIGHT = 320,
    /* Pixels computed around a tile. This is 5 sigmas of the last level that is kept, and over 3
     * of the last that is searched. */
    MARGIN = 16,
    BORDER = 5, /* No extremum is sought this near the picture's edge. */
    RADIUS_IN_SIGMAS = 3,
    MAX_RADIUS = 9,
    STAGES = FV_SIFT_LEVELS + 1, /* The picture, then the levels. */
};

/* Section 3.3: the blur that a picture is taken to have, in its own pixels. */
static const float PICTURE_SIGMA = 0.5f;

/* A sample this far below the least contrast may still reach it between samples. */
static const float SAMPLED_CONTRAST = 0.8f;

typedef struct {
    int from, to;
} span;

typedef struct {
    const fv_image *picture;
    const fv_sift_options *options;
    const fv_sift_octave *previous, *octave;
    int first_stage; /* Later octaves start from level 0, and need no picture. */
    float weights[STAGES][MAX_RADIUS + 1];
    fv_gaussian blurs[STAGES]; /* What makes each stage from the one before. */
    int leads[STAGES];         /* How many rows each stage runs ahead of the search. */
    int ring_rows[STAGES];
    size_t columns, rows;
    fv_extrema *found; /* By each tile. */
} octave_job;

typedef struct {
    const octave_job *job;
    int left, top, width, height; /* In the octave, with the margins. */
    span own_x, own_y;            /* Without the margins, from `left` and `top`. */
    fv_plane grey;
    float *rings[STAGES];
    size_t stride;
    float *scratch;
    fv_extrema *found;
} tile;

static float level_sigma(int level) {
    return FV_SIFT_BASE_SIGMA * exp2f((float)level / FV_SIFT_LAYERS);
}

static void plan_stages(octave_job *job) {
    job->leads[STAGES - 1] = 1;
    for (int stage = STAGES - 1; stage > job->first_stage; stage--) {
        float had = stage > 1 ? level_sigma(stage - 2) : PICTURE_SIGMA / job->octave->pixel;
        float sigma = sqrtf(fv_square(level_sigma(stage - 1)) - fv_square(had));
        int radius = fv_round(RADIUS_IN_SIGMAS * sigma);
        job->blurs[stage] = fv_gaussian_make(sigma, radius, job->weights[stage]);
        job->leads[stage - 1] = job->leads[stage] + radius;
    }
    for (int stage = job->first_stage; stage < STAGES; stage++) {
        int for_search = stage > 0 ? job->leads[stage] + 1 : 0;
        int for_blur = stage + 1 < STAGES ? 2 * job->blurs[stage + 1].radius : 0;
        job->ring_rows[stage] = FV_BLUR_ROWS + FV_MAX(for_search, for_blur);
    }
}

/* Cuts fall on even pixels, and so between the picture's pixels when it is enlarged. */
static span cut(int size, size_t parts, size_t index) {
    int step = (int)fv_divide_up((size_t)size, 2 * parts) * 2, from = (int)index * step;
    return (span){from, FV_MIN(from + step, size)};
}

static tile place_tile(const octave_job *job, size_t index) {
    const fv_sift_layer *layer = job->octave->layers;
    span x = cut(layer->width, job->columns, index % job->columns);
    span y = cut(layer->height, job->rows, index / job->columns);
    int left = FV_MAX(x.from - MARGIN, 0), top = FV_MAX(y.from - MARGIN, 0);
    return (tile){.job = job,
                  .left = left,
                  .top = top,
                  .width = FV_MIN(x.to + MARGIN, layer->width) - left,
                  .height = FV_MIN(y.to + MARGIN, layer->height) - top,
                  .own_x = {x.from - left, x.to - left},
                  .own_y = {y.from - top, y.to - top},
                  .found = &job->found[index]};
}

/* Returns the one block that holds the rings and the scratch. */
static float *allocate_rings(tile *work) {
    const octave_job *job = work->job;
    work->stride = fv_whole_lines(work->width + FV_SIFT_OVERREAD);
    size_t rows = 0;
    for (int stage = 0; stage < STAGES; stage++) rows += (size_t)job->ring_rows[stage];
    float *block =
        fv_alloc(rows * work->stride + fv_blur_scratch(work->width, MAX_RADIUS), sizeof *block);
    if (!block) return NULL;
    work->scratch = block;
    for (int stage = 0; stage < STAGES; stage++) {
        work->rings[stage] = work->scratch;
        work->scratch += (size_t)job->ring_rows[stage] * work->stride;
    }
    return block;
}

/* A group of rows may start just above the tile. */
static float *ring_row(const tile *work, int stage, int y) {
    return work->rings[stage] +
           (size_t)((y + FV_BLUR_ROWS) % work->job->ring_rows[stage]) * work->stride;
}

static uint16_t *layer_at(const fv_sift_layer *layer, int x, int y) {
    return layer->values + (size_t)y * (size_t)layer->width + x;
}

static fv_status read_picture(tile *work, fv_error *err) {
    int zoom = work->job->octave->pixel < 1 ? 2 : 1;
    fv_image part = *work->job->picture;
    part.pixels = fv_image_row(&part, work->top / zoom) + work->left / zoom * part.channels;
    part.width = work->width / zoom;
    part.height = work->height / zoom;
    return fv_to_grey_plane(&part, &work->grey, err);
}

static void load_row(const tile *work, int y) {
    const fv_sift_scan_kernels *kernels = FV_KERNELS(fv_sift_scan_kernels);
    const fv_plane *grey = &work->grey;
    float *row = ring_row(work, work->job->first_stage, y);
    if (work->job->previous) {
        const fv_sift_layer *doubly_blurred = &work->job->previous->layers[FV_SIFT_LAYERS - 1];
        kernels->unpack_halved(layer_at(doubly_blurred, 2 * work->left, 2 * (work->top + y)),
                               work->width, row);
    } else if (grey->width < work->width) {
        int far = y / 2 + (y % 2 ? 1 : -1);
        kernels->enlarge(fv_plane_row(grey, y / 2),
                         fv_plane_row(grey, FV_CLAMP(far, 0, grey->height - 1)), grey->width,
                         work->scratch, row);
    } else {
        memcpy(row, fv_plane_row(grey, y), (size_t)work->width * sizeof *row);
    }
}

static void blur_rows(const tile *work, int stage, int top) {
    fv_gaussian blur = work->job->blurs[stage];
    const float *in[FV_BLUR_ROWS + 2 * MAX_RADIUS];
    float *out[FV_BLUR_ROWS];
    int newest = top + FV_BLUR_ROWS - 1 + blur.radius;
    for (int i = 0; i < FV_BLUR_ROWS + 2 * blur.radius; i++) {
        int y = fv_mirror(top - blur.radius + i, work->height);
        in[i] = ring_row(work, stage - 1, FV_MIN(y, newest));
    }
    for (int i = 0; i < FV_BLUR_ROWS; i++) out[i] = ring_row(work, stage, top + i);
    FV_KERNELS(fv_blur_kernels)->rows(blur, in, work->width, work->scratch, out);
}

/* The FV_BLUR_ROWS rows from `top`, less those outside [from, to). */
static span group_within(int top, int from, int to) {
    return (span){FV_MAX(top, from), FV_MIN(top + FV_BLUR_ROWS, to)};
}

static void keep_rows(const tile *work, int level, int top) {
    const fv_sift_scan_kernels *kernels = FV_KERNELS(fv_sift_scan_kernels);
    const fv_sift_layer *layer = &work->job->octave->layers[level - 1];
    span x = work->own_x, rows = group_within(top, work->own_y.from, work->own_y.to);
    for (int y = rows.from; y < rows.to; y++)
        kernels->pack(ring_row(work, level + 1, y) + x.from, x.to - x.from,
                      layer_at(layer, work->left + x.from, work->top + y));
}

static void advance(const tile *work, int stage, int top) {
    span rows = group_within(top, 0, work->height);
    if (rows.from >= rows.to) return;
    if (stage == work->job->first_stage) {
        for (int y = rows.from; y < rows.to; y++) load_row(work, y);
        return;
    }
    blur_rows(work, stage, top);
    int level = stage - 1;
    if (level >= 1 && level <= FV_SIFT_LAYERS) keep_rows(work, level, top);
}

static bool is_wanted(const fv_sift_options *options, const fv_extremum *extremum) {
    if (extremum->strength < options->min_contrast) return false;
    if (!options->mask) return true;
    fv_keypoint point = fv_extremum_keypoint(extremum);
    return fv_image_row(options->mask, fv_round(point.y))[fv_round(point.x)] != 0;
}

static fv_status search_row(const tile *work, int y, fv_error *err) {
    const fv_sift_scan_kernels *kernels = FV_KERNELS(fv_sift_scan_kernels);
    const octave_job *job = work->job;
    fv_sift_slice slice;
    for (int level = 0; level < FV_SIFT_LEVELS; level++)
        for (int i = 0; i < 3; i++) slice.rows[level][i] = ring_row(work, level + 1, y + i - 1);
    fv_sift_peak peaks[FV_SIFT_MAX_SPAN];
    size_t count = kernels->find_peaks(&slice, FV_MAX(work->own_x.from, BORDER),
                                       FV_MIN(work->own_x.to, work->width - BORDER),
                                       SAMPLED_CONTRAST * job->options->min_contrast, peaks);
    fv_extrema *found = work->found;
    if (!FV_RESERVE(found->items, found->capacity, found->count + count))
        return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        fv_extremum extremum = {.octave = job->octave,
                                .layer = &job->octave->layers[peaks[i].layer - 1]};
        if (!fv_sift_refine(&slice, peaks[i], &extremum)) continue;
        extremum.x += (float)work->left;
        extremum.y += (float)(work->top + y);
        if (is_wanted(job->options, &extremum)) found->items[found->count++] = extremum;
    }
    return FV_OK;
}

static fv_status flow_down(const tile *work, fv_error *err) {
    const octave_job *job = work->job;
    int from = FV_MAX(work->own_y.from, BORDER), to = FV_MIN(work->own_y.to, work->height - BORDER);
    for (int top = -job->leads[job->first_stage]; top < work->own_y.to; top += FV_BLUR_ROWS) {
        for (int stage = job->first_stage; stage < STAGES; stage++)
            advance(work, stage, top + job->leads[stage]);
        span rows = group_within(top, from, to);
        for (int y = rows.from; y < rows.to; y++) FV_TRY(search_row(work, y, err));
    }
    return FV_OK;
}

static fv_status scan_tile(void *context, size_t index, fv_error *err) {
    tile work = place_tile(context, index);
    FV_OWNED float *block = allocate_rings(&work);
    if (!block) return fv_out_of_memory(err);
    if (!work.job->previous) FV_TRY(read_picture(&work, err));
    fv_status status = flow_down(&work, err);
    fv_plane_free(&work.grey);
    return status;
}

static fv_status append(fv_extrema *all, const fv_extrema *more, fv_error *err) {
    if (!FV_RESERVE(all->items, all->capacity, all->count + more->count))
        return fv_out_of_memory(err);
    for (size_t i = 0; i < more->count; i++) all->items[all->count++] = more->items[i];
    return FV_OK;
}

fv_status fv_sift_scan(const fv_image *picture, const fv_sift_options *options,
                       const fv_sift_octave *previous, const fv_sift_octave *octave,
                       fv_extrema *extrema, fv_error *err) {
    size_t columns = fv_divide_up((size_t)octave->layers->width, TILE_WIDTH);
    size_t rows = fv_divide_up((size_t)octave->layers->height, TILE_HEIGHT);
    FV_OWNED fv_extrema *found = fv_alloc_zero(columns * rows, sizeof *found);
    if (!found) return fv_out_of_memory(err);
    octave_job job = {picture,
                      options,
                      previous,
                      octave,
                      .first_stage = previous ? 1 : 0,
                      .columns = columns,
                      .rows = rows,
                      .found = found};
    plan_stages(&job);
    fv_status status = fv_parallel_try(columns * rows, scan_tile, &job, err);
    for (size_t i = 0; i < columns * rows; i++) {
        if (status == FV_OK) status = append(extrema, &found[i], err);
        fv_free(found[i].items);
    }
    return status;
}
