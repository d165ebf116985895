/* Descriptions out of a memory file. Caches that are missing or outdated are made again from the
 * stored views, and kept a batch at a time, so an interruption loses little. The file is locked
 * only while a batch is read or kept. */
#pragma once

#include "recognition/known.h"

/** Fills zeroed `descriptions`, which the caller frees even if this fails. That of a view which has
 *  left the file since its catalogue was read stays empty. */
fv_status fv_read_descriptions(fv_memory *memory, const fv_view_entry *views, size_t count,
                               const fv_recognition_options *options, fv_description *descriptions,
                               fv_error *err);

/** Reads the listed objects of the catalogue into their zeroed places in `objects`, all or none.
 *  One that has left the file has no views. */
fv_status fv_read_objects(fv_memory *memory, const fv_catalogue *catalogue, const size_t *numbers,
                          size_t count, const fv_recognition_options *options, fv_known *objects,
                          fv_error *err);
