#pragma once

#include <fovea/recognition.h>

/** Refuses values outside their documented ranges. */
fv_status fv_recognition_options_check(const fv_recognition_options *options, fv_error *err);
