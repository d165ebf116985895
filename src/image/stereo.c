/* Stereo. Clipped slopes are compared over a small window, and one path of semi-global matching
 * runs down the picture. A match stands if it clearly beats every other, if the right picture
 * chooses it too, and if neighbours agree with it. */
#include "image/stereo.h"

#include "base/alloc.h"
#include "base/parallel.h"
#include "image/image.h"
#include "robot/space.h"

#include <string.h>

enum {
    BAND_PAIRS = 64, /* At most. A pair is two rows of pixels, which share their matches. */
    RUN_UP = 3,      /* Pairs above a band from which its paths start. */
    WITNESS_PAIRS = (FV_STEREO_WITNESS_GAP + 1) / 2,
    CACHE_LINE = 64,
};

static const float least_disparity = 0.5f;

typedef struct {
    const fv_stereo_kernels *kernels;
    const fv_image *left, *right;
    int disparities, pairs, band_pairs;
    float uniqueness;
    int16_t *matches; /* A row for each pair, inside a border of FV_STEREO_NONE. */
    size_t match_stride;
    float *disparity;
} matching;

static int16_t *matches_of(const matching *job, int pair) {
    return job->matches + (size_t)(pair + WITNESS_PAIRS) * job->match_stride +
           FV_STEREO_WITNESS_GAP;
}

/* The last three rows of a picture that were read, in grey. */
typedef struct {
    const fv_image *picture;
    uint8_t *rows[3];
} reader;

typedef struct {
    uint8_t *block, *unused;
    fv_stereo_sweep sweep;
    reader left, right;
} band;

static uint8_t *take_rows(band *own, int count, uint8_t value) {
    uint8_t *first = own->unused;
    size_t bytes = (size_t)count * own->sweep.stride;
    own->unused += bytes;
    memset(first, value, bytes);
    return first + FV_STEREO_MARGIN;
}

static bool band_create(const matching *job, band *own) {
    enum { SLOPE_ROWS = 8, GREY_ROWS = 6, RESULT_ROWS = 6 };
    fv_stereo_sweep *sweep = &own->sweep;
    int width = job->left->width, count = job->disparities;
    /* An odd count of lines spreads a column over the whole cache. */
    size_t lines = fv_divide_up((size_t)width + 2 * (size_t)FV_STEREO_MARGIN, CACHE_LINE) | 1;
    *sweep = (fv_stereo_sweep){.width = width, .disparities = count, .stride = lines * CACHE_LINE};
    int rows = 3 * count + 1 + SLOPE_ROWS + GREY_ROWS + RESULT_ROWS + FV_STEREO_SCRATCH_ROWS;
    own->block = own->unused = fv_alloc((size_t)rows, sweep->stride);
    if (!own->block) return false;
    sweep->older = take_rows(own, count, 0);
    sweep->newer = take_rows(own, count, 0);
    sweep->paths = take_rows(own, count + 1, UINT8_MAX);
    sweep->scratch = take_rows(own, FV_STEREO_SCRATCH_ROWS, FV_STEREO_MAX_COST);
    fv_stereo_slopes *slopes[] = {sweep->left, sweep->left + 1, sweep->right, sweep->right + 1};
    for (size_t i = 0; i < FV_COUNT(slopes); i++) {
        slopes[i]->across = take_rows(own, 1, FV_STEREO_FLAT);
        slopes[i]->down = take_rows(own, 1, FV_STEREO_FLAT);
    }
    uint8_t **results[RESULT_ROWS] = {&sweep->best,  &sweep->cost,  &sweep->before,
                                      &sweep->after, &sweep->rival, &sweep->right_best};
    for (int i = 0; i < RESULT_ROWS; i++) *results[i] = take_rows(own, 1, UINT8_MAX);
    for (int i = 0; i < 3; i++) {
        own->left.rows[i] = take_rows(own, 1, 0);
        own->right.rows[i] = take_rows(own, 1, 0);
    }
    own->left.picture = job->left;
    own->right.picture = job->right;
    return true;
}

static void read_row(const fv_stereo_kernels *kernels, reader *from, int y) {
    const fv_image *picture = from->picture;
    uint8_t **rows = from->rows, *grey = rows[0];
    rows[0] = rows[1], rows[1] = rows[2], rows[2] = grey;
    const uint8_t *pixels = fv_image_row(picture, FV_CLAMP(y, 0, picture->height - 1));
    if (picture->channels == 1)
        memcpy(grey, pixels, (size_t)picture->width);
    else
        kernels->grey(pixels, picture->width, grey);
    grey[-1] = grey[0];
    grey[picture->width] = grey[picture->width - 1];
}

/* Reads rows `y` and the next, after which it has the slopes of the two rows above them. */
static void read_pair(const fv_stereo_kernels *kernels, reader *from, int y,
                      const fv_stereo_slopes *slopes) {
    for (int i = 0; i < 2; i++) {
        read_row(kernels, from, y + i);
        kernels->slopes(from->rows, from->picture->width, slopes[i]);
    }
}

