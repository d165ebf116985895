/* Drawn things, and pictures of them whose truth is known. Free each picture with fv_image_free. */
#pragma once

#include "image/image.h"
#include "io/sketch.h"

typedef enum {
    TEST_BALL,   /**< Plain, and shaded. */
    TEST_PACKET, /**< Printed all over. Things of one size have the same print. */
    TEST_ERASER, /**< Plain but for one faint band. */
    TEST_TOOL,   /**< A screwdriver. */
    TEST_STOOL,  /**< A seat, legs and rungs, with nothing between. */
    TEST_SCREW,
    TEST_GRILLE, /**< One motif, repeated. */
} test_form;

typedef struct {
    const char *name;
    test_form form;
    uint32_t colour;
    float width, height; /**< At a scale of 1. */
} test_thing;

extern const test_thing test_ball, test_cereal, test_tea, test_soap;

enum { TEST_TABLE = 0xd9d5cc, TEST_WHITE = 0xffffff };

/** One colour, with `clutter` drab shapes on it. */
fv_image test_backdrop(int width, int height, uint32_t colour, int clutter);

/** Paints the thing with its centre at the placement, and returns the box round it. */
fv_box test_put(const test_thing *thing, fv_placement at, fv_image *picture);

/** The pixels that test_put would cover in a picture of this size. */
fv_image test_cover(const test_thing *thing, fv_placement at, int width, int height);

/** Adds a camera's noise. */
void test_add_grain(const fv_image *picture, uint64_t seed);

/** The thing alone on the table. Each `view`, from 0 to 3, stands a little differently. `box` may
 *  be NULL. */
fv_image test_portrait(const test_thing *thing, int view, fv_box *box);

/** Replaces a colour picture with its one-channel luma. */
void test_drain_colour(fv_image *picture);
