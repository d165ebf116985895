/* Reading mesh files: the table that the Assimp module exports. */
#pragma once

#include "robot/sim/embree/tracer.h"

/** The triangles of a file that share one material, in the file's own frame. */
typedef struct {
    const fv_point3 *points, *normals;
    const fv_point3 *texture_points; /**< x and y, from the picture's top left; or NULL. */
    size_t point_count;
    const fv_triangle *triangles;
    size_t triangle_count;
    fv_point3 colour;       /**< sRGB, from 0 to 1. */
    const uint8_t *picture; /**< The bytes of a JPEG or PNG texture inside the file; or NULL. */
    size_t picture_size;
    const char *picture_path; /**< Else the texture's file, as the mesh file spells it; or NULL. */
} fv_mesh_part;

typedef fv_status (*fv_mesh_visitor)(void *context, const fv_mesh_part *part, fv_error *err);

typedef struct {
    /** Lends each part to `visit`. */
    fv_status (*read)(const char *path, fv_mesh_visitor visit, void *context, fv_error *err);
} fv_importer_module;
