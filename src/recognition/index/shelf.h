/* The objects of a big memory that are in RAM: those in use, and as many of the latest as fit. */
#pragma once

#include "recognition/known.h"

typedef struct fv_shelf fv_shelf;

/** It opens the memory's file again for itself. It fills and empties the zeroed `objects`, one for
 *  each of the catalogue's names, and borrows those, the catalogue and the options for life. */
fv_status fv_shelf_create(const fv_memory *memory, const fv_catalogue *catalogue,
                          const fv_recognition_options *options, fv_known *objects,
                          size_t most_bytes, fv_shelf **made, fv_error *err);
void fv_shelf_destroy(fv_shelf *shelf);

/** Reads those of the distinct objects that are not in RAM, and holds them all until each is put
 *  back. On failure it holds none. Any thread may call these two. */
fv_status fv_shelf_take(fv_shelf *shelf, const size_t *numbers, size_t count, fv_error *err);
void fv_shelf_put_back(fv_shelf *shelf, size_t number);

/** An empty shelf of the same size on the same file, which reads by other options. */
fv_status fv_shelf_create_beside(const fv_shelf *shelf, const fv_recognition_options *options,
                                 fv_known *objects, fv_shelf **made, fv_error *err);
