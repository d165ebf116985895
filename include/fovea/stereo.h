/* Depth from a rectified pair of pictures.
 *
 *     fv_stereo_options options = fv_stereo_defaults();
 *     float *depth = malloc(sizeof *depth * main.width * main.height);
 *     if (fv_stereo_depth(&main, &right, &options, depth, &err) == FV_OK) main.depth = depth;
 *
 * A match that is in doubt is left out, not guessed: a plain wall has no readings, and a plain
 * object has them along its outline. Each two rows share their matches, and an outline may grow by
 * three pixels. */
#pragma once

#include <fovea/robot.h>

/** Marks a pixel that has no trustworthy match. */
#define FV_NO_DISPARITY (-1.0f)
#define FV_MAX_DISPARITY 253

typedef struct {
    /** For fv_stereo_disparity: the largest that is tried, in pixels, from 2 to FV_MAX_DISPARITY.
     *  The time grows with it. Default 63. */
    int max_disparity;
    /** For fv_stereo_depth, in its place: the least depth that is tried. Default 0.5 m. */
    float nearest;
    /** Any other match must cost more than the best by this share, from 0 to 1. Default 0.35. */
    float uniqueness;
    /** For fv_stereo_depth, in its place: a false reading misleads a robot more than a missing one.
     *  Default 0.7. */
    float depth_uniqueness;
} fv_stereo_options;

FV_API fv_stereo_options fv_stereo_defaults(void);

/** Fills `disparity`, which has room for a value for each pixel of `left`, row by row: how far to
 *  the left `right` shows the same point, to a fraction of a pixel, or FV_NO_DISPARITY. The
 *  pictures are grey or colour. FV_ERR_ARGUMENT if their sizes differ. */
FV_API fv_status fv_stereo_disparity(const fv_image *left, const fv_image *right,
                                     const fv_stereo_options *options, float *disparity,
                                     fv_error *err);

/** Fills `depth`, which has room for a value for each pixel of `left`, as fv_shot.depth is filled:
 *  metres along the optical axis, and 0 where there is no reading. The shots are those of
 *  FV_CAMERA_MAIN and FV_CAMERA_RIGHT at one time and size, and their mounts give the baseline.
 *  Nothing is read that is nearer than FV_MAX_DISPARITY allows: to see nearer, shrink the shots. */
FV_API fv_status fv_stereo_depth(const fv_shot *left, const fv_shot *right,
                                 const fv_stereo_options *options, float *depth, fv_error *err);
