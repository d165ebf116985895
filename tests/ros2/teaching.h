/* A lesson given through the command, in the test's scratch folder. */
#pragma once

#include "support/check.h"
#include "support/command.h"
#include "support/studio.h"

#include <fovea/photo.h>

static inline void teach(const test_thing *thing) {
    FV_SCOPED(fv_image_free) fv_image photo = test_portrait(thing, 0, NULL);
    assert_ok(fv_photo_write("lesson.png", &photo, &test_error));
    run_fovea(0, "learn", thing->name, "lesson.png");
}
