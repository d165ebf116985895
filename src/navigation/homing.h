/* Going back to where a run began, and trying again if the way is blocked. */
#pragma once

#include <fovea/navigation.h>

typedef struct {
    fv_anchor home;
    fv_point2 goal; /**< Where home was when the present trip began. */
    int trips;
    bool travelling, arrived, over;
} fv_homing;

/** Home is where the robot is now. */
fv_homing fv_homing_from_here(const fv_pilot *pilot);

/** Call before each step of the pilot, until it is `over`. It gives the orders. */
void fv_homing_advance(fv_homing *homing, fv_pilot *pilot);
