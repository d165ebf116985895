/* An object alone on a cloth, to be photographed from any side. */
#pragma once

#include "robot/sim/world.h"

typedef struct fv_studio fv_studio;

/** The seed chooses the cloth. Close the studio even if this fails. */
fv_status fv_studio_open(const fv_thing *object, uint64_t seed, fv_studio **opened, fv_error *err);
void fv_studio_close(fv_studio **studio);

typedef struct {
    float bearing, rise; /**< Of the camera from the object, in radians. */
    float filled;        /**< The object's diagonal, as a share of the picture's height. */
} fv_vantage;

/** Fills a colour picture. */
fv_status fv_studio_take(fv_studio *studio, fv_vantage from, fv_image *picture, fv_error *err);
