/* zstd and LZ4 frames. Data that is damaged or cut short gives all that comes before the fault. */
#pragma once

#include "base/alloc.h"

/** The most that one chunk or message may hold. */
#define FV_BAG_MAX_RECORD ((size_t)1 << 30)
#define FV_ZSTD_MAGIC "\x28\xb5\x2f\xfd"

typedef enum { FV_ZSTD, FV_LZ4 } fv_packing;

/** Start from all zeros, reuse it, and fv_free its data. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
    bool whole;
} fv_unpacked;

/** FV_ERR_LIMIT if a chunk or message of this size is past FV_BAG_MAX_RECORD. */
fv_status fv_bag_check_record(uint64_t size, fv_error *err);

/** Memory grows with what really comes out, up to `limit`; more than that is not whole, and more
 *  than FV_BAG_MAX_RECORD is FV_ERR_LIMIT. */
fv_status fv_unpack(fv_packing packing, fv_bytes packed, size_t limit, fv_unpacked *out,
                    fv_error *err);

/** Unpacks a zstd file into a new one in $TMPDIR, else /var/tmp. Unlink and free `copy` if it is
 *  set, even after a failure. */
fv_status fv_unpack_file(const char *path, char **copy, bool *whole, fv_error *err);
