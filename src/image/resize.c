#include "image/resize.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "image/resize_kernels.h"
#include "image/rows.h"

#include <string.h>

/* A task reads or writes about this many values: enough to be worth waking a thread. */
enum { VALUES_PER_BAND = 1 << 17, MIN_BAND_ROWS = 8 };
/* From this enlargement on, the stretch kernel is the faster. */
enum { MIN_STRETCH = 3 };

/* An image or a plane. The stride counts values. */
typedef struct {
    void *values;
    int width, height;
    size_t stride;
} raster;

typedef struct {
    raster from, to;
    int channels;
    bool bytes;
    fv_resize_taps columns, rows;
    /* For the stretch kernel; NULL if it does not suit. */
    int32_t *starts;
    float *shares;
    int band_rows;
    const fv_resize_kernels *kernels;
} resizing;

static void free_taps(fv_resize_taps *taps) {
    fv_free(taps->first);
    fv_free(taps->count);
    fv_free(taps->weights);
}

static void free_resizing(resizing *job) {
    free_taps(&job->columns);
    free_taps(&job->rows);
    fv_free(job->starts);
    fv_free(job->shares);
}

/* Each input weighs as much as it overlaps the output. In units of 1 / size of an input, all edges
 * are whole numbers. */
static void set_averaging_taps(fv_resize_taps *taps, int inputs) {
    int64_t size = taps->size, spent = 0; /* Of `input`, by the output before. */
    int whole = inputs / taps->size, rest = inputs % taps->size;
    float unit = 1.0f / (float)inputs;
    for (int i = 0, input = 0; i < size; i++) {
        float *weights = taps->weights + (size_t)i * (size_t)taps->stride;
        int inner = whole + (spent + rest >= size);
        weights[0] = (float)(size - spent) * unit;
        for (int k = 1; k < inner; k++) weights[k] = (float)size * unit;
        spent += rest - (inner - whole) * size;
        if (spent) weights[inner] = (float)spent * unit;
        taps->first[i] = input;
        taps->count[i] = inner + (spent > 0);
        taps->most = FV_MAX(taps->most, taps->count[i]);
        input += inner;
    }
}

static void set_interpolating_taps(fv_resize_taps *taps, int inputs) {
    double step = (double)inputs / taps->size;
    taps->most = 2;
    for (int i = 0; i < taps->size; i++) {
        double centre = FV_CLAMP((i + 0.5) * step - 0.5, 0, inputs - 1);
        float *weights = taps->weights + (size_t)i * (size_t)taps->stride;
        taps->first[i] = (int)centre;
        weights[1] = (float)(centre - taps->first[i]);
        weights[0] = 1 - weights[1];
        taps->count[i] = weights[1] > 0 ? 2 : 1;
    }
}

static fv_status make_taps(int inputs, int outputs, fv_resize_taps *taps, fv_error *err) {
    size_t size = (size_t)outputs;
    size_t most = fv_divide_up((size_t)inputs, size) + (inputs % outputs != 0);
    size_t stride = fv_divide_up(most, FV_RESIZE_GROUP) * FV_RESIZE_GROUP;
    *taps = (fv_resize_taps){.first = fv_alloc(size, sizeof *taps->first),
                             .count = fv_alloc(size, sizeof *taps->count),
                             .weights = fv_alloc_zero(size * stride, sizeof *taps->weights),
                             .size = outputs,
                             .stride = (int)stride};
    if (!taps->first || !taps->count || !taps->weights) return fv_out_of_memory(err);
    (outputs <= inputs ? set_averaging_taps : set_interpolating_taps)(taps, inputs);
    return FV_OK;
}

