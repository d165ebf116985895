/* The two ways of finding a picture's blobs. Each works at `width` x `height` and appends. */
#pragma once

#include "attention/blobs.h"

/** As published: the MSERs of the saliency map, scored by their saliency. */
fv_status fv_detect_salient_blobs(const fv_image *picture, int width, int height, fv_blobs *blobs,
                                  fv_error *err);

/** The default: the MSERs of every cue, scored by how much each looks like a whole object. */
fv_status fv_detect_object_blobs(const fv_image *picture, int width, int height, fv_blobs *blobs,
                                 fv_error *err);
