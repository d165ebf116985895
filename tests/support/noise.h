/* Random images. */
#pragma once

#include "base/random.h"
#include "image/image.h"

/** Each byte is `low` plus one of `levels` values, all equally likely. Free it with fv_image_free.
 */
fv_image test_noise(int width, int height, int channels, int low, int levels, uint64_t seed);
