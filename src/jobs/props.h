/* Made-up objects, and scenes with them in: pictures for the demo that need no camera. */
#pragma once

#include <fovea/image.h>

enum { FV_PROP_COUNT = 5, FV_PROP_VIEWS = 2, FV_PROPS_PER_SCENE = 3 };

/** The first three props are printed, and the others plain. */
const char *fv_prop_name(size_t prop);

/** The prop alone on a table. */
fv_status fv_prop_portrait(size_t prop, size_t view, fv_image *picture, fv_error *err);

typedef struct {
    size_t prop;
    float x, y; /**< Its centre, in pixels. */
} fv_placed_prop;

/** Some of the props, turned and scaled, among clutter and things that are never taught. */
fv_status fv_prop_scene(uint64_t seed, size_t scene, fv_image *picture,
                        fv_placed_prop placed[FV_PROPS_PER_SCENE], fv_error *err);
