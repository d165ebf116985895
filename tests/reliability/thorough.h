/* These tests try a sample of their cases, unless $FOVEA_THOROUGH is set. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>

static inline bool test_is_thorough(void) {
    return getenv("FOVEA_THOROUGH") != NULL;
}
