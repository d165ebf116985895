/* An object's colours as they would be under other lamps. */
#pragma once

#include "features/appearance/appearance.h"

#define FV_LAMPS 6

typedef struct {
    int16_t colour[FV_LAMPS][FV_COLOUR_CUE], vivid[FV_LAMPS][FV_CHROMA_CUE];
} fv_relit;

fv_status fv_relit_describe(const fv_pyramid *picture, fv_affine pose,
                            const fv_silhouette *silhouette, fv_relit *relit, fv_error *err);

/** The best cosine under any lamp. `cue` is FV_CUE_COLOUR or FV_CUE_VIVID. */
float fv_relit_cosine(const fv_relit *relit, const fv_appearance *seen, fv_cue cue);
