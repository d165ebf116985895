/* The names that a search is given. */
#pragma once

#include "base/alloc.h"

#include <fovea/memory.h>
#include <fovea/search.h>

#define FV_NAME_LIST_MAX_BYTES (1 << 20)

/** Distinct, in the order given. Start from all zeros. */
typedef struct {
    char *items[FV_SEARCH_MAX_NAMES];
    size_t count;
} fv_name_list;

/** A repeat is dropped. */
fv_status fv_name_list_add(fv_name_list *list, const char *name, fv_error *err);

/** Adds the names of a text with one to a line: UTF-8, or UTF-16 with a byte order mark. Blank
 *  lines and the spaces round a name do not count. A message gives the line. */
fv_status fv_name_list_parse(const fv_bytes *text, fv_name_list *list, fv_error *err);

/** The same for a file, which must hold at least one name. */
fv_status fv_name_list_read(const char *path, fv_name_list *list, fv_error *err);

/** FV_ERR_NOT_FOUND, with the nearest names, if some are not among `taught`. */
fv_status fv_name_list_check(const fv_name_list *list, const fv_objects *taught, fv_error *err);

/** Spells each name as `memory` does, so that one search reports it in one way. */
fv_status fv_name_list_respell(fv_name_list *list, fv_memory *memory, fv_error *err);

void fv_name_list_free(fv_name_list *list);
