/* The records of an MCAP file (mcap.dev/spec): each is a byte for its kind, a length, and fields.
 */
#pragma once

#include "io/bag/unpack.h"

#include <stdio.h>

#define FV_MCAP_MAGIC "\x89MCAP0\r\n"

enum {
    FV_MCAP_FOOTER = 2,
    FV_MCAP_SCHEMA = 3,
    FV_MCAP_CHANNEL = 4,
    FV_MCAP_MESSAGE = 5,
    FV_MCAP_CHUNK = 6,
    FV_MCAP_STATISTICS = 11
};

/** Bytes yet to be read. Reading past their end gives zeros, and sets `overrun`. */
typedef struct {
    fv_bytes rest;
    bool overrun;
} fv_mcap_fields;

uint64_t fv_mcap_number(fv_mcap_fields *fields, size_t width);
/** A text, map or array, led by a length of that width. If it is cut short, what there is. */
fv_bytes fv_mcap_bytes(fv_mcap_fields *fields, size_t width);
/** False at the end of `records`, and at one that is cut short. */
bool fv_mcap_record(fv_mcap_fields *records, int *kind, fv_mcap_fields *record);

/** A stretch of the file that is read at once: a chunk, or a megabyte of records outside any. */
typedef struct {
    uint64_t offset, size;
    uint64_t start; /**< The time of its earliest message; UINT64_MAX if it has none. */
    bool is_chunk;
    bool describes; /**< It holds schemas, channels or statistics outside a chunk. */
} fv_mcap_block;

typedef struct {
    fv_mcap_block *blocks; /**< In the file's order. */
    size_t count;
    bool damaged;

    FILE *stream;
    size_t capacity, stored_capacity;
    uint8_t *stored;
    fv_unpacked unpacked;
} fv_mcap_file;

/** Lists the blocks, from the records' heads alone. Close the file even if this fails. */
fv_status fv_mcap_open(const char *path, fv_mcap_file *file, fv_error *err);
void fv_mcap_close(fv_mcap_file *file);

/** Its records, which hold until the next call. A chunk that fails its checksum has none. */
fv_status fv_mcap_load(fv_mcap_file *file, const fv_mcap_block *block, fv_mcap_fields *records,
                       fv_error *err);
