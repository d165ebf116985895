/* Figure and ground from DINOv2's patches, which are alike within one thing whatever its colours.
 */
#pragma once

#include "features/embedding/tokens.h"

/** For each picture of one object, the log-odds that each patch is on it. Free the hints even if
 *  this fails. */
fv_status fv_hints_create(const fv_token_grid *grids, size_t count, fv_plane *hints, fv_error *err);