static fv_status plan_stretch(resizing *job, fv_error *err) {
    const fv_resize_taps *taps = &job->columns;
    job->starts = fv_alloc((size_t)job->from.width + 1, sizeof *job->starts);
    job->shares = fv_alloc_zero((size_t)taps->size + FV_RESIZE_OVERRUN, sizeof *job->shares);
    if (!job->starts || !job->shares) return fv_out_of_memory(err);
    for (int input = 0, x = 0; input <= job->from.width; input++) {
        job->starts[input] = x;
        for (; x < taps->size && taps->first[x] == input; x++)
            job->shares[x] = taps->weights[(size_t)x * (size_t)taps->stride + 1];
    }
    return FV_OK;
}

static size_t row_length(const resizing *job, const raster *side) {
    return (size_t)side->width * (size_t)job->channels;
}

static void blend_inputs(const resizing *job, int first, int count, const float *weights,
                         float *sum) {
    size_t offset = (size_t)first * job->from.stride * (job->bytes ? 1 : sizeof(float));
    fv_weighted_rows rows = {(const uint8_t *)job->from.values + offset, job->from.stride,
                             row_length(job, &job->from), weights, count};
    (job->bytes ? job->kernels->blend_bytes : job->kernels->blend_floats)(&rows, sum);
}

static const float *row_weights(const resizing *job, int y) {
    return job->rows.weights + (size_t)y * (size_t)job->rows.stride;
}

/* A plane's row is made in place, an image's in `scratch`, from where finish_row takes it. */
static float *start_row(const resizing *job, int y, float *scratch) {
    return job->bytes ? scratch : (float *)job->to.values + (size_t)y * job->to.stride;
}

static void finish_row(const resizing *job, int y, const float *row) {
    if (!job->bytes) return;
    uint8_t *bytes = (uint8_t *)job->to.values + (size_t)y * job->to.stride;
    job->kernels->round_to_bytes(row, row_length(job, &job->to), bytes);
}

/* The pass across is the dearer one, so it runs on whichever side has fewer rows. */
static void shrink_rows(const resizing *job, int top, int bottom, float *input, float *output) {
    for (int y = top; y < bottom; y++) {
        float *row = start_row(job, y, output);
        blend_inputs(job, job->rows.first[y], job->rows.count[y], row_weights(job, y), input);
        job->kernels->across(input, job->channels, &job->columns, row);
        finish_row(job, y, row);
    }
}

/* Input row r, once resized across, is kept in pair[r % 2]. */
static fv_status enlarge_rows(const resizing *job, int top, int bottom, float *input, float *output,
                              fv_error *err) {
    size_t length = row_length(job, &job->to),
           stride = (fv_divide_up(length, FV_RESIZE_OVERRUN) + 1) * FV_RESIZE_OVERRUN;
    FV_OWNED float *pair = fv_alloc_zero(2 * stride, sizeof *pair);
    if (!pair) return fv_out_of_memory(err);
    int next = job->rows.first[top];
    for (int y = top; y < bottom; y++) {
        int first = job->rows.first[y];
        for (; next < first + job->rows.count[y]; next++) {
            blend_inputs(job, next, 1, &(const float){1}, input);
            float *wide = pair + (size_t)(next % 2) * stride;
            if (job->starts)
                job->kernels->stretch(input, job->from.width, job->starts, job->shares, wide);
            else
                job->kernels->across(input, job->channels, &job->columns, wide);
        }
        float weights[] = {row_weights(job, y)[first % 2], row_weights(job, y)[1 - first % 2]};
        float *row = start_row(job, y, output);
        job->kernels->blend_floats(&(fv_weighted_rows){pair, stride, length, weights, 2}, row);
        finish_row(job, y, row);
    }
    return FV_OK;
}

static fv_status resize_band(void *context, size_t band, fv_error *err) {
    const resizing *job = context;
    size_t length = row_length(job, &job->from);
    size_t padding = (size_t)(job->columns.stride + 1) * (size_t)job->channels;
    FV_OWNED float *input = fv_alloc(length + padding, sizeof *input);
    FV_OWNED float *output = fv_alloc(row_length(job, &job->to) + 1, sizeof *output);
    if (!input || !output) return fv_out_of_memory(err);
    memset(input + length, 0, padding * sizeof *input);

    int top = (int)band * job->band_rows, bottom = FV_MIN(top + job->band_rows, job->to.height);
    if (job->to.height > job->from.height)
        return enlarge_rows(job, top, bottom, input, output, err);
    shrink_rows(job, top, bottom, input, output);
    return FV_OK;
}

