/* A descriptor of one's own: the colours of a thing's middle, and those of its rim.
 *
 *     cc -shared -fPIC descriptor.c -o rings.so $(pkg-config --cflags fovea) -lm
 *     fovea eval DATA --descriptor rings.so --features rings
 *
 * A program would pass the same fv_descriptor to fv_descriptor_register. */
#include <fovea/descriptor.h>

#include <math.h>

enum { LEVELS = 8, COLOURS = LEVELS * LEVELS, RINGS = 2, LENGTH = RINGS * COLOURS };

/* By its shares of red and green, which brightness does not change. It is split among the four
 * nearest bins, so that a slight change of colour is a slight change of the vector. */
static void count_colour(const uint8_t *rgb, float *bins) {
    const float noise = 8;
    float scale = (LEVELS - 1) / ((float)(rgb[0] + rgb[1] + rgb[2]) + 3 * noise);
    float red = ((float)rgb[0] + noise) * scale, green = ((float)rgb[1] + noise) * scale;
    for (int r = (int)red; r <= (int)red + 1; r++)
        for (int g = (int)green; g <= (int)green + 1; g++)
            bins[r * LEVELS + g] += (1 - fabsf(red - (float)r)) * (1 - fabsf(green - (float)g));
}

static int ring_of(int x, int y, const fv_image *picture) {
    const float middle = 0.33f;
    float across = ((float)x + 0.5f) / (float)picture->width - 0.5f;
    float down = ((float)y + 0.5f) / (float)picture->height - 0.5f;
    return across * across + down * down > middle * middle;
}

static fv_status describe(void *user, const fv_image *picture, const fv_image *mask, float *vector,
                          fv_error *err) {
    (void)user;
    (void)err;
    float area = 0;
    for (int y = 0; y < picture->height; y++) {
        const uint8_t *pixels = picture->pixels + (size_t)y * picture->stride;
        const uint8_t *inside = mask->pixels + (size_t)y * mask->stride;
        for (int x = 0; x < picture->width; x++) {
            if (!inside[x]) continue;
            count_colour(pixels + 3 * x, vector + ring_of(x, y, picture) * COLOURS);
            area++;
        }
    }
    for (int i = 0; i < LENGTH; i++) vector[i] = sqrtf(vector[i] / area);
    return FV_OK;
}

const fv_descriptor *fv_plugin_descriptor(void) {
    static const fv_descriptor rings = {
        .name = "rings", .version = 1, .length = LENGTH, .describe = describe};
    return &rings;
}
