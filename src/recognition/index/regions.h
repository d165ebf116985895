/* Keys for the things in a scene, before it is known what they are. */
#pragma once

#include "recognition/find/survey.h"
#include "recognition/index/key.h"

/** There is at least one. Free them with fv_free, even if this fails. */
fv_status fv_region_keys(const fv_survey *scene, fv_key **keys, size_t *count, fv_error *err);
