/* Fovea's side of the contests in contests.py that make a picture. Each call allocates its result,
 * copies it to `copy` unless that is NULL, frees it, and returns 0 or FAILED. */
#include "attention/saliency.h"
#include "base/alloc.h"
#include "base/error.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "image/blur.h"
#include "image/colour.h"
#include "image/mask.h"
#include "image/pyramid.h"
#include "image/resize.h"
#include "pursuit/filter_kernels.h"
#include "rosmsg/picture.h"

#include <string.h>

enum { FAILED = -1 };

FV_API int bench_saliency(void *copy, const fv_image *picture, int side);
FV_API int bench_resize(void *copy, const fv_image *picture, int width, int height);
FV_API int bench_lab(float *copy, const fv_image *picture);
FV_API int bench_grey(void *copy, const fv_image *picture);
FV_API int bench_blur(void *copy, float *values, int width, int height, float sigma);
FV_API int bench_warp(void *copy, const fv_image *picture, const fv_affine *map);
FV_API int bench_dilate(void *copy, fv_image *mask, int radius);
FV_API int bench_components(void *copy, const fv_image *mask);
FV_API int bench_camera(void *copy, const fv_image *raw, int height, const char *encoding);
FV_API int bench_fourier(void *copy, const fv_cells *cells, int count);
FV_API int bench_traffic(const uint8_t *from, size_t reads, uint8_t *to, size_t writes);

static int hand_over(fv_status status, const void *result, size_t bytes, void *copy) {
    if (status != FV_OK) return FAILED;
    if (copy) memcpy(copy, result, bytes);
    return 0;
}

static int hand_over_image(fv_status status, const fv_image *image, void *copy) {
    return hand_over(status, image->pixels, image->stride * (size_t)image->height, copy);
}

static int hand_over_plane(fv_status status, const fv_plane *plane, void *copy) {
    return hand_over(status, plane->values, fv_plane_area(plane) * sizeof(float), copy);
}

/* Enlarges the map to the picture's size, which attention never needs, because OpenCV does. */
int bench_saliency(void *copy, const fv_image *picture, int side) {
    FV_SCOPED(fv_plane_free) fv_plane map = {0}, large = {0};
    if (fv_saliency_map(picture, side, side, &map, NULL) != FV_OK) return FAILED;
    return hand_over_plane(fv_resize_plane(&map, picture->width, picture->height, &large, NULL),
                           &large, copy);
}

int bench_resize(void *copy, const fv_image *picture, int width, int height) {
    FV_SCOPED(fv_image_free) fv_image resized = {0};
    return hand_over_image(fv_resize(picture, width, height, &resized, NULL), &resized, copy);
}

int bench_lab(float *copy, const fv_image *picture) {
    FV_SCOPED(fv_lab_free) fv_lab lab = {0};
    if (fv_to_lab(picture, &lab, NULL) != FV_OK) return FAILED;
    const fv_plane planes[] = {lab.l, lab.a, lab.b};
    for (size_t i = 0; copy && i < FV_COUNT(planes); i++)
        hand_over_plane(FV_OK, &planes[i], copy + i * fv_image_area(picture));
    return 0;
}

int bench_grey(void *copy, const fv_image *picture) {
    FV_SCOPED(fv_plane_free) fv_plane grey = {0};
    return hand_over_plane(fv_to_grey_plane(picture, &grey, NULL), &grey, copy);
}

int bench_blur(void *copy, float *values, int width, int height, float sigma) {
    FV_SCOPED(fv_plane_free) fv_plane blurred = {0};
    return hand_over_plane(fv_blur(&(fv_plane){values, width, height}, sigma, &blurred, NULL),
                           &blurred, copy);
}

int bench_warp(void *copy, const fv_image *picture, const fv_affine *map) {
    FV_SCOPED(fv_image_free) fv_image warped = {0};
    if (fv_image_alloc(picture->width, picture->height, picture->channels, &warped, NULL) != FV_OK)
        return FAILED;
    fv_warp(picture, *map, &warped);
    return hand_over_image(FV_OK, &warped, copy);
}

/* In place. Its time does not depend on what the mask holds. */
int bench_dilate(void *copy, fv_image *mask, int radius) {
    return hand_over_image(fv_mask_dilate(mask, radius, NULL), mask, copy);
}

int bench_components(void *copy, const fv_image *mask) {
    FV_SCOPED(fv_components_free) fv_components parts = {0};
    fv_status status = fv_mask_components(mask, &parts, NULL);
    return hand_over(status, parts.labels, fv_image_area(mask) * sizeof *parts.labels, copy);
}

/* `raw` may have rows of chroma below its `height`. */
int bench_camera(void *copy, const fv_image *raw, int height, const char *encoding) {
    fv_msg_image message = fv_picture_to_msg(raw, (fv_msg_header){0});
    message.height = (uint32_t)height;
    message.encoding = encoding;
    FV_SCOPED(fv_image_free) fv_image rgb = {0};
    return hand_over_image(fv_picture_from_msg(FV_MSG(image), &message, &rgb, NULL), &rgb, copy);
}

typedef struct {
    const fv_cells *cells;
    fv_cell_spectrum *spectra;
} transforms;

static void transform(void *context, size_t index) {
    const transforms *job = context;
    FV_KERNELS(fv_filter_kernels)->transform(&job->cells[index], &job->spectra[index]);
}

int bench_fourier(void *copy, const fv_cells *cells, int count) {
    FV_OWNED fv_cell_spectrum *spectra = fv_alloc((size_t)count, sizeof *spectra);
    if (!spectra) return FAILED;
    fv_parallel_for((size_t)count, transform, &(transforms){cells, spectra});
    return hand_over(FV_OK, spectra, (size_t)count * sizeof *spectra, copy);
}

enum { TRAFFIC_BANDS = 8, CACHE_LINE = 64 };

typedef struct {
    const uint8_t *from;
    uint8_t *to;
    size_t reads, writes; /* For each band. */
} traffic;

static void move_band(void *context, size_t band) {
    const traffic *job = context;
    const uint8_t *from = job->from + band * job->reads;
    uint8_t seen = 0;
    for (size_t i = 0, count = job->reads; i < count; i += CACHE_LINE) seen |= from[i];
    memset(job->to + band * job->writes, seen, job->writes);
}

/* What memory alone costs a kernel: touches each line of its input, and fills its output. */
int bench_traffic(const uint8_t *from, size_t reads, uint8_t *to, size_t writes) {
    traffic job = {from, NULL, reads / TRAFFIC_BANDS, writes / TRAFFIC_BANDS};
    job.to = to;
    fv_parallel_for(TRAFFIC_BANDS, move_band, &job);
    return 0;
}
