#include "rosmsg/depth.h"

#include "base/box.h"
#include "robot/space.h"

#include <stdlib.h>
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

typedef struct {
    float depth;
    fv_box cell; /* Of the sampling grid. */
} reading;

/* An even sample of the readings under the mask. */
static size_t gather(const fv_plane *depth, fv_box box, const fv_image *mask, reading *readings) {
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
            readings[count] =
                (reading){fv_plane_row(depth, (int)y)[(int)x], {(float)column, (float)row, 1, 1}};
            count += readings[count].depth > 0;
        }
    return count;
}

static int nearest_first(const void *first, const void *second) {
    return FV_ORDER(((const reading *)first)->depth, ((const reading *)second)->depth);
}

/* An outline tends to take in what shows through a stool or a basket. Going away from the camera,
 * the object has been reached once the readings span its outline, which something in front of it
 * seldom does. What lies behind that by more than `thickness`, at a depth of 1, is background. */
static size_t count_own(const reading *sorted, size_t count, float thickness) {
    const float spanning = 0.75f;
    enum { FEWEST_ONE_IN = 10 };
    fv_box whole = sorted[0].cell, seen = whole;
    for (size_t i = 1; i < count; i++) whole = fv_box_union(whole, sorted[i].cell);
    size_t own = 1;
    while (own < count / FEWEST_ONE_IN || seen.w < spanning * whole.w ||
           seen.h < spanning * whole.h)
        seen = fv_box_union(seen, sorted[own++].cell);
    float farthest = sorted[own - 1].depth * (1 + thickness);
    while (own < count && sorted[own].depth <= farthest) own++;
    return own;
}

fv_status fv_depth_locate(const fv_plane *depth, const fv_lens *lens, fv_box box,
                          const fv_image *mask, fv_place *place, fv_error *err) {
    reading readings[MOST_SAMPLES_ACROSS * MOST_SAMPLES_ACROSS];
    size_t count = gather(depth, box, mask, readings);
    if (count < FEWEST_READINGS)
        return fv_fail(err, FV_ERR_NOT_FOUND, "the depth camera has no reading of the object");
    float x = box.x + box.w / 2, y = box.y + box.h / 2;
    float width = fv_lens_ray(lens, box.x + box.w, y).x - fv_lens_ray(lens, box.x, y).x;
    float height = fv_lens_ray(lens, x, box.y + box.h).y - fv_lens_ray(lens, x, box.y).y;
    /* Its far side is hidden, so it is taken to be as deep as it is narrow. */
    float narrow = FV_MIN(width, height);
    qsort(readings, count, sizeof *readings, nearest_first);
    float range = readings[count_own(readings, count, narrow / 2) / 2].depth;
    *place = (fv_place){fv_scale3(fv_lens_ray(lens, x, y), range),
                        fv_scale3((fv_point3){width, height, narrow}, range)};
    return FV_OK;
}
