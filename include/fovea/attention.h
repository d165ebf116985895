/* What stands out in a picture, with nothing learned.
 *
 *     fv_attention_options options = fv_attention_defaults();
 *     options.max_regions = 5;
 *     fv_regions regions;
 *     if (fv_attend(&picture, &options, &regions, &err) != FV_OK) return fail(err.message);
 *     for (size_t i = 0; i < regions.count; i++) look_at(regions.items[i].box);
 *     fv_regions_free(&regions);
 */
#pragma once

#include <fovea/image.h>
#include <fovea/runtime.h>

#define FV_MIN_ATTENTION_DETAIL 16
#define FV_MAX_ATTENTION_DETAIL 640

typedef struct {
    fv_method method;
    size_t max_regions; /**< Keeps the best so many; 0 keeps all. Default 50. */
    float min_score;    /**< From 0 to 1: drops regions that score less. Default 0.03. */
    /** The picture is shrunk until its longer side has this many pixels, and a region is at least
     *  about 5 of them across. Raise it to find smaller things; time grows with its square. The
     *  default, 0, means 160, or 64 for FV_METHOD_PAPER. */
    int detail;
} fv_attention_options;

typedef struct {
    fv_box box;
    float score; /**< From 0 to 1; higher stands out more. Scores of different pictures compare. */
} fv_region;

typedef struct {
    fv_region *items; /**< Best first. */
    size_t count;
} fv_regions;

FV_API fv_attention_options fv_attention_defaults(void);

/** Finds the salient regions of a grey or colour picture. They may nest, and a plain picture has
 *  none. `options` may be NULL for the defaults. Free the regions with fv_regions_free.
 *  FV_ERR_ARGUMENT if the picture is empty or an option is out of range. */
FV_API fv_status fv_attend(const fv_image *picture, const fv_attention_options *options,
                           fv_regions *regions, fv_error *err);

/** Zeroes the list too. Accepts a zeroed one. */
FV_API void fv_regions_free(fv_regions *regions);
