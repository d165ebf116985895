/* Paper B's background set, which it does not publish: features of nothing in particular. A match
 * counts only if it is clearly nearer than any of these. */
#pragma once

#include "features/nearest.h"

/** The features of one of any number of generated pictures. */
fv_status fv_background_features(uint64_t sheet, fv_features *features, fv_error *err);

/** The same set on every call. */
fv_status fv_background_create(fv_descriptor_set **background, fv_error *err);
