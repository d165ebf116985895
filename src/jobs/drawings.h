/* Names for the pictures of --draw, which overwrite neither each other nor an input. */
#pragma once

#include "base/alloc.h"

#include <fovea/jobs.h>

#include <jansson.h>

typedef struct {
    const char *folder, *verb;
    json_t *taken; /* A set of the names given out, and of the inputs' "device/inode". */
} fv_drawings;

/** Makes the folder. The strings are borrowed. */
fv_status fv_drawings_open(const char *folder, const char *verb, fv_drawings *drawings,
                           fv_error *err);

/** Keeps an input's files from being overwritten. */
fv_status fv_drawings_protect(fv_drawings *drawings, const char *input, fv_error *err);

/** FOLDER/STEM.VERB.ENDING, or STEM-2.VERB.ENDING and so on. Free it with fv_free. */
fv_status fv_drawings_name(fv_drawings *drawings, const char *input, const char *ending,
                           char **path, fv_error *err);

void fv_drawings_close(fv_drawings *drawings);
