#include "support/noise.h"

#include "support/check.h"

fv_image test_noise(int width, int height, int channels, int low, int levels, uint64_t seed) {
    fv_image image;
    assert_ok(fv_image_alloc(width, height, channels, &image, &test_error));
    fv_random random = fv_random_seeded(seed, 0);
    for (size_t i = 0; i < image.stride * (size_t)height; i++)
        image.pixels[i] = (uint8_t)((size_t)low + fv_random_below(&random, (size_t)levels));
    return image;
}
