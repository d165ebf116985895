/* Lighting a batch of spots on surfaces. Each kernel works on whole vectors, so it may read and
 * write past `count`, up to FV_BATCH. */
#pragma once

#include "base/cpu.h"
#include "robot/sim/shade.h"

typedef struct {
    float x[FV_BATCH], y[FV_BATCH], z[FV_BATCH];
} fv_points;

typedef struct {
    fv_points place, normal;
    fv_points sight; /**< From the camera. */
    float gloss[FV_BATCH];
} fv_spots;

/** What one lamp of power 1 gives each spot. */
typedef struct {
    float diffuse[FV_BATCH], highlight[FV_BATCH];
} fv_beam;

typedef struct {
    fv_points diffuse; /**< Red, green and blue. */
    float highlight[FV_BATCH];
} fv_light;

/** A lamp's light has fallen to a half at this distance. */
#define FV_LAMP_HALF_DISTANCE 3.0f
/** The ambient light is stronger by these shares on faces that look along x and up or down. */
#define FV_AMBIENT_ALONG_X 0.14f
#define FV_AMBIENT_ALONG_Z 0.3f

typedef struct {
    /** Brings `normal` and `sight` to length 1, and starts from the ambient light. */
    void (*begin)(fv_spots *spots, size_t count, fv_point3 ambient, fv_light *light);
    void (*shine)(const fv_spots *spots, size_t count, const fv_lamp *lamp, fv_beam *beam);
    void (*gather)(const fv_beam *beam, size_t count, fv_point3 power, fv_light *light);
} fv_shade_kernels;

FV_DECLARE_KERNELS(fv_shade_kernels)
