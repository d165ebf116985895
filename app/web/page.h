/* The files of page/, which are built in. */
#pragma once

typedef struct {
    const char *path, *type, *text;
} web_file;

/** It ends with one that is all zeros. */
extern const web_file web_page[];
