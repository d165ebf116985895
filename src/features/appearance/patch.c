#include "features/appearance/patch.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "features/appearance/appearance_kernels.h"
#include "image/resize.h"

#include <float.h>
#include <string.h>

/* The whole patch, in the units of the object's box. */
static const fv_box WITH_MARGIN = {
    -(float)FV_PATCH_MARGIN / FV_PATCH_BOX, -(float)FV_PATCH_MARGIN / FV_PATCH_BOX,
    (float)FV_PATCH_SIDE / FV_PATCH_BOX, (float)FV_PATCH_SIDE / FV_PATCH_BOX};

fv_status fv_silhouette_from_mask(const fv_image *mask, fv_box box, fv_silhouette *silhouette,
                                  fv_error *err) {
    fv_image part = fv_image_window(mask, box);
    FV_SCOPED(fv_image_free) fv_image small = {0};
    FV_TRY(fv_resize(&part, FV_PATCH_BOX, FV_PATCH_BOX, &small, err));
    /* A wire or a diagonal pen fills no pixel, and must still have a body. */
    int fullest = 1;
    for (int p = 0; p < FV_PATCH_BOX * FV_PATCH_BOX; p++)
        fullest = FV_MAX(fullest, small.pixels[p]);
    memset(silhouette, 0, sizeof *silhouette);
    for (int y = 0; y < FV_PATCH_BOX; y++) {
        uint8_t *row = silhouette->cover + (y + FV_PATCH_MARGIN) * FV_PATCH_SIDE + FV_PATCH_MARGIN;
        for (int x = 0; x < FV_PATCH_BOX; x++)
            row[x] = (uint8_t)(fv_image_row(&small, y)[x] * 255 / fullest);
    }
    return FV_OK;
}

fv_box fv_silhouette_box(const fv_silhouette *silhouette, fv_affine pose) {
    const int covered = 24;
    fv_spot low = {FLT_MAX, FLT_MAX}, high = {-FLT_MAX, -FLT_MAX};
    for (int y = 0; y < FV_PATCH_BOX; y++) {
        const uint8_t *row =
            silhouette->cover + (y + FV_PATCH_MARGIN) * FV_PATCH_SIDE + FV_PATCH_MARGIN;
        int left = 0, right = FV_PATCH_BOX;
        while (left < right && row[left] < covered) left++;
        while (left < right && row[right - 1] < covered) right--;
        for (int corner = 0; left < right && corner < 4; corner++) {
            fv_spot at = {(float)(corner & 1 ? right : left) / FV_PATCH_BOX,
                          (float)(y + (corner >> 1)) / FV_PATCH_BOX};
            at = fv_affine_apply(pose, at);
            low = (fv_spot){FV_MIN(low.x, at.x), FV_MIN(low.y, at.y)};
            high = (fv_spot){FV_MAX(high.x, at.x), FV_MAX(high.y, at.y)};
        }
    }
    if (low.x > high.x) return (fv_box){pose.origin.x, pose.origin.y, 1, 1};
    return (fv_box){low.x, low.y, high.x - low.x, high.y - low.y};
}

void fv_silhouette_paint(const fv_silhouette *silhouette, fv_affine pose, const fv_image *mask) {
    fv_image cover = {(uint8_t *)silhouette->cover, FV_PATCH_SIDE, FV_PATCH_SIDE, 1, FV_PATCH_SIDE};
    fv_box box = {FV_PATCH_MARGIN, FV_PATCH_MARGIN, FV_PATCH_BOX, FV_PATCH_BOX};
    fv_box whole = {0, 0, (float)mask->width, (float)mask->height};
    fv_affine to_cover = fv_affine_compose(fv_affine_onto(box), fv_affine_invert(pose));
    fv_warp(&cover, fv_affine_compose(to_cover, fv_affine_onto(whole)), mask);
}

void fv_patch_cover(fv_patch *patch, const fv_silhouette *silhouette) {
    int cover = 1;
    for (int p = 0; p < FV_PATCH_AREA; p++) {
        patch->weight[p] = (float)silhouette->cover[p] / 255;
        cover += silhouette->cover[p];
    }
    patch->mean_lightness =
        FV_KERNELS(fv_appearance_kernels)->dot(patch->lab.l.values, patch->weight, FV_PATCH_AREA) *
        255 / (float)cover;
}

fv_status fv_patch_create(const fv_pyramid *picture, fv_affine pose,
                          const fv_silhouette *silhouette, fv_patch **patch, fv_error *err) {
    return fv_patch_create_lit(picture, pose, silhouette, NULL, patch, err);
}

