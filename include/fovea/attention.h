/* What stands out in a picture, with nothing learned. */
#pragma once

#include <fovea/image.h>
#include <fovea/runtime.h>

typedef struct {
    fv_method method;
} fv_attention_options;

typedef struct {
    fv_box box;
    float score; /**< From 0 to 1; higher stands out more. */
} fv_region;

typedef struct {
    fv_region *items; /**< Best first. */
    size_t count;
} fv_regions;

FV_API fv_attention_options fv_attention_defaults(void);

/** Finds the salient regions of a grey or colour picture. Free them with fv_regions_free. */
FV_API fv_status fv_attend(const fv_image *picture, const fv_attention_options *options,
                           fv_regions *regions, fv_error *err);

FV_API void fv_regions_free(fv_regions *regions);
