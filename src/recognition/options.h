#pragma once

#include <fovea/recognition.h>

/** Refuses values outside their documented ranges. `accepted` has only the features in use. */
fv_status fv_recognition_options_accept(const fv_recognition_options *options,
                                        fv_recognition_options *accepted, fv_error *err);
