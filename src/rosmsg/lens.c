/* The distortion models are OpenCV's: plumb_bob and rational_polynomial (Brown and Conrady), and
 * equidistant (Kannala and Brandt). CameraInfo puts the first pixel's centre at 0, and we at 0.5.
 */
#include "rosmsg/lens.h"

#include "base/maths.h"
#include "image/warp_kernels.h"

#include <string.h>

/* A row is bent in straight pieces of this many pixels, which strays by under a tenth of one. */
enum { SPAN = 16, NEWTON_STEPS = 12 };
static const float PIXEL_CENTRE = 0.5f;

/* A region that is binned, or a picture that was scaled later, shows in the picture's size. */
static void fit_to_picture(const fv_msg_camera_info *info, const double *row_x, const double *row_y,
                           fv_lens *lens) {
    fv_msg_region_of_interest region = info->roi;
    if (!region.width || !region.height)
        region = (fv_msg_region_of_interest){.width = info->width, .height = info->height};
    double scale_x = region.width ? lens->width / (double)region.width : 1;
    double scale_y = region.height ? lens->height / (double)region.height : 1;
    lens->focal_x = (float)(row_x[0] * scale_x);
    lens->focal_y = (float)(row_y[1] * scale_y);
    lens->centre_x = (float)((row_x[2] + PIXEL_CENTRE - region.x_offset) * scale_x);
    lens->centre_y = (float)((row_y[2] + PIXEL_CENTRE - region.y_offset) * scale_y);
}

fv_status fv_lens_from_msg(const fv_msg_camera_info *info, int width, int height, bool rectified,
                           fv_lens *lens, fv_error *err) {
    *lens = (fv_lens){.width = width, .height = height};
    if (rectified && info->p[0] > 0)
        fit_to_picture(info, info->p, info->p + 4, lens);
    else
        fit_to_picture(info, info->k, info->k + 3, lens);
    float total = lens->focal_x + lens->focal_y + lens->centre_x + lens->centre_y;
    for (size_t i = 0; !rectified && i < FV_MIN(info->d.count, FV_COUNT(lens->d)); i++)
        total += lens->d[i] = (float)info->d.items[i];
    lens->fisheye = !rectified && (strcmp(info->distortion_model, "equidistant") == 0 ||
                                   strcmp(info->distortion_model, "fisheye") == 0);
    if (isfinite(total) && lens->focal_x >= 1 && lens->focal_y >= 1) return FV_OK;
    return fv_fail(err, FV_ERR_FORMAT,
                   "the CameraInfo holds no calibration; make one with camera_calibration");
}

bool fv_lens_equal(const fv_lens *first, const fv_lens *second) {
    const float pixels = 0.1f, distortion = 1e-4f;
    bool equal =
        first->width == second->width && first->height == second->height &&
        first->fisheye == second->fisheye &&
        hypotf(first->focal_x - second->focal_x, first->focal_y - second->focal_y) < pixels &&
        hypotf(first->centre_x - second->centre_x, first->centre_y - second->centre_y) < pixels;
    for (size_t i = 0; i < FV_COUNT(first->d); i++)
        equal &= fabsf(first->d[i] - second->d[i]) < distortion;
    return equal;
}

static bool is_pinhole(const fv_lens *lens) {
    bool bent = lens->fisheye;
    for (size_t i = 0; i < FV_COUNT(lens->d); i++) bent |= lens->d[i] != 0;
    return !bent;
}

/* Both are in the plane at a depth of 1. */
static fv_spot distort(const fv_lens *lens, fv_spot at) {
    const float *d = lens->d;
    float r2 = at.x * at.x + at.y * at.y;
    if (lens->fisheye) {
        float radius = sqrtf(r2), angle = atanf(radius), a2 = angle * angle;
        float bent = angle * (1 + a2 * (d[0] + a2 * (d[1] + a2 * (d[2] + a2 * d[3]))));
        float gain = radius > 0 ? bent / radius : 1;
        return (fv_spot){at.x * gain, at.y * gain};
    }
    float gain =
        (1 + r2 * (d[0] + r2 * (d[1] + r2 * d[4]))) / (1 + r2 * (d[5] + r2 * (d[6] + r2 * d[7])));
    return (fv_spot){at.x * gain + 2 * d[2] * at.x * at.y + d[3] * (r2 + 2 * at.x * at.x),
                     at.y * gain + 2 * d[3] * at.x * at.y + d[2] * (r2 + 2 * at.y * at.y)};
}

