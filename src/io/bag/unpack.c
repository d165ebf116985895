#include "io/bag/unpack.h"

#include "base/maths.h"
#include "io/file.h"

#include <fcntl.h>
#include <lz4frame.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { BLOCK = 1 << 17, KEPT_UNMEASURED = 32 << 20 };
/* Real bags shrink 2 to 100 times. Zeros shrink 30,000 times, and would fill the disk. */
enum { MOST_RATIO = 2000, UNPACKED_AT_ANY_RATIO = 128 << 20 };

/* One of the two is set. */
typedef struct {
    ZSTD_DCtx *zstd;
    LZ4F_dctx *lz4;
    bool at_frame_end;
} unpacker;

static void close_unpacker(unpacker *work) {
    ZSTD_freeDCtx(work->zstd);
    LZ4F_freeDecompressionContext(work->lz4);
}

static fv_status open_unpacker(fv_packing packing, unpacker *work, fv_error *err) {
    if (packing == FV_ZSTD)
        work->zstd = ZSTD_createDCtx();
    else
        LZ4F_createDecompressionContext(&work->lz4, LZ4F_VERSION);
    return work->zstd || work->lz4 ? FV_OK : fv_out_of_memory(err);
}

/* Consumes from `in`, and sets `room` to what it wrote. False at a fault, or when it is stuck. */
static bool step(unpacker *work, fv_bytes *in, void *out, size_t *room) {
    size_t taken = in->size, hint;
    bool failed;
    if (work->zstd) {
        ZSTD_inBuffer from = {in->data, in->size, 0};
        ZSTD_outBuffer to = {out, *room, 0};
        failed = ZSTD_isError(hint = ZSTD_decompressStream(work->zstd, &to, &from));
        taken = from.pos;
        *room = to.pos;
    } else {
        failed = LZ4F_isError(hint = LZ4F_decompress(work->lz4, out, room, in->data, &taken, NULL));
    }
    if (failed) *room = taken = 0;
    if (failed || taken || *room) work->at_frame_end = hint == 0;
    *in = (fv_bytes){in->data + taken, in->size - taken};
    return taken || *room;
}

fv_status fv_bag_check_record(uint64_t size, fv_error *err) {
    if (size <= FV_BAG_MAX_RECORD) return FV_OK;
    return fv_fail(
        err, FV_ERR_LIMIT,
        "a chunk or message holds over %zu MB; record smaller ones, or filter that topic out",
        FV_BAG_MAX_RECORD >> 20);
}

/* Unpacks without keeping anything, and stops once `size` is past the limit. */
static fv_status measure(fv_packing packing, fv_bytes packed, size_t limit, size_t *size,
                         fv_error *err) {
    FV_SCOPED(close_unpacker) unpacker work = {0};
    FV_OWNED uint8_t *block = fv_alloc(BLOCK, 1);
    if (!block) return fv_out_of_memory(err);
    FV_TRY(open_unpacker(packing, &work, err));
    *size = 0;
    for (size_t room = BLOCK; *size <= limit && step(&work, &packed, block, &room); room = BLOCK)
        *size += room;
    return fv_bag_check_record(*size, err);
}

fv_status fv_unpack(fv_packing packing, fv_bytes packed, size_t limit, fv_unpacked *out,
                    fv_error *err) {
    const fv_bytes all = packed;
    size_t measured = 0;
    FV_SCOPED(close_unpacker) unpacker work = {0};
    FV_TRY(open_unpacker(packing, &work, err));
    out->size = 0;
    for (bool going = true; going && out->size <= limit;) {
        bool grows = out->size + BLOCK > out->capacity;
        if (grows && !measured && out->size >= KEPT_UNMEASURED)
            FV_TRY(measure(packing, all, limit, &measured, err));
        if (measured > limit) break;
        if (!FV_RESERVE(out->data, out->capacity, FV_MAX(out->size, measured) + BLOCK))
            return fv_out_of_memory(err);
        size_t room = out->capacity - out->size;
        going = step(&work, &packed, out->data + out->size, &room);
        out->size += room;
    }
    out->whole = work.at_frame_end && out->size <= limit;
    return FV_OK;
}

static void close_file(FILE **file) {
    if (*file) fclose(*file);
}

static fv_status create_copy(char **copy, FILE **file, fv_error *err) {
    const char *folder = getenv("TMPDIR");
    *copy = fv_format("%s/fovea-bag-XXXXXX", folder && *folder ? folder : "/var/tmp");
    if (!*copy) return fv_out_of_memory(err);
    int descriptor = mkostemp(*copy, O_CLOEXEC);
    *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    return *file ? FV_OK : fv_file_failure(*copy, "unpack the bag there (TMPDIR moves it)", err);
}

fv_status fv_unpack_file(const char *path, char **copy, bool *whole, fv_error *err) {
    FV_SCOPED(close_unpacker) unpacker work = {0};
    FV_SCOPED(close_file) FILE *from = fopen(path, "rbe"), *to = NULL;
    if (!from) return fv_file_failure(path, "open it", err);
    FV_OWNED uint8_t *blocks = fv_alloc(2, BLOCK);
    if (!blocks) return fv_out_of_memory(err);
    FV_TRY(open_unpacker(FV_ZSTD, &work, err));
    FV_TRY(create_copy(copy, &to, err));
    struct stat packed;
    if (fstat(fileno(from), &packed) != 0) return fv_file_failure(path, "open it", err);
    off_t allowed = FV_MAX(packed.st_size * MOST_RATIO, UNPACKED_AT_ANY_RATIO);
    fv_bytes in = {blocks, 0};
    for (bool going = true; going && !ferror(to);) {
        if (in.size == 0) in = (fv_bytes){blocks, fread(blocks, 1, BLOCK, from)};
        size_t room = BLOCK;
        going = step(&work, &in, blocks + BLOCK, &room);
        fwrite(blocks + BLOCK, 1, room, to);
        allowed -= (off_t)room;
        if (allowed < 0)
            return fv_fail(err, FV_ERR_LIMIT,
                           "%s: it unpacks to over %d times its size; if it is a real bag, run "
                           "`zstd -d` on it first",
                           fv_path_name(path), MOST_RATIO);
    }
    *whole = work.at_frame_end;
    if (fflush(to) == 0 && !ferror(to)) return FV_OK;
    return fv_file_failure(*copy, "unpack the bag there (TMPDIR moves it)", err);
}