static fv_status match_band(void *context, size_t index, fv_error *err) {
    const matching *job = context;
    int top = (int)index * job->band_pairs, bottom = FV_MIN(top + job->band_pairs, job->pairs);
    band own;
    if (!band_create(job, &own)) return fv_out_of_memory(err);
    fv_stereo_sweep *sweep = &own.sweep;
    /* The first round only fills the readers. The pair that enters is the one below `pair`. */
    for (int first = top - RUN_UP - 2, pair = first; pair < bottom; pair++) {
        read_pair(job->kernels, &own.left, 2 * pair + 3, sweep->left);
        read_pair(job->kernels, &own.right, 2 * pair + 3, sweep->right);
        if (pair == first) continue;
        job->kernels->advance(sweep);
        uint8_t *newest = sweep->older;
        sweep->older = sweep->newer, sweep->newer = newest;
        if (pair >= top) job->kernels->judge(sweep, job->uniqueness, matches_of(job, pair));
    }
    fv_free(own.block);
    return FV_OK;
}

static void confirm_band(void *context, size_t index) {
    const matching *job = context;
    int top = (int)index * job->band_pairs, bottom = FV_MIN(top + job->band_pairs, job->pairs);
    size_t width = (size_t)job->left->width;
    for (int pair = top; pair < bottom; pair++) {
        const int16_t *rows[] = {matches_of(job, pair - WITNESS_PAIRS), matches_of(job, pair),
                                 matches_of(job, pair + WITNESS_PAIRS)};
        float *upper = job->disparity + 2 * (size_t)pair * width;
        job->kernels->confirm(rows, job->left->width, upper);
        if (2 * pair + 1 < job->left->height) memcpy(upper + width, upper, width * sizeof *upper);
    }
}

fv_status fv_stereo_match(const fv_stereo_kernels *kernels, const fv_image *left,
                          const fv_image *right, const fv_stereo_options *options, float *disparity,
                          fv_error *err) {
    matching job = {kernels,
                    left,
                    right,
                    options->max_disparity + 1,
                    (left->height + 1) / 2,
                    .uniqueness = options->uniqueness};
    job.disparity = disparity;
    size_t bands = 1; /* A power of two shares out evenly on most machines. */
    while (bands * BAND_PAIRS < (size_t)job.pairs) bands *= 2;
    job.band_pairs = (int)fv_divide_up((size_t)job.pairs, bands);
    job.match_stride = (size_t)left->width + 2 * (size_t)FV_STEREO_WITNESS_GAP;
    size_t count = job.match_stride * (size_t)(job.pairs + 2 * WITNESS_PAIRS);
    FV_OWNED int16_t *matches = fv_alloc(count, sizeof *matches);
    if (!matches) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) matches[i] = FV_STEREO_NONE;
    job.matches = matches;
    FV_TRY(fv_parallel_try(bands, match_band, &job, err));
    fv_parallel_for(bands, confirm_band, &job);
    return FV_OK;
}

fv_stereo_options fv_stereo_defaults(void) {
    return (fv_stereo_options){
        .max_disparity = 63, .nearest = 0.5f, .uniqueness = 0.35f, .depth_uniqueness = 0.7f};
}

fv_status fv_stereo_disparity(const fv_image *left, const fv_image *right,
                              const fv_stereo_options *options, float *disparity, fv_error *err) {
    FV_TRY(fv_image_check(left, err));
    FV_TRY(fv_image_check(right, err));
    if (left->width != right->width || left->height != right->height)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "a stereo pair has one size, but the left is %dx%d and the right %dx%d",
                       left->width, left->height, right->width, right->height);
    if (options->max_disparity < 2 || options->max_disparity > FV_MAX_DISPARITY)
        return fv_fail(err, FV_ERR_ARGUMENT, "max_disparity is %d, expected 2 to %d",
                       options->max_disparity, FV_MAX_DISPARITY);
    if (!(options->uniqueness >= 0 && options->uniqueness <= 1))
        return fv_fail(err, FV_ERR_ARGUMENT, "uniqueness is %g, expected 0 to 1",
                       options->uniqueness);
    return fv_stereo_match(FV_KERNELS(fv_stereo_kernels), left, right, options, disparity, err);
}

fv_status fv_stereo_depth(const fv_shot *left, const fv_shot *right,
                          const fv_stereo_options *options, float *depth, fv_error *err) {
    float baseline = fv_pose3_to_local(&left->mount, right->mount.origin).x;
    if (!(baseline > 0 && left->focal > 0))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "the right camera is %g m to the right of the left one, whose focal length "
                       "is %g pixels; both must be above 0",
                       baseline, left->focal);
    if (!(options->nearest > 0))
        return fv_fail(err, FV_ERR_ARGUMENT, "nearest is %g m; it must be above 0",
                       options->nearest);
    float at_one_metre = left->focal * baseline, at_infinity = left->centre_x - right->centre_x;
    float widest = ceilf(at_one_metre / options->nearest + at_infinity) + 1;
    fv_stereo_options search = *options;
    search.uniqueness = options->depth_uniqueness;
    search.max_disparity = (int)FV_CLAMP(widest, 2, FV_MAX_DISPARITY);
    FV_TRY(fv_stereo_disparity(&left->colour, &right->colour, &search, depth, err));
    float least = FV_MAX(at_infinity + least_disparity, 0);
    for (size_t i = 0, count = fv_image_area(&left->colour); i < count; i++)
        depth[i] = depth[i] >= least ? at_one_metre / (depth[i] - at_infinity) : 0;
    return FV_OK;
}
