/* Taught objects that cannot be told apart. */
#pragma once

#include "recognition/recognizer.h"

/** As fv_recognizer_twin, for many names at once. */
fv_status fv_find_twins(const fv_recognizer *recognizer, const char *const *names, size_t count,
                        const char **twins, fv_error *err);
