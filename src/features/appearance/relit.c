#include "features/appearance/relit.h"

#include "base/error.h"
#include "base/maths.h"

#include <string.h>

/* Gains on red, green and blue: dimmer and brighter, each also warmer and cooler. The casts are
 * what a camera's white balance leaves between daylight and a lamp. */
static const float lamps[FV_LAMPS][3] = {{0.7f, 0.7f, 0.7f},   {1.35f, 1.35f, 1.35f},
                                         {0.92f, 0.8f, 0.68f}, {0.7f, 0.8f, 0.92f},
                                         {1.3f, 1.15f, 1},     {1, 1.15f, 1.3f}};

fv_status fv_relit_describe(const fv_pyramid *picture, fv_affine pose,
                            const fv_silhouette *silhouette, fv_relit *relit, fv_error *err) {
    for (int lamp = 0; lamp < FV_LAMPS; lamp++) {
        FV_SCOPED(fv_patch_free) fv_patch *patch = NULL;
        FV_TRY(fv_patch_create_lit(picture, pose, silhouette, lamps[lamp], &patch, err));
        fv_appearance lit;
        fv_appearance_describe_colours(patch, &lit);
        memcpy(relit->colour[lamp], lit.colour, sizeof lit.colour);
        memcpy(relit->vivid[lamp], lit.vivid, sizeof lit.vivid);
    }
    return FV_OK;
}

float fv_relit_cosine(const fv_relit *relit, const fv_appearance *seen, fv_cue cue) {
    size_t length;
    const int16_t *values = fv_appearance_cue(seen, cue, &length);
    const fv_appearance_kernels *kernels = FV_KERNELS(fv_appearance_kernels);
    float best = 0;
    for (int lamp = 0; lamp < FV_LAMPS; lamp++) {
        float cosine = kernels->cosine(
            cue == FV_CUE_COLOUR ? relit->colour[lamp] : relit->vivid[lamp], values, length);
        best = FV_MAX(best, cosine);
    }
    return best;
}
