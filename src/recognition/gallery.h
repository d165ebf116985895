/* The objects of a memory. A small one is read whole. Of a big one only the names and the index
 * are, and each object when it is first needed. Objects are numbered as the catalogue's names. */
#pragma once

#include "recognition/index/index.h"
#include "recognition/index/shelf.h"

typedef struct {
    fv_catalogue catalogue;
    fv_known *objects; /**< By number. Those of a big memory must be borrowed. */
    fv_shortlist all;  /**< Empty in a big memory. */
    fv_index *index;   /**< NULL if every question is asked about `all`. */
    fv_shelf *shelf;   /**< NULL unless the memory is big. */
} fv_gallery;

/** `options` must outlive the gallery, which must not be moved. Free it even if this fails. */
fv_status fv_gallery_load(fv_memory *memory, const fv_recognition_options *options,
                          fv_gallery *gallery, fv_error *err);
void fv_gallery_free(fv_gallery *gallery);

/** FV_ERR_NOT_FOUND, with the nearest name, if it is not taught. */
fv_status fv_gallery_find(const fv_gallery *gallery, const char *name, size_t *number,
                          fv_error *err);

/** Objects that stay in RAM until the loan ends. */
typedef struct {
    fv_shortlist shortlist;
    const fv_gallery *gallery;
} fv_loan;

/** Any thread may borrow; the `numbers` are distinct. An object whose views have been erased from
 *  the file is left out, and if that leaves none it is FV_ERR_NOT_FOUND. End the loan even if this
 *  fails. */
fv_status fv_gallery_borrow(const fv_gallery *gallery, const size_t *numbers, size_t count,
                            fv_loan *loan, fv_error *err);

/** Accepts a zeroed loan. */
void fv_loan_end(fv_loan *loan);
