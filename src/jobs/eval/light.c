#include "jobs/eval/light.h"

#include "base/error.h"
#include "base/maths.h"

static const float GAMMA = 2.2f;

const fv_light *fv_light_at(size_t turn) {
    /* What is left of each after a camera's white balance and exposure have done part of the work.
     */
    static const fv_light lights[] = {{"cloudy", {0.45f, 0.5f, 0.6f}, 0},
                                      {"mixed", {1.15f, 1, 0.8f}, 0.3f},
                                      {"halogen", {0.9f, 0.7f, 0.42f}, -0.4f},
                                      {"sunny", {1.65f, 1.6f, 1.5f}, 0.5f}};
    return &lights[turn % FV_COUNT(lights)];
}

fv_status fv_relight(const fv_image *picture, const fv_light *light, fv_image *lit, fv_error *err) {
    int channels = picture->channels;
    FV_TRY(fv_image_alloc(picture->width, picture->height, channels, lit, err));
    for (int i = 0; i < picture->width * channels; i++) {
        int x = i / channels;
        float side = 1 - 2 * ((float)x + 0.5f) / (float)picture->width;
        float gain = light->gains[channels == 1 ? 1 : i % channels] * (1 + light->slant * side);
        gain = powf(gain, 1 / GAMMA);
        for (int y = 0; y < picture->height; y++) {
            float value = gain * (float)fv_image_row(picture, y)[i] + 0.5f;
            fv_image_row(lit, y)[i] = (uint8_t)FV_MIN(value, UINT8_MAX);
        }
    }
    return FV_OK;
}
