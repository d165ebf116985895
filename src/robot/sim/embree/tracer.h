/* Casting rays at triangles: the table that the Embree module exports. */
#pragma once

#include <fovea/robot.h>

typedef struct {
    fv_point3 origin, direction;
    float reach; /**< In lengths of `direction`, as is a hit's distance. */
} fv_ray;

#define FV_NO_TRIANGLE UINT32_MAX

typedef struct {
    uint32_t triangle; /**< FV_NO_TRIANGLE on a miss. */
    float distance;
    float u, v; /**< The weights of the triangle's second and third corners. */
} fv_hit;

typedef struct {
    uint32_t corners[3];
} fv_triangle;

/** The points and triangles that can move come last. */
typedef struct {
    const fv_point3 *points;
    const fv_triangle *triangles;
    size_t point_count, triangle_count;
    size_t still_points, still_triangles;
} fv_soup;

typedef struct fv_tracer fv_tracer;

typedef struct {
    /** Copies the soup. */
    fv_status (*create)(const fv_soup *soup, fv_tracer **tracer, fv_error *err);
    void (*destroy)(fv_tracer *tracer);
    /** Takes new places for all of the points that can move. */
    fv_status (*move)(fv_tracer *tracer, const fv_point3 *points, fv_error *err);
    /** Any number of threads may call these two. They are fastest if rays that follow each other
     *  lie close together. */
    void (*trace)(const fv_tracer *tracer, const fv_ray *rays, size_t count, fv_hit *hits);
    void (*block)(const fv_tracer *tracer, const fv_ray *rays, size_t count, bool *blocked);
} fv_tracer_module;
