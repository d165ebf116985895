/* The masks of pictures of one object, with DINOv2's help if it is among the features. */
#pragma once

#include "segment/segment.h"

#include <fovea/recognition.h>

/** As fv_segment. The subjects need no hints. */
fv_status fv_outline(const fv_recognition_options *options, const fv_subject *subjects,
                     size_t count, fv_image *masks, fv_error *err);
