#include "pursuit/pose.h"

#include "base/error.h"
#include "base/maths.h"
#include "image/resize.h"

/* In units of the object's size: how much wider than the object a straight patch is, and the radii
 * at which a log-polar patch, and the object in it, end. */
static const float MARGIN = 2, OUTER_RADIUS = 1.3f, OBJECT_RADIUS = 0.7f;
/* The logarithm of the ratio between a log-polar patch's outer and inner radius. */
static const float RADIUS_SPAN = 2.5f;
/* The most pixels from one sample to the next, and the fewest cells across a thin object. */
static const float MAX_STEP = 2, MIN_CELLS = 4;
/* 1 would give the box round a rectangle, and 2 that round an ellipse. */
static const float ROUNDNESS = 1.5f;

static float span(float along, float across) {
    return powf(powf(fabsf(along), ROUNDNESS) + powf(fabsf(across), ROUNDNESS), 1 / ROUNDNESS);
}

fv_box fv_object_box(fv_object_pose pose) {
    float cosine = cosf(pose.angle), sine = sinf(pose.angle);
    float width = span(pose.width * cosine, pose.height * sine);
    float height = span(pose.width * sine, pose.height * cosine);
    return (fv_box){pose.x - width / 2, pose.y - height / 2, width, height};
}

void fv_patch_layout_init(fv_patch_layout *layout, float width, float height) {
    float margin = MARGIN * sqrtf(width * height);
    float across = fmaxf(FV_GRID * width / (width + margin), MIN_CELLS);
    float down = fmaxf(FV_GRID * height / (height + margin), MIN_CELLS);
    layout->cells = (fv_box){(FV_GRID - across) / 2, (FV_GRID - down) / 2, across, down};
    layout->polar_extent = FV_GRID * (1 + logf(OBJECT_RADIUS / OUTER_RADIUS) / RADIUS_SPAN);
    for (int i = 0; i < FV_PATCH_SIDE; i++) {
        float along = ((float)i + 0.5f) / FV_PATCH_SIDE;
        layout->offsets[i] = (along - 0.5f) * FV_GRID;
        layout->radii[i] = OUTER_RADIUS * expf((along - 1) * RADIUS_SPAN);
    }
}

fv_object_pose fv_shift_straight(const fv_patch_layout *layout, fv_object_pose pose, float x,
                                 float y) {
    x *= pose.width / layout->cells.w;
    y *= pose.height / layout->cells.h;
    pose.x += x * cosf(pose.angle) - y * sinf(pose.angle);
    pose.y += x * sinf(pose.angle) + y * cosf(pose.angle);
    return pose;
}

fv_object_pose fv_shift_polar(fv_object_pose pose, float x, float y) {
    float growth = expf(x * RADIUS_SPAN / FV_GRID);
    pose.width *= growth;
    pose.height *= growth;
    pose.angle = fv_wrap_angle(pose.angle + y * 2 * FV_PI / FV_GRID);
    return pose;
}

fv_status fv_patch_source_make(const fv_image *frame, fv_object_pose pose, fv_patch_source *source,
                               fv_error *err) {
    *source = (fv_patch_source){.picture = *frame, .x_factor = 1, .y_factor = 1};
    float step = fv_object_size(pose) * (1 + MARGIN) / FV_PATCH_SIDE;
    if (step <= MAX_STEP) return FV_OK;
    int shrink = 2;
    while (step > MAX_STEP * (float)shrink) shrink *= 2;
    FV_TRY(fv_resize(frame, FV_MAX(frame->width / shrink, 2), FV_MAX(frame->height / shrink, 2),
                     &source->shrunk, err));
    source->picture = source->shrunk;
    source->x_factor = (float)source->picture.width / (float)frame->width;
    source->y_factor = (float)source->picture.height / (float)frame->height;
    return FV_OK;
}

void fv_patch_source_free(fv_patch_source *source) {
    fv_image_free(&source->shrunk);
}

static void sample_row(const fv_patch_source *source, fv_ray ray, fv_patch *patch, int row) {
    fv_ray scaled = {ray.x * source->x_factor - 0.5f, ray.y * source->y_factor - 0.5f,
                     ray.dx * source->x_factor, ray.dy * source->y_factor, ray.distances};
    FV_KERNELS(fv_patch_kernels)->sample(&source->picture, scaled, patch, row);
}

void fv_sample_straight(const fv_patch_source *source, const fv_patch_layout *layout,
                        fv_object_pose pose, fv_patch *patch) {
    fv_object_pose origin = {0, 0, pose.width, pose.height, pose.angle};
    fv_object_pose across = fv_shift_straight(layout, origin, 1, 0);
    fv_object_pose down = fv_shift_straight(layout, origin, 0, 1);
    for (int row = 0; row < FV_PATCH_SIDE; row++) {
        float offset = layout->offsets[row];
        fv_ray ray = {pose.x + down.x * offset, pose.y + down.y * offset, across.x, across.y,
                      layout->offsets};
        sample_row(source, ray, patch, row);
    }
}

void fv_sample_polar(const fv_patch_source *source, const fv_patch_layout *layout,
                     fv_object_pose pose, fv_patch *patch) {
    float size = fv_object_size(pose);
    for (int row = 0; row < FV_PATCH_SIDE; row++) {
        float angle = pose.angle + 2 * FV_PI * (float)row / FV_PATCH_SIDE;
        fv_ray ray = {pose.x, pose.y, size * cosf(angle), size * sinf(angle), layout->radii};
        sample_row(source, ray, patch, row);
    }
}
