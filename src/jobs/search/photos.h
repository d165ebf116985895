/* An object's best photo, with its box drawn on. A guess's box is dashed. */
#pragma once

#include "io/sketch.h"

#include <fovea/search.h>

enum { FV_FOUND_COLOUR = 0x3ddc84, FV_GUESS_COLOUR = 0xffb02e };
enum { FV_THUMBNAIL_WIDTH = 480, FV_THUMBNAIL_HEIGHT = 360 };

/** The whole photo, with the name. */
fv_status fv_object_photo(const fv_search_object *object, fv_image *picture, fv_error *err);

/** A JPEG file of the part round the box, no larger than a thumbnail. */
fv_status fv_object_thumbnail(const fv_search_object *object, fv_bytes *jpeg, fv_error *err);
