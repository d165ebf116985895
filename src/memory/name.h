/* Objects' names: as text, and as the names of files. */
#pragma once

#include <fovea/memory.h>

/** The bytes in the well-formed UTF-8 character at `text`, or 0 if there is none. */
size_t fv_utf8_length(const char *text);

/** How many bytes must be changed, added or dropped to turn one into the other, ignoring case. */
size_t fv_name_distance(const char *first, const char *second);

/** The search for what a mistyped name was meant to be. Set `wanted`, and offer each name. */
typedef struct {
    const char *wanted, *nearest;
    size_t distance;
} fv_nearest_name;

void fv_nearest_name_offer(fv_nearest_name *search, const char *name);

/** Says that no object has the wanted name, and suggests the nearest. FV_ERR_NOT_FOUND. */
fv_status fv_name_unknown(const fv_nearest_name *search, fv_error *err);

typedef struct {
    char text[256];
} fv_file_name;

/** A checked name as one visible file's name, which cannot lead out of its folder: '/' becomes
 *  "%2F", a leading '.' "%2E", and a '%' that would read as one of these "%25". */
fv_file_name fv_name_to_file(const char *name);
fv_file_name fv_name_from_file(const char *file);

/** fv_name_check for a name that is about to be stored: it must hold no password either. */
fv_status fv_name_check_new(const char *name, fv_error *err);