fv_status fv_patch_create_lit(const fv_pyramid *picture, fv_affine pose,
                              const fv_silhouette *silhouette, const float *gains, fv_patch **made,
                              fv_error *err) {
    FV_OWNED fv_patch *patch = fv_alloc(1, sizeof *patch);
    if (!patch) return fv_out_of_memory(err);
    fv_image rgb = {patch->rgb, FV_PATCH_SIDE, FV_PATCH_SIDE, 3, FV_PATCH_SIDE * 3};
    fv_pyramid_warp(picture, fv_affine_compose(pose, fv_affine_onto(WITH_MARGIN)), &rgb);
    for (int p = 0; gains && p < FV_PATCH_AREA; p++)
        for (int c = 0; c < 3; c++)
            patch->rgb[3 * p + c] =
                (uint8_t)FV_MIN((int)((float)patch->rgb[3 * p + c] * gains[c] + 0.5f), 255);
    FV_TRY(fv_to_lab(&rgb, &patch->lab, err));

    const fv_appearance_kernels *kernels = FV_KERNELS(fv_appearance_kernels);
    const float *lab[] = {patch->lab.l.values, patch->lab.a.values, patch->lab.b.values};
    const float *below_top[] = {lab[0] + FV_PATCH_SIDE, lab[1] + FV_PATCH_SIDE,
                                lab[2] + FV_PATCH_SIDE};
    kernels->chroma(lab, FV_PATCH_AREA, patch->u, patch->v);
    kernels->gradient(below_top, FV_PATCH_SIDE, FV_PATCH_AREA - 2 * FV_PATCH_SIDE,
                      patch->magnitude + FV_PATCH_SIDE, patch->direction + FV_PATCH_SIDE);
    fv_patch_cover(patch, silhouette);
    *made = patch;
    patch = NULL;
    return FV_OK;
}

void fv_patch_free(fv_patch **patch) {
    if (*patch) fv_lab_free(&(*patch)->lab);
    fv_free(*patch);
    *patch = NULL;
}

/* The two cells that share a patch's row or column, and the second one's part. */
static int cell_of(int position, int side, float *second) {
    float at = ((float)(position - FV_PATCH_MARGIN) + 0.5f) * (float)side / FV_PATCH_BOX - 0.5f;
    at = FV_CLAMP(at, 0, (float)side - 1.001f);
    *second = at - (float)(int)at;
    return (int)at;
}

void fv_patch_count_edges(const fv_patch *patch, int side, float *counts) {
    /* Rows are spread over cells first, and whole columns after, which is far less work. */
    enum { MOST_CELLS = 6 };
    float columns[MOST_CELLS][FV_PATCH_SIDE][FV_DIRECTIONS] = {0}, part;
    const float *weight = patch->weight;
    FV_EACH_PATCH_PIXEL(x, y, p) {
        float near =
            weight[p - 1] + weight[p + 1] + weight[p - FV_PATCH_SIDE] + weight[p + FV_PATCH_SIDE];
        if (near == 0) continue;
        int row = cell_of(y, side, &part), bin = (int)patch->direction[p] % FV_DIRECTIONS;
        int next = (bin + 1) % FV_DIRECTIONS;
        float strength = FV_MIN(near, 1) * sqrtf(patch->magnitude[p]);
        float later = strength * (patch->direction[p] - (float)(int)patch->direction[p]);
        columns[row][x][bin] += (strength - later) * (1 - part);
        columns[row][x][next] += later * (1 - part);
        columns[row + 1][x][bin] += (strength - later) * part;
        columns[row + 1][x][next] += later * part;
    }
    for (int row = 0; row < side; row++)
        for (int x = 0; x < FV_PATCH_SIDE; x++) {
            float *cell = counts + (row * side + cell_of(x, side, &part)) * FV_DIRECTIONS;
            for (int d = 0; d < FV_DIRECTIONS; d++) {
                cell[d] += columns[row][x][d] * (1 - part);
                cell[d + FV_DIRECTIONS] += columns[row][x][d] * part;
            }
        }
}

float fv_patch_outline(const fv_patch *patch) {
    const float reach = 3, plain_step = 14;
    const float *weight = patch->weight, *l = patch->lab.l.values;
    const float *a = patch->lab.a.values, *b = patch->lab.b.values;
    float length = 1e-3f, shown = 0;
    FV_EACH_PATCH_PIXEL(x, y, p) {
        float dx = weight[p + 1] - weight[p - 1];
        float dy = weight[p + FV_PATCH_SIDE] - weight[p - FV_PATCH_SIDE];
        if (dx * dx + dy * dy < 0.25f) continue;
        float scale = reach / sqrtf(dx * dx + dy * dy);
        int across = (int)(dx * scale) + (int)(dy * scale) * FV_PATCH_SIDE;
        float step = sqrtf(fv_square(l[p + across] - l[p - across]) +
                           fv_square(a[p + across] - a[p - across]) +
                           fv_square(b[p + across] - b[p - across]));
        shown += step / (step + plain_step);
        length++;
    }
    return shown / length;
}
