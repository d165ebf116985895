#pragma once

#include "recognition/custom/metric.h"
#include "recognition/gallery.h"
#include "recognition/paper/paper.h"

#include <stdatomic.h>

struct fv_recognizer {
    atomic_int other_owners;
    fv_recognition_options options;
    fv_gallery gallery;
    fv_descriptor_set *background; /**< NULL without SIFT. */
    fv_paper_model *paper;         /**< NULL unless the method is FV_METHOD_PAPER. */
    fv_metric metric;              /**< Of users' descriptors; zeros if there are none. */
};

/** Adds an owner: it is freed once each has called fv_recognizer_destroy. */
fv_recognizer *fv_recognizer_share(fv_recognizer *recognizer);
