/* The objects of a memory, read from its caches. */
#pragma once

#include "recognition/known.h"

typedef struct {
    fv_catalogue catalogue;
    fv_known *objects; /**< One for each of the catalogue's names. */
    fv_shortlist all;
} fv_gallery;

/** Caches that are missing or outdated are made again from the stored views, and kept. Free the
 *  gallery even if this fails. */
fv_status fv_gallery_load(fv_memory *memory, const fv_recognition_options *options,
                          fv_gallery *gallery, fv_error *err);
void fv_gallery_free(fv_gallery *gallery);

/** FV_ERR_NOT_FOUND, with the nearest name, if it is not taught. */
fv_status fv_gallery_find(const fv_gallery *gallery, const char *name, const fv_known **known,
                          fv_error *err);
