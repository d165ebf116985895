/* One step of the background model, for every pixel. */
#pragma once

#include "base/cpu.h"

#include <stddef.h>
#include <stdint.h>

/** What is known of a pixel: bits. */
enum {
    FV_PIXEL_FOREGROUND = 1, /**< It differs from the background, and is no shadow. */
    FV_PIXEL_SHADOW = 2,
    FV_PIXEL_MOVING = 4,   /**< It has changed within FV_MOTION_SECONDS. */
    FV_PIXEL_TEXTURED = 8, /**< The background has an edge here. */
};

#define FV_MOTION_SECONDS 0.2f

/** Pixels are kept in groups of this many, one field after another, so that any vector fits. */
enum { FV_BACKDROP_GROUP = 16 };

typedef struct {
    float now[3][FV_BACKDROP_GROUP];
    float settled[3][FV_BACKDROP_GROUP];    /* The colour at the last change. */
    float background[3][FV_BACKDROP_GROUP]; /* It may pass 255, when the exposure has risen. */
    float covered[3][FV_BACKDROP_GROUP]; /* The background before something came to rest on it. */
    float covering[FV_BACKDROP_GROUP];   /* Seconds for which that is still remembered. */
    float still[FV_BACKDROP_GROUP];      /* Seconds since the last change: the motion history. */
    float proven[FV_BACKDROP_GROUP];     /* Seconds for which the background has been seen. */
    float slope[FV_BACKDROP_GROUP];      /* Of the background, in levels a pixel. */
    float kept[FV_BACKDROP_GROUP];       /* 1 where nothing may join the background. */
} fv_backdrop_group;

typedef struct {
    float gain[3];   /**< The change of exposure since the last frame. */
    float threshold; /**< The least difference that counts, in levels. */
    float seconds;   /**< Since the last frame. */
} fv_backdrop_step;

typedef struct {
    /** Sets `now` from a row of RGB, and `kept` from `left` up to `right`. */
    void (*load)(const uint8_t *pixels, int width, float left, float right,
                 fv_backdrop_group *groups);
    /** `flags` gets FV_BACKDROP_GROUP bytes for each group. */
    void (*advance)(fv_backdrop_group *groups, size_t count, fv_backdrop_step step, uint8_t *flags);
} fv_backdrop_kernels;

FV_DECLARE_KERNELS(fv_backdrop_kernels)
