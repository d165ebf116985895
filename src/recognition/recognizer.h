#pragma once

#include "recognition/gallery.h"
#include "recognition/paper/paper.h"

struct fv_recognizer {
    fv_recognition_options options;
    fv_gallery gallery;
    fv_descriptor_set *background; /**< NULL without SIFT. */
    fv_paper_model *paper;         /**< NULL unless the method is FV_METHOD_PAPER. */
};
