/* A camera's geometry, from its CameraInfo. Positions are in pixels from the picture's top left
 * corner, as boxes are; rays and points are in the optical frame: x right, y down, z ahead. */
#pragma once

#include "image/image.h"
#include "rosmsg/transform.h"

typedef struct {
    int width, height;
    float focal_x, focal_y, centre_x, centre_y;
    bool fisheye;
    float d[8]; /**< k1 k2 p1 p2 k3 k4 k5 k6; of a fisheye, k1 to k4. All 0 for a pinhole. */
} fv_lens;

/** The lens of a picture of this size, which may be binned, cropped or scaled from the calibrated
 *  one. A picture that is already `rectified` takes the projection matrix, and has no distortion.
 *  FV_ERR_FORMAT if the camera is not calibrated. */
fv_status fv_lens_from_msg(const fv_msg_camera_info *info, int width, int height, bool rectified,
                           fv_lens *lens, fv_error *err);

/** To within what a calibration can tell. */
bool fv_lens_equal(const fv_lens *first, const fv_lens *second);

/** What a position in the picture shows at a depth of 1, with the distortion taken out. */
fv_point3 fv_lens_ray(const fv_lens *lens, float x, float y);

/** Where a point shows. False if it is behind the camera or outside the picture. */
bool fv_lens_project(const fv_lens *lens, fv_point3 point, float *x, float *y);

/** The nearest lens with square pixels and no distortion, as an fv_shot needs. */
fv_lens fv_lens_pinhole(const fv_lens *lens);

/** The picture as fv_lens_pinhole would have taken it. */
fv_status fv_lens_undistort(const fv_lens *lens, const fv_image *picture, fv_image *straight,
                            fv_error *err);

/** Where a box in that picture lies in the one that the lens took. */
fv_box fv_lens_distort_box(const fv_lens *lens, fv_box straight);
