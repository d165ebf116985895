#pragma once

#include "recognition/description.h"

struct fv_lesson {
    size_t count;
    fv_stored_view *views;
    fv_description *descriptions;
    fv_box *boxes; /**< Where the object lay in each view's example. */
};

/** Later views move down to fill the gap. */
void fv_lesson_remove(fv_lesson *lesson, size_t index);
