#include "io/bag/mcap_file.h"

#include "base/maths.h"
#include "io/file.h"

#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

/* A record's head; and with it enough of a message or chunk to hold its time. */
enum { HEAD = 9, PEEK = HEAD + 14, LOOSE_BLOCK = 1 << 20 };

static fv_bytes take(fv_mcap_fields *fields, uint64_t wanted) {
    fv_bytes taken = {fields->rest.data, (size_t)FV_MIN(wanted, fields->rest.size)};
    fields->overrun |= taken.size < wanted;
    if (taken.size)
        fields->rest = (fv_bytes){taken.data + taken.size, fields->rest.size - taken.size};
    return taken;
}

uint64_t fv_mcap_number(fv_mcap_fields *fields, size_t width) {
    fv_bytes bytes = take(fields, width);
    uint64_t number = 0;
    for (size_t i = 0; bytes.size == width && i < width; i++)
        number |= (uint64_t)bytes.data[i] << 8 * i;
    return number;
}

fv_bytes fv_mcap_bytes(fv_mcap_fields *fields, size_t width) {
    return take(fields, fv_mcap_number(fields, width));
}

bool fv_mcap_record(fv_mcap_fields *records, int *kind, fv_mcap_fields *record) {
    if (records->rest.size == 0) return false;
    *kind = (int)fv_mcap_number(records, 1);
    *record = (fv_mcap_fields){.rest = fv_mcap_bytes(records, 8)};
    return !records->overrun;
}

static bool describes(int kind) {
    return kind == FV_MCAP_SCHEMA || kind == FV_MCAP_CHANNEL || kind == FV_MCAP_STATISTICS;
}

/* `start` is the beginning of the record's fields. Indexes and attachments go in no block. */
static fv_status note_record(fv_mcap_file *file, int kind, fv_mcap_block block,
                             fv_mcap_fields start, fv_error *err) {
    block.is_chunk = kind == FV_MCAP_CHUNK;
    block.describes = describes(kind);
    if (!block.is_chunk && !block.describes && kind != FV_MCAP_MESSAGE) return FV_OK;
    FV_TRY(fv_bag_check_record(block.size, err));
    if (kind == FV_MCAP_MESSAGE) take(&start, sizeof(uint16_t) + sizeof(uint32_t));
    block.start = block.describes ? UINT64_MAX : fv_mcap_number(&start, 8);
    fv_mcap_block *last = file->count ? &file->blocks[file->count - 1] : NULL;
    if (last && !last->is_chunk && !block.is_chunk && last->size < LOOSE_BLOCK &&
        last->offset + last->size == block.offset) {
        last->size += block.size;
        last->start = FV_MIN(last->start, block.start);
        last->describes |= block.describes;
        return FV_OK;
    }
    if (!FV_RESERVE(file->blocks, file->capacity, file->count + 1)) return fv_out_of_memory(err);
    file->blocks[file->count++] = block;
    return FV_OK;
}

static size_t read_at(fv_mcap_file *file, uint64_t offset, void *to, size_t size) {
    return fseeko(file->stream, (off_t)offset, SEEK_SET) == 0 ? fread(to, 1, size, file->stream)
                                                              : 0;
}

fv_status fv_mcap_open(const char *path, fv_mcap_file *file, fv_error *err) {
    struct stat about;
    file->stream = fopen(path, "rbe");
    if (!file->stream || fstat(fileno(file->stream), &about) != 0)
        return fv_file_failure(path, "open it", err);
    for (uint64_t at = strlen(FV_MCAP_MAGIC), end = (uint64_t)about.st_size; at + HEAD <= end;) {
        uint8_t peek[PEEK];
        fv_mcap_fields head = {.rest = {peek, read_at(file, at, peek, PEEK)}};
        int kind = (int)fv_mcap_number(&head, 1);
        if (kind == FV_MCAP_FOOTER) return FV_OK;
        if (kind == 0) break; /* Zeros are what a power cut leaves. */
        uint64_t length = fv_mcap_number(&head, 8), size = HEAD + FV_MIN(length, end - at - HEAD);
        FV_TRY(note_record(file, kind, (fv_mcap_block){.offset = at, .size = size}, head, err));
        at += size;
    }
    file->damaged = true;
    return FV_OK;
}

void fv_mcap_close(fv_mcap_file *file) {
    if (file->stream) fclose(file->stream);
    fv_free(file->blocks);
    fv_free(file->stored);
    fv_free(file->unpacked.data);
}

static bool spells(fv_bytes bytes, const char *word) {
    return bytes.size == strlen(word) && memcmp(bytes.data, word, bytes.size) == 0;
}

static fv_status open_chunk(fv_mcap_file *file, fv_mcap_fields chunk, fv_bytes *records,
                            fv_error *err) {
    take(&chunk, HEAD + 2 * sizeof(uint64_t));
    uint64_t size = fv_mcap_number(&chunk, 8), checksum = fv_mcap_number(&chunk, 4);
    fv_bytes packing = fv_mcap_bytes(&chunk, 4);
    *records = fv_mcap_bytes(&chunk, 8);
    if (packing.size && records->size) {
        if (!spells(packing, "zstd") && !spells(packing, "lz4"))
            return fv_fail(err, FV_ERR_UNSUPPORTED,
                           "a chunk is compressed with neither zstd nor lz4; try `mcap compress`");
        FV_TRY(fv_unpack(spells(packing, "zstd") ? FV_ZSTD : FV_LZ4, *records,
                         (size_t)FV_MIN(size, FV_BAG_MAX_RECORD), &file->unpacked, err));
        *records = (fv_bytes){file->unpacked.data, file->unpacked.size};
    }
    /* The start of a chunk that is cut off cannot be checked, and is worth having. */
    bool spoilt = !chunk.overrun && (records->size != size ||
                                     (checksum && crc32_z(0, records->data, size) != checksum));
    if (spoilt) records->size = 0;
    file->damaged |= spoilt || chunk.overrun;
    return FV_OK;
}

fv_status fv_mcap_load(fv_mcap_file *file, const fv_mcap_block *block, fv_mcap_fields *records,
                       fv_error *err) {
    if (!FV_RESERVE(file->stored, file->stored_capacity, block->size)) return fv_out_of_memory(err);
    *records = (fv_mcap_fields){
        .rest = {file->stored, read_at(file, block->offset, file->stored, block->size)}};
    file->damaged |= records->rest.size < block->size;
    return block->is_chunk ? open_chunk(file, *records, &records->rest, err) : FV_OK;
}
