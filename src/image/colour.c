#include "image/colour.h"

#include "base/error.h"
#include "base/maths.h"
#include "image/colour_kernels.h"
#include "image/rows.h"

#include <pthread.h>
#include <string.h>

enum { LEVELS = 256 };

typedef struct {
    const fv_image *image;
    const void *output;
} conversion;

static void grey_row(void *context, int y) {
    const conversion *job = context;
    const fv_image *image = job->image;
    const uint8_t *restrict pixels = fv_image_row(image, y);
    float *restrict grey = fv_plane_row(job->output, y);
    size_t width = (size_t)image->width;
    if (image->channels == 3)
        FV_KERNELS(fv_colour_kernels)->luma(pixels, width, grey);
    else
        for (size_t x = 0; x < width; x++) grey[x] = (float)pixels[x] / (LEVELS - 1);
}

fv_status fv_to_grey_plane(const fv_image *image, fv_plane *grey, fv_error *err) {
    *grey = (fv_plane){0};
    FV_TRY(fv_image_check(image, err));
    FV_TRY(fv_plane_alloc(image->width, image->height, grey, err));
    fv_for_each_row(image, grey_row, &(conversion){image, grey});
    return FV_OK;
}

static void tripled_row(void *context, int y) {
    const conversion *job = context;
    const fv_image *image = job->image;
    const uint8_t *restrict grey = fv_image_row(image, y);
    uint8_t *restrict pixels = fv_image_row(job->output, y);
    for (size_t x = 0, width = (size_t)image->width; x < width; x++)
        pixels[3 * x] = pixels[3 * x + 1] = pixels[3 * x + 2] = grey[x];
}

fv_status fv_to_rgb(const fv_image *image, fv_image *rgb, fv_error *err) {
    *rgb = (fv_image){0};
    FV_TRY(fv_image_check(image, err));
    if (image->channels == 3) return fv_image_copy(image, rgb, err);
    FV_TRY(fv_image_alloc(image->width, image->height, 3, rgb, err));
    fv_for_each_row(image, tripled_row, &(conversion){image, rgb});
    return FV_OK;
}

/* For each sRGB level: its linear light, and the L of that grey. */
static float linear_light[LEVELS], lightness[LEVELS];

static void fill_tables(void) {
    uint8_t greys[LEVELS][3];
    for (int level = 0; level < LEVELS; level++) {
        double coded = (double)level / (LEVELS - 1);
        linear_light[level] =
            (float)(coded <= 0.04045 ? coded / 12.92 : pow((coded + 0.055) / 1.055, 2.4));
        memset(greys[level], level, sizeof greys[level]);
    }
    float a[LEVELS], b[LEVELS];
    FV_KERNELS(fv_colour_kernels)->lab((uint8_t *)greys, LEVELS, linear_light, lightness, a, b);
}

static void lab_row(void *context, int y) {
    const conversion *job = context;
    const fv_image *image = job->image;
    const fv_lab *lab = job->output;
    const uint8_t *pixels = fv_image_row(image, y);
    float *l = fv_plane_row(&lab->l, y);
    float *a = fv_plane_row(&lab->a, y), *b = fv_plane_row(&lab->b, y);
    size_t width = (size_t)image->width;
    if (image->channels == 3) {
        FV_KERNELS(fv_colour_kernels)->lab(pixels, width, linear_light, l, a, b);
        return;
    }
    for (size_t x = 0; x < width; x++) l[x] = lightness[pixels[x]];
    memset(a, 0, width * sizeof *a);
    memset(b, 0, width * sizeof *b);
}

fv_status fv_to_lab(const fv_image *image, fv_lab *lab, fv_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
    *lab = (fv_lab){0};
    FV_TRY(fv_image_check(image, err));
    fv_status status = fv_plane_alloc(image->width, image->height, &lab->l, err);
    if (status == FV_OK) status = fv_plane_alloc(image->width, image->height, &lab->a, err);
    if (status == FV_OK) status = fv_plane_alloc(image->width, image->height, &lab->b, err);
    if (status == FV_OK)
        fv_for_each_row(image, lab_row, &(conversion){image, lab});
    else
        fv_lab_free(lab);
    return status;
}

void fv_lab_free(fv_lab *lab) {
    fv_plane_free(&lab->l);
    fv_plane_free(&lab->a);
    fv_plane_free(&lab->b);
}
