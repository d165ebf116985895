/* Stereo by block matching on clipped slopes, in bands of rows. */
#include "base/alloc.h"
#include "base/parallel.h"
#include "image/image.h"
#include "image/stereo_kernels.h"
#include "robot/space.h"

#include <fovea/stereo.h>

#include <string.h>

enum { BAND_ROWS = 96, CACHE_LINE = 64, SLOPE_RING = FV_STEREO_ROWS + 1, CHOICE_ROWS = 6 };

static const float least_disparity = 0.5f;

typedef struct {
    const fv_image *left, *right;
    int disparities;
    float uniqueness;
    float *disparity;
} matching;

typedef struct {
    uint8_t *next;
    size_t stride;
} row_store;

static uint8_t *take_rows(row_store *store, int count) {
    uint8_t *first = store->next;
    store->next += (size_t)count * store->stride;
    return first;
}

/* Moves three rows of grey down by one, so that the last is row `y`. */
static void read_row(const fv_image *picture, int y, uint8_t **rows) {
    uint8_t *grey = rows[0];
    rows[0] = rows[1], rows[1] = rows[2], rows[2] = grey;
    const uint8_t *pixels = fv_image_row(picture, FV_CLAMP(y, 0, picture->height - 1));
    if (picture->channels == 1)
        memcpy(grey, pixels, (size_t)picture->width);
    else
        FV_KERNELS(fv_stereo_kernels)->grey(pixels, picture->width, grey);
    grey[-1] = grey[0];
    grey[picture->width] = grey[picture->width - 1];
}

static fv_status match_band(void *context, size_t band, fv_error *err) {
    const matching *job = context;
    const fv_stereo_kernels *kernels = FV_KERNELS(fv_stereo_kernels);
    int width = job->left->width, top = (int)band * BAND_ROWS;
    int bottom = FV_MIN(top + BAND_ROWS, job->left->height);
    /* An odd count of lines spreads a column over the whole cache. */
    size_t stride = (fv_divide_up((size_t)width + FV_STEREO_MARGIN, CACHE_LINE) | 1) * CACHE_LINE;
    size_t row_count = 2 * (size_t)job->disparities + 4 * SLOPE_RING + 6 + CHOICE_ROWS + 1;
    FV_OWNED uint8_t *block = fv_alloc_zero(row_count, stride);
    if (!block) return fv_out_of_memory(err);
    row_store store = {block + FV_STEREO_MARGIN, stride};
    fv_stereo_costs costs = {width, job->disparities, stride, NULL, NULL};
    costs.columns = take_rows(&store, job->disparities);
    costs.windows = take_rows(&store, job->disparities);
    memset(costs.windows, UINT8_MAX, (size_t)job->disparities * stride);
    fv_stereo_slopes ring[SLOPE_RING];
    for (int i = 0; i < SLOPE_RING; i++) {
        uint8_t *rows = take_rows(&store, 4);
        memset(rows, FV_STEREO_FLAT, 4 * stride);
        ring[i] = (fv_stereo_slopes){rows, rows + stride, rows + 2 * stride, rows + 3 * stride};
    }
    uint8_t *left[3], *right[3];
    for (int i = 0; i < 3; i++) left[i] = take_rows(&store, 1), right[i] = take_rows(&store, 1);
    uint8_t *rows = take_rows(&store, CHOICE_ROWS);
    fv_stereo_choices choices = {rows,
                                 rows + stride,
                                 rows + 2 * stride,
                                 rows + 3 * stride,
                                 rows + 4 * stride,
                                 rows + 5 * stride};

    for (int i = -2, y = top - FV_STEREO_RADIUS - 2; y < bottom + FV_STEREO_RADIUS; i++, y++) {
        read_row(job->left, y + 1, left);
        read_row(job->right, y + 1, right);
        if (i < 0) continue;
        const fv_stereo_slopes *row = &ring[i % SLOPE_RING];
        kernels->slopes((const uint8_t *const *)left, width, row->left_across, row->left_down);
        kernels->slopes((const uint8_t *const *)right, width, row->right_across, row->right_down);
        kernels->slide(&costs, row, i < FV_STEREO_ROWS ? NULL : &ring[(i + 1) % SLOPE_RING]);
        if (i < FV_STEREO_ROWS - 1) continue;
        kernels->choose(&costs, &choices);
        kernels->judge(&choices, width, job->uniqueness,
                       job->disparity + (size_t)(y - FV_STEREO_RADIUS) * (size_t)width);
    }
    return FV_OK;
}

fv_stereo_options fv_stereo_defaults(void) {
    return (fv_stereo_options){.max_disparity = 63, .nearest = 0.5f, .uniqueness = 0.2f};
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
    matching job = {left, right, options->max_disparity + 1, options->uniqueness, NULL};
    job.disparity = disparity;
    return fv_parallel_try(fv_divide_up((size_t)left->height, BAND_ROWS), match_band, &job, err);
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
    search.max_disparity = (int)FV_CLAMP(widest, 2, FV_MAX_DISPARITY);
    FV_TRY(fv_stereo_disparity(&left->colour, &right->colour, &search, depth, err));
    float least = FV_MAX(at_infinity + least_disparity, 0);
    for (size_t i = 0, count = fv_image_area(&left->colour); i < count; i++)
        depth[i] = depth[i] >= least ? at_one_metre / (depth[i] - at_infinity) : 0;
    return FV_OK;
}
