#include "pursuit/signature.h"

#include "base/maths.h"

/* Keeps a fading bin from becoming a slow subnormal number. */
static const float TRACE = 1e-12f;

fv_signature fv_signature_of(fv_outline outline) {
    fv_signature signature = {0};
    fv_image window = fv_image_window(outline.picture, outline.box);
    fv_image mask = outline.mask ? fv_image_window(outline.mask, outline.box) : (fv_image){0};
    float total = 0;
    for (int y = 0; y < window.height; y++)
        for (int x = 0; x < window.width; x++) {
            if (mask.pixels && !fv_image_row(&mask, y)[x]) continue;
            int bin = 0;
            for (int c = 0; c < 3; c++)
                bin = bin * FV_SIGNATURE_LEVELS +
                      fv_image_row(&window, y)[3 * x + c] * FV_SIGNATURE_LEVELS / 256;
            signature.shares[bin]++;
            total++;
        }
    for (size_t i = 0; i < FV_COUNT(signature.shares) && total > 0; i++)
        signature.shares[i] /= total;
    return signature;
}

float fv_signature_likeness(const fv_signature *a, const fv_signature *b) {
    float likeness = 0;
    for (size_t i = 0; i < FV_COUNT(a->shares); i++) likeness += sqrtf(a->shares[i] * b->shares[i]);
    return likeness;
}

void fv_signature_mix(fv_signature *mean, const fv_signature *sample, float rate) {
    for (size_t i = 0; i < FV_COUNT(mean->shares); i++)
        mean->shares[i] += (sample->shares[i] + TRACE - mean->shares[i]) * rate;
}
