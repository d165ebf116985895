/* Any number of distinct generated objects: jars, bottles and cups with their own outline and
 * colours. Three in four carry print. The benchmark of the index uses them too. */
#pragma once

#include <fovea/recognition.h>

enum { TEST_WARES_IN_SCENE = 4 };

typedef struct {
    char text[24];
} test_ware_name;

test_ware_name test_name_of_ware(size_t ware);

static inline bool test_ware_is_plain(size_t ware) {
    return ware % 4 == 3;
}

/** A lesson of `views` small views, up to 10, from all round and with their masks. */
fv_status test_ware_lesson(size_t ware, size_t views, const fv_recognition_options *options,
                           fv_lesson **lesson, fv_error *err);

/** The ware before a wall, at a turn, size and brightness that `seed` chooses. */
fv_status test_ware_photo(size_t ware, uint64_t seed, fv_image *photo, fv_error *err);

/** The wares among coloured clutter, in 640 x 480 pixels. */
fv_status test_ware_scene(const size_t wares[TEST_WARES_IN_SCENE], uint64_t seed, fv_image *scene,
                          fv_error *err);
