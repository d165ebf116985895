#include "features/dinov2/patches.h"

#include "base/maths.h"
#include "image/image.h"
#include "image/resize_kernels.h"

enum { TAPS = 4 };

/* Of ImageNet's red, green and blue, from 0 to 1. */
static const float MEAN[3] = {0.485f, 0.456f, 0.406f}, DEVIATION[3] = {0.229f, 0.224f, 0.225f};

void fv_patch_pixels(const fv_image *image, size_t patch, float *values) {
    float gain[FV_PATCH_ROW], shift[FV_PATCH_ROW];
    for (int i = 0; i < FV_PATCH_ROW; i += 3)
        for (int c = 0; c < 3; c++) {
            gain[i + c] = 1 / (UINT8_MAX * DEVIATION[c]);
            shift[i + c] = MEAN[c] / DEVIATION[c];
        }
    int across = image->width / FV_MODEL_PATCH;
    int top = (int)patch / across * FV_MODEL_PATCH, left = (int)patch % across * FV_PATCH_ROW;
    for (int y = 0; y < FV_MODEL_PATCH; y++, values += FV_PATCH_ROW) {
        const uint8_t *row = fv_image_row(image, top + y) + left;
        for (int i = 0; i < FV_PATCH_ROW; i++) values[i] = (float)row[i] * gain[i] - shift[i];
    }
}

/* Keys' cubic with a = -3/4, as in PyTorch's bicubic interpolation. */
static float cubic(float distance) {
    const float a = -0.75f, d = fabsf(distance);
    return d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : (((d - 5) * d + 8) * d - 4) * a;
}

typedef struct {
    int first;
    float weights[TAPS];
} taps;

/* Where patch `index` of `count` along one side falls in the trained grid. */
static taps find_taps(int index, int count) {
    float centre = ((float)index + 0.5f) * FV_POSITION_SIDE / (float)count - 0.5f;
    int first = (int)floorf(centre) - 1;
    taps found = {.first = FV_CLAMP(first, 0, FV_POSITION_SIDE - TAPS)};
    for (int place = first; place < first + TAPS; place++)
        found.weights[FV_CLAMP(place, 0, FV_POSITION_SIDE - 1) - found.first] +=
            cubic(centre - (float)place);
    return found;
}

void fv_patch_position(const fv_model *model, const fv_image *image, size_t patch, float *token) {
    int across = image->width / FV_MODEL_PATCH, down = image->height / FV_MODEL_PATCH;
    taps x = find_taps((int)patch % across, across), y = find_taps((int)patch / across, down);
    float along[TAPS][FV_MODEL_WIDTH];
    const fv_resize_kernels *kernels = fv_resize_kernels_for(model->kind.isa);
    for (int j = 0; j < TAPS; j++) {
        int place = (y.first + j) * FV_POSITION_SIDE + x.first;
        const float *tokens = model->positions + place * FV_MODEL_WIDTH;
        kernels->blend_floats(
            &(fv_weighted_rows){tokens, FV_MODEL_WIDTH, FV_MODEL_WIDTH, x.weights, TAPS}, along[j]);
    }
    kernels->blend_floats(
        &(fv_weighted_rows){along, FV_MODEL_WIDTH, FV_MODEL_WIDTH, y.weights, TAPS}, token);
}