/* Newton's method. The usual fixed-point iteration stalls in a wide lens's corners. */
static fv_spot undistort(const fv_lens *lens, fv_spot seen) {
    const float nudge = 1e-3f, close_enough = 1e-6f;
    fv_spot at = seen;
    for (int i = 0; i < NEWTON_STEPS; i++) {
        fv_spot here = distort(lens, at), miss = {seen.x - here.x, seen.y - here.y};
        if (fabsf(miss.x) + fabsf(miss.y) < close_enough) break;
        fv_spot right = distort(lens, (fv_spot){at.x + nudge, at.y});
        fv_spot below = distort(lens, (fv_spot){at.x, at.y + nudge});
        fv_affine slope = {.across = {(right.x - here.x) / nudge, (right.y - here.y) / nudge},
                           .down = {(below.x - here.x) / nudge, (below.y - here.y) / nudge}};
        if (!(fv_affine_determinant(slope) > nudge)) break; /* The model folds back here. */
        fv_spot step = fv_affine_apply(fv_affine_invert(slope), miss);
        at = (fv_spot){at.x + step.x, at.y + step.y};
    }
    return at;
}

static fv_spot to_plane(const fv_lens *lens, float x, float y) {
    return (fv_spot){(x - lens->centre_x) / lens->focal_x, (y - lens->centre_y) / lens->focal_y};
}

static fv_spot to_picture(const fv_lens *lens, fv_spot ideal) {
    fv_spot at = distort(lens, ideal);
    return (fv_spot){lens->centre_x + at.x * lens->focal_x, lens->centre_y + at.y * lens->focal_y};
}

fv_point3 fv_lens_ray(const fv_lens *lens, float x, float y) {
    fv_spot at = undistort(lens, to_plane(lens, x, y));
    return (fv_point3){at.x, at.y, 1};
}

bool fv_lens_project(const fv_lens *lens, fv_point3 point, float *x, float *y) {
    if (!(point.z > 0)) return false;
    fv_spot at = to_picture(lens, (fv_spot){point.x / point.z, point.y / point.z});
    *x = at.x;
    *y = at.y;
    return at.x >= 0 && at.y >= 0 && at.x < (float)lens->width && at.y < (float)lens->height;
}

fv_lens fv_lens_pinhole(const fv_lens *lens) {
    float focal = FV_MAX(lens->focal_x, lens->focal_y);
    return (fv_lens){lens->width,    lens->height,   focal,   focal,
                     lens->centre_x, lens->centre_y, .d = {0}};
}

/* A thing touches its box near the middles of the sides, and seldom at the corners. */
fv_box fv_lens_distort_box(const fv_lens *lens, fv_box straight) {
    fv_lens ideal = fv_lens_pinhole(lens);
    float x = straight.x + straight.w / 2, y = straight.y + straight.h / 2;
    float left = x, right = x, top = y, bottom = y, unused;
    fv_lens_project(lens, fv_lens_ray(&ideal, straight.x, y), &left, &unused);
    fv_lens_project(lens, fv_lens_ray(&ideal, straight.x + straight.w, y), &right, &unused);
    fv_lens_project(lens, fv_lens_ray(&ideal, x, straight.y), &unused, &top);
    fv_lens_project(lens, fv_lens_ray(&ideal, x, straight.y + straight.h), &unused, &bottom);
    return (fv_box){left, top, right - left, bottom - top};
}

fv_status fv_lens_undistort(const fv_lens *lens, const fv_image *picture, fv_image *straight,
                            fv_error *err) {
    if (is_pinhole(lens) && lens->focal_x == lens->focal_y)
        return fv_image_copy(picture, straight, err);
    FV_TRY(fv_image_alloc(picture->width, picture->height, picture->channels, straight, err));
    const fv_warp_kernels *kernels = FV_KERNELS(fv_warp_kernels);
    fv_lens ideal = fv_lens_pinhole(lens);
    for (int y = 0; y < straight->height; y++) {
        float row = (float)y + PIXEL_CENTRE;
        fv_spot start = to_picture(lens, to_plane(&ideal, PIXEL_CENTRE, row));
        for (int x = 0; x < straight->width; x += SPAN) {
            fv_spot end = to_picture(lens, to_plane(&ideal, (float)(x + SPAN) + PIXEL_CENTRE, row));
            kernels->row(picture, start,
                         (fv_spot){(end.x - start.x) / SPAN, (end.y - start.y) / SPAN},
                         fv_image_row(straight, y) + x * straight->channels,
                         FV_MIN(SPAN, straight->width - x));
            start = end;
        }
    }
    return FV_OK;
}
