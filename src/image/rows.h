/* Light work on every row of an image. */
#pragma once

#include "image/image.h"

/** Runs `task` once for each row, on several threads if the image is large enough to gain. */
void fv_for_each_row(const fv_image *image, void (*task)(void *context, int y), void *context);
