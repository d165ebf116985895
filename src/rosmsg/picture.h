/* Image and CompressedImage messages as pictures and as depth. A message whose fields do not agree
 * is FV_ERR_FORMAT; an encoding that is not read is FV_ERR_UNSUPPORTED, and the error names it. */
#pragma once

#include "image/image.h"
#include "rosmsg/messages.h"

/** `message` is of the kind image or compressed_image. Both start with their header. Grey
 *  encodings give one channel, and the rest three. */
fv_status fv_picture_from_msg(fv_msg_kind kind, const void *message, fv_image *picture,
                              fv_error *err);

/** Metres along the optical axis, and 0 where there is no reading; from 16UC1 or mono16
 *  millimetres, 32FC1 metres, or compressedDepth. */
fv_status fv_depth_from_msg(fv_msg_kind kind, const void *message, fv_plane *depth, fv_error *err);

/** An rgb8 or mono8 message that borrows the picture's pixels. Its rows must have no gaps. */
fv_msg_image fv_picture_to_msg(const fv_image *picture, fv_msg_header header);
