/* Along a row of the picture, the inverse depth of any plane is a straight line. So what a
 * morphological opening shaves off is nearer than whatever lies on both sides of it. */
#include "search/bumps.h"

#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"
#include "image/mask.h"

enum { WORKING_WIDTH = 320, FEWEST_PIXELS = 12 };

/* Half the angle of the widest bump; and the least step in inverse depth, 4 cm at 2 m. */
static const float HALF_ANGLE = 0.1f, LEAST_RISE = 0.01f;
static const float LARGEST = 0.5f, LEAST_FILL = 0.35f;

/* The mean of three rows, which halves the noise. A gap takes the farther of its two ends. */
static void read_row(const fv_shot *shot, int step, int y, int width, float *row) {
    for (int x = 0; x < width; x++) {
        float total = 0, count = 0;
        for (int v = FV_MAX(y - 1, 0); v <= FV_MIN(y + 1, shot->height - 1); v++) {
            float depth = shot->depth[v * shot->width + x * step];
            total += depth > 0 ? depth : 0;
            count += depth > 0;
        }
        row[x] = count > 0 ? count / total : 0;
    }
    for (int x = 0, end; x < width; x = end + 1) {
        for (end = x; end < width && row[end] == 0;) end++;
        float fill = FV_MIN(x > 0 ? row[x - 1] : 0, end < width ? row[end] : 0);
        for (int gap = x; gap < end; gap++) row[gap] = fill;
    }
}

/* Each value becomes minus the least within `reach`, by doubling. Twice over, that is an opening.
 */
static void erode_and_negate(float *values, float *spare, int width, int reach) {
    for (int done = 0; done < reach;) {
        int shift = FV_MIN(done + 1, reach - done);
        for (int x = 0; x < width; x++) {
            float left = values[FV_MAX(x - shift, 0)], right = values[FV_MIN(x + shift, width - 1)];
            spare[x] = FV_MIN(left, right);
        }
        for (int x = 0; x < width; x++) values[x] = FV_MIN(values[x], spare[x]);
        done += shift;
    }
    for (int x = 0; x < width; x++) values[x] = -values[x];
}

static fv_status mark_bumps(const fv_shot *shot, int step, fv_image *mask, fv_error *err) {
    int width = shot->width / step, reach = (int)(HALF_ANGLE * shot->focal) / step;
    FV_TRY(fv_image_alloc(width, shot->height / step, 1, mask, err));
    FV_OWNED float *row = fv_alloc(3 * (size_t)width, sizeof *row);
    if (!row) return fv_out_of_memory(err);
    float *opened = row + width, *spare = opened + width;
    for (int y = 0; y < mask->height; y++) {
        read_row(shot, step, y * step, width, row);
        for (int x = 0; x < width; x++) opened[x] = row[x];
        erode_and_negate(opened, spare, width, reach);
        erode_and_negate(opened, spare, width, reach);
        for (int x = 0; x < width; x++)
            fv_image_row(mask, y)[x] = row[x] - opened[x] > LEAST_RISE ? 255 : 0;
    }
    return FV_OK;
}

/* Near its foot a thing is no nearer than what it stands on, so the shape is drawn down a little.
 */
static fv_status draw_shape(const fv_components *parts, size_t index, int width, int foot,
                            fv_image *shape, fv_error *err) {
    fv_box box = parts->items[index].box;
    FV_TRY(fv_image_create((int)box.w, (int)box.h + foot, 1, shape, err));
    for (int y = 0; y < (int)box.h; y++)
        for (int x = 0; x < shape->width; x++) {
            if (parts->labels[(y + (int)box.y) * width + x + (int)box.x] != (int32_t)index)
                continue;
            for (int down = 0; down <= foot; down++) fv_image_row(shape, y + down)[x] = 255;
        }
    return FV_OK;
}

fv_status fv_bumps_find(const fv_shot *depth, fv_bumps *bumps, fv_error *err) {
    int step = FV_MAX(depth->width / WORKING_WIDTH, 1);
    int foot =
        fv_round(LEAST_RISE * depth->focal * FV_CLAMP(depth->mount.origin.z, 0, 2) / 2) / step;
    FV_SCOPED(fv_image_free) fv_image mask = {0};
    FV_SCOPED(fv_components_free) fv_components parts = {0};
    FV_TRY(mark_bumps(depth, step, &mask, err));
    FV_TRY(fv_mask_components(&mask, &parts, err));
    *bumps = (fv_bumps){.items = fv_alloc_zero(parts.count, sizeof *bumps->items)};
    if (!bumps->items) return fv_out_of_memory(err);
    for (size_t i = 0; i < parts.count; i++) {
        const fv_component *part = &parts.items[i];
        fv_box box = fv_box_scale(part->box, (float)step, (float)step);
        float away =
            depth->depth[(int)(box.y + box.h / 2) * depth->width + (int)(box.x + box.w / 2)];
        if (part->area < FEWEST_PIXELS || (float)part->area < LEAST_FILL * fv_box_area(part->box) ||
            FV_MAX(box.w, box.h) * away > LARGEST * depth->focal)
            continue;
        fv_bump *bump = &bumps->items[bumps->count++];
        bump->box = (fv_box){box.x, box.y, box.w, box.h + (float)(foot * step)};
        FV_TRY(draw_shape(&parts, i, mask.width, foot, &bump->mask, err));
    }
    return FV_OK;
}

void fv_bumps_free(fv_bumps *bumps) {
    for (size_t i = 0; i < bumps->count; i++) fv_image_free(&bumps->items[i].mask);
    fv_free(bumps->items);
}
