/* Reading a text file, plain or gzip, as lines of words. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

#define FV_MAX_LINE_BYTES (2 << 20)
/** How much may be passed over in a row. A small gzip file can hold hours of blank lines. */
#define FV_MAX_IDLE_LINES 2000000
#define FV_MAX_IDLE_BYTES (64 << 20)

typedef struct {
    char **words; /**< Of the current line, up to any # comment. */
    size_t count;
    size_t number; /**< From 1. */
    char *path;
    size_t idle_lines, idle_bytes; /**< Zero these at each line that is of use. */

    struct gzFile_s *stream;
    size_t file_size, capacity;
    char *text;
} fv_lines;

/** Close `lines` even if this fails. */
fv_status fv_lines_open(const char *path, fv_lines *lines, fv_error *err);
void fv_lines_close(fv_lines *lines);

/** Moves to the next line that has words. `count` is 0 at the end of the file. */
fv_status fv_lines_next(fv_lines *lines, fv_error *err);

/** The share of the file that has been read; 0 if its size is not known. */
double fv_lines_progress(const fv_lines *lines);

/** As fv_fail with FV_ERR_FORMAT, with "file:line: " before the message. */
#define fv_lines_fail(lines, err, ...)                                                             \
    (fv_error_set((err), __VA_ARGS__),                                                             \
     fv_error_prefix((err), "%s:%zu", (lines)->path, (lines)->number), FV_ERR_FORMAT)
