#pragma once

#include <fovea/status.h>

/** Refuses a mesh whose file or header shows it to be too big or cut short. Assimp would first
 *  fill the memory with whatever a header declares. */
fv_status fv_mesh_check_header(const char *path, fv_error *err);
