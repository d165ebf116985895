#include "rosmsg/depth.h"

#include "base/box.h"
#include "base/quantile.h"
#include "robot/space.h"

#include <string.h>

enum { MOST_SAMPLES_ACROSS = 64, FEWEST_READINGS = 5 };

/* How far from its axis a lens sees, squared. Past that its model may fold points back in. */
static float widest_sight(const fv_lens *lens) {
    float widest = 0;
    for (int corner = 0; corner < 4; corner++) {
        fv_point3 ray = fv_lens_ray(lens, corner & 1 ? (float)lens->width : 0,
                                    corner & 2 ? (float)lens->height : 0);
        widest = FV_MAX(widest, ray.x * ray.x + ray.y * ray.y);
    }
    return widest;
}

/* Covers the pixels whose centres lie within `reach` of (x, y). */
static void splat(fv_plane *plane, float x, float y, float reach, float depth) {
    int left = (int)FV_MAX(ceilf(x - reach - 0.5f), 0),
        top = (int)FV_MAX(ceilf(y - reach - 0.5f), 0);
    int right = FV_MIN((int)(x + reach + 0.5f), plane->width);
    int bottom = FV_MIN((int)(y + reach + 0.5f), plane->height);
    for (int row = top; row < bottom; row++)
        for (float *at = fv_plane_row(plane, row) + left, *end = at + (right - left); at < end;
             at++)
            if (*at == 0 || depth < *at) *at = depth;
}

fv_status fv_depth_register(const fv_plane *depth, const fv_lens *lens, fv_pose3 pose,
                            const fv_lens *other, fv_plane *registered, fv_error *err) {
    /* A little over half a pixel, so that a slanted surface shows no cracks. */
    const float half_pixel = 0.55f, most_reach = 16;
    FV_TRY(fv_plane_alloc(other->width, other->height, registered, err));
    memset(registered->values, 0, fv_plane_area(registered) * sizeof *registered->values);
    float widest = widest_sight(other);
    float reach =
        half_pixel * FV_MAX(other->focal_x / lens->focal_x, other->focal_y / lens->focal_y);
    reach = FV_CLAMP(reach, half_pixel, most_reach);
    for (int row = 0; row < depth->height; row++)
        for (int column = 0; column < depth->width; column++) {
            float range = fv_plane_row(depth, row)[column], x, y;
            if (range == 0) continue;
            fv_point3 ray = fv_lens_ray(lens, (float)column + 0.5f, (float)row + 0.5f);
            fv_point3 at = fv_pose3_to_world(&pose, fv_scale3(ray, range));
            if (at.x * at.x + at.y * at.y <= widest * at.z * at.z &&
                fv_lens_project(other, at, &x, &y))
                splat(registered, x, y, reach, at.z);
        }
    return FV_OK;
}

/* An even sample of the readings under the mask. */
static size_t gather(const fv_plane *depth, fv_box box, const fv_image *mask, float *readings) {
    int columns = (int)FV_CLAMP(box.w, 1, MOST_SAMPLES_ACROSS);
    int rows = (int)FV_CLAMP(box.h, 1, MOST_SAMPLES_ACROSS);
    fv_box whole = {0, 0, (float)depth->width, (float)depth->height};
    size_t count = 0;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            float u = ((float)column + 0.5f) / (float)columns,
                  v = ((float)row + 0.5f) / (float)rows;
            float x = box.x + u * box.w, y = box.y + v * box.h;
            if (!fv_box_holds(whole, x, y) ||
                !fv_image_row(mask, (int)(v * (float)mask->height))[(int)(u * (float)mask->width)])
                continue;
            readings[count] = fv_plane_row(depth, (int)y)[(int)x];
            count += readings[count] > 0;
        }
    return count;
}

fv_status fv_depth_locate(const fv_plane *depth, const fv_lens *lens, fv_box box,
                          const fv_image *mask, fv_place *place, fv_error *err) {
    float readings[MOST_SAMPLES_ACROSS * MOST_SAMPLES_ACROSS];
    size_t count = gather(depth, box, mask, readings);
    if (count < FEWEST_READINGS)
        return fv_fail(err, FV_ERR_NOT_FOUND, "the depth camera has no reading of the object");
    float range = fv_quantile(readings, count, 0.5f);
    float x = box.x + box.w / 2, y = box.y + box.h / 2;
    float width = fv_lens_ray(lens, box.x + box.w, y).x - fv_lens_ray(lens, box.x, y).x;
    float height = fv_lens_ray(lens, x, box.y + box.h).y - fv_lens_ray(lens, x, box.y).y;
    /* Its far side is hidden, so it is taken to be as deep as it is narrow. */
    *place = (fv_place){fv_scale3(fv_lens_ray(lens, x, y), range),
                        fv_scale3((fv_point3){width, height, FV_MIN(width, height)}, range)};
    return FV_OK;
}
