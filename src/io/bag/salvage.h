/* The messages of a damaged .db3, from its pages in turn. SQLite reaches rows through a tree whose
 * inner pages are written late, so it may find none at all in a file that is cut off. */
#pragma once

#include "base/alloc.h"

#include <stdio.h>

typedef struct {
    bool cut_short; /**< The file has fewer pages than its header says. */

    FILE *file;
    size_t page_size, usable, pages, page, cell;
    uint8_t *leaf, *record;
    size_t capacity;
} fv_salvage;

/** Close it even if this fails. */
fv_status fv_salvage_open(const char *path, fv_salvage *salvage, fv_error *err);
void fv_salvage_close(fv_salvage *salvage);

/** The next whole row of the table `messages`. Its bytes hold until the next call. After the last,
 *  `data->data` is NULL, and the next call starts again. */
fv_status fv_salvage_next(fv_salvage *salvage, int64_t *topic_id, fv_bytes *data, fv_error *err);
