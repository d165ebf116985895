/* Mesh files as parts of a solid. */
#pragma once

#include "io/file.h"
#include "robot/sim/solid.h"

/** The middle of the underside of the file's bounding box goes to the solid's frame. */
void fv_solid_mesh_file(fv_solid *solid, const char *path, bool z_up);

/** Of its bounding box, stood upright by fv_mesh_is_z_up. */
fv_status fv_mesh_file_size(const char *path, fv_point3 *size, fv_error *err);

fv_status fv_mesh_files_list(const char *folder, fv_paths *paths, fv_error *err);
