/* Textured triangles, and the primitives that they are built from. A call that fails records why
 * in `status`, and later calls do nothing, so a builder checks once at its end. */
#pragma once

#include "robot/sim/embree/tracer.h"
#include "robot/sim/paint.h"
#include "robot/sim/texture.h"
#include "robot/sim/world.h"
#include "robot/space.h"

enum { FV_NO_TEXTURE = -1, FV_SHARED_PAINTS = FV_PAINT_LABEL };

typedef struct {
    int texture;
    fv_point3 tint;
    float gloss; /**< The strength of its highlights. */
} fv_surface;

typedef struct {
    fv_point3 normal;
    float u, v;
} fv_corner;

typedef struct {
    uint32_t surface;
    uint32_t patch; /**< The same across one smooth stretch of surface. */
    float density;  /**< Widths of its texture to the metre. */
} fv_facet;

/** Triangles that follow each other, and that are one convex body as far as collisions go. */
typedef struct {
    size_t first, end;
} fv_piece;

typedef struct {
    fv_point3 *points;
    fv_corner *corners;
    size_t point_count, point_capacity, corner_capacity;
    fv_triangle *triangles;
    fv_facet *facets;
    size_t triangle_count, triangle_capacity, facet_capacity;
    fv_surface *surfaces;
    size_t surface_count, surface_capacity;
    fv_texture *textures;
    size_t texture_count, texture_capacity;
    fv_piece *pieces;
    size_t piece_count, piece_capacity;
    int shared[FV_SHARED_PAINTS]; /**< One more than each paint's texture, once it is made. */

    uint64_t seed;
    bool bare;      /**< Only its shape matters, so no texture is made. */
    fv_pose3 frame; /**< What is added is placed in this frame. */
    uint32_t patch;
    fv_status status;
    fv_error error;
} fv_solid;

fv_solid fv_solid_empty(uint64_t seed, bool bare);
void fv_solid_free(fv_solid *solid);
/** Gives `status` and its message. */
fv_status fv_solid_check(const fv_solid *solid, fv_error *err);

/* These two give a texture's index. `print` seeds a label. */
int fv_solid_texture(fv_solid *solid, const fv_image *picture);
int fv_solid_paint(fv_solid *solid, fv_paint paint, uint32_t print, fv_point3 colour);

/** What is added from now on has this surface. */
void fv_solid_cover(fv_solid *solid, fv_surface surface);

void fv_solid_point(fv_solid *solid, fv_point3 point, fv_corner corner);
void fv_solid_triangle(fv_solid *solid, size_t a, size_t b, size_t c);

/** Makes the triangles from `first` on one piece. */
void fv_solid_piece(fv_solid *solid, size_t first);

/** The part of a texture that a rectangle shows, from its lower left corner. */
typedef struct {
    float u, v, width, height;
} fv_window;

/** A rectangle from its lower left corner. Nothing collides with it. */
void fv_solid_rectangle(fv_solid *solid, fv_point3 corner, fv_point3 across, fv_point3 up,
                        fv_window window);

/** A box between two corners. If `wrapped`, one picture goes round its four sides. */
void fv_solid_box(fv_solid *solid, fv_point3 low, fv_point3 high, bool wrapped);

/** A point on the outline of a round body, as shares of its radius and of its height. */
typedef struct {
    float radius, height;
} fv_ring;

/** A body round an upright axis, `size` across. One picture goes round it. */
void fv_solid_lathe(fv_solid *solid, const fv_ring *rings, size_t count, fv_point3 foot,
                    fv_point3 size);

/** The corners of the box that holds the points from `first` on. */
void fv_solid_bounds(const fv_solid *solid, size_t first, fv_point3 *low, fv_point3 *high);

/* ---- Larger parts ---- */

/** Walls, floor and ceiling. */
void fv_solid_building(fv_solid *solid, const fv_world *world);
void fv_solid_thing(fv_solid *solid, const fv_thing *thing);
void fv_solid_person(fv_solid *solid, fv_random *random);

#define FV_PERSON_RADIUS 0.22f
#define FV_BOARD 0.025f

enum { FV_MAX_BOARDS = 12, FV_MAX_TRIANGLES = 1 << 23 };

/** The heights of the tops of a shelf's boards, the roof last. Gives their count. */
size_t fv_shelf_boards(float height, float tops[FV_MAX_BOARDS]);