static fv_status resize(raster from, raster to, int channels, bool bytes, fv_error *err) {
    FV_SCOPED(free_resizing)
    resizing job = {from, to, channels, bytes, .kernels = FV_KERNELS(fv_resize_kernels)};
    FV_TRY(make_taps(from.width, to.width, &job.columns, err));
    FV_TRY(make_taps(from.height, to.height, &job.rows, err));
    if (channels == 1 && to.height > from.height && to.width / from.width >= MIN_STRETCH)
        FV_TRY(plan_stretch(&job, err));
    size_t values_per_row =
        row_length(&job, &from) * (size_t)from.height / (size_t)to.height + row_length(&job, &to);
    /* When enlarging, neighbouring bands each resize the input row between them. */
    size_t least = MIN_BAND_ROWS * fv_divide_up((size_t)to.height, (size_t)from.height);
    size_t band_rows = FV_MIN(FV_MAX(VALUES_PER_BAND / values_per_row, least), (size_t)to.height);
    job.band_rows = (int)band_rows;
    return fv_parallel_try(fv_divide_up((size_t)to.height, band_rows), resize_band, &job, err);
}

typedef struct {
    const fv_image *image, *halved;
} halving;

static void halve_row(void *context, int y) {
    const halving *job = context;
    FV_KERNELS(fv_resize_kernels)
        ->halve(fv_image_row(job->image, 2 * y), fv_image_row(job->image, 2 * y + 1),
                job->image->channels, (size_t)job->halved->width, fv_image_row(job->halved, y));
}

static raster image_raster(const fv_image *image) {
    return (raster){image->pixels, image->width, image->height, image->stride};
}

static raster plane_raster(const fv_plane *plane) {
    return (raster){plane->values, plane->width, plane->height, (size_t)plane->width};
}

fv_status fv_resize(const fv_image *image, int width, int height, fv_image *resized,
                    fv_error *err) {
    *resized = (fv_image){0};
    FV_TRY(fv_image_check(image, err));
    if (width == image->width && height == image->height) return fv_image_copy(image, resized, err);
    FV_TRY(fv_image_alloc(width, height, image->channels, resized, err));
    if (2 * width == image->width && 2 * height == image->height) {
        fv_for_each_row(resized, halve_row, &(halving){image, resized});
        return FV_OK;
    }
    fv_status status =
        resize(image_raster(image), image_raster(resized), image->channels, true, err);
    if (status != FV_OK) fv_image_free(resized);
    return status;
}

static int scaled_side(int side, float factor) {
    return fv_round(FV_CLAMP((float)side * factor, 1, 2.0f * FV_MAX_PIXELS));
}

fv_status fv_resize_by(const fv_image *image, float factor, fv_image *resized, fv_error *err) {
    return fv_resize(image, scaled_side(image->width, factor), scaled_side(image->height, factor),
                     resized, err);
}

fv_status fv_resize_plane(const fv_plane *plane, int width, int height, fv_plane *resized,
                          fv_error *err) {
    *resized = (fv_plane){0};
    if (width < 1 || height < 1 || plane->width < 1 || plane->height < 1)
        return fv_fail(err, FV_ERR_ARGUMENT, "cannot resize %d x %d values to %d x %d",
                       plane->width, plane->height, width, height);
    FV_TRY(fv_plane_alloc(width, height, resized, err));
    fv_status status = resize(plane_raster(plane), plane_raster(resized), 1, false, err);
    if (status != FV_OK) fv_plane_free(resized);
    return status;
}
