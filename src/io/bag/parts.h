/* Which files make up a bag. */
#pragma once

#include "io/bag/storage.h"
#include "io/file.h"

/** By the first bytes of a file that is not packed; NULL if it is of neither format. */
const fv_storage *fv_storage_of(const char *path);

/** Whether the whole file is compressed with zstd. */
bool fv_part_is_packed(const char *path);

/** In the order of recording. `missing` is set to a part that metadata.yaml lists and that is not
 *  there, or to NULL; free it with fv_free. */
fv_status fv_bag_parts(const char *path, fv_paths *parts, char **missing, fv_error *err);
