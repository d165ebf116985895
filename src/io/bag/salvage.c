/* The layouts are those of sqlite.org/fileformat2.html, sections 1.3, 1.6, 1.7 and 2.1. A recorder
 * only appends, so the leaves lie in the order of their rows. */
#include "io/bag/salvage.h"

#include "base/maths.h"
#include "io/bag/unpack.h"
#include "io/file.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE_SIZE_AT = 16, RESERVED_AT = 20, PAGE_COUNT_AT = 28, FILE_HEADER = 32 };
enum { SMALLEST_PAGE = 512, LARGEST_PAGE = 65536, PAGE_NUMBER = 4 };
enum { TABLE_LEAF = 13, CELL_COUNT_AT = 3, LEAF_HEADER = 8 };

static uint64_t big_endian(const uint8_t *bytes, size_t width) {
    uint64_t number = 0;
    for (size_t i = 0; i < width; i++) number = number << 8 | bytes[i];
    return number;
}

/* Seven bits in each byte, but for a ninth. At the end of `bytes` it gives what it has. */
static uint64_t take_varint(fv_bytes *bytes) {
    uint64_t number = 0;
    for (int i = 0; i < 9 && bytes->size; i++) {
        uint8_t byte = *bytes->data++;
        bytes->size--;
        number = i == 8 ? number << 8 | byte : number << 7 | (byte & INT8_MAX);
        if (byte <= INT8_MAX) break;
    }
    return number;
}

fv_status fv_salvage_open(const char *path, fv_salvage *salvage, fv_error *err) {
    uint8_t header[FILE_HEADER] = {0};
    struct stat about;
    salvage->file = fopen(path, "rbe");
    if (!salvage->file || fstat(fileno(salvage->file), &about) != 0)
        return fv_file_failure(path, "open it", err);
    bool has_header = fread(header, sizeof header, 1, salvage->file) == 1;
    size_t size = big_endian(header + PAGE_SIZE_AT, 2);
    salvage->page_size = size == 1 ? LARGEST_PAGE : FV_MAX(size, SMALLEST_PAGE);
    salvage->usable = salvage->page_size - header[RESERVED_AT];
    salvage->pages = (size_t)about.st_size / salvage->page_size;
    salvage->cut_short = !has_header || salvage->pages < big_endian(header + PAGE_COUNT_AT, 4);
    salvage->leaf = fv_alloc_zero(salvage->page_size, 1);
    return salvage->leaf ? FV_OK : fv_out_of_memory(err);
}

void fv_salvage_close(fv_salvage *salvage) {
    if (salvage->file) fclose(salvage->file);
    fv_free(salvage->leaf);
    fv_free(salvage->record);
}

/* Pages count from 1. */
static bool read_page(const fv_salvage *salvage, size_t page, size_t from, void *to, size_t size) {
    off_t offset = (off_t)((page - 1) * salvage->page_size + from);
    return page > 0 && pread(fileno(salvage->file), to, size, offset) == (ssize_t)size;
}

/* How much of a record lies in its leaf. The rest is in a chain of pages. */
static size_t local_size(size_t usable, size_t size) {
    size_t most = usable - 35, least = (usable - 12) * 32 / 255 - 23;
    if (size <= most) return size;
    size_t even = least + (size - least) % (usable - PAGE_NUMBER);
    return even <= most ? even : least;
}

/* `record` stays empty if a part of it is lost. */
static fv_status read_record(fv_salvage *salvage, size_t offset, fv_bytes *record, fv_error *err) {
    if (offset >= salvage->usable) return FV_OK;
    fv_bytes cell = {salvage->leaf + offset, salvage->usable - offset};
    uint64_t size = take_varint(&cell);
    take_varint(&cell); /* The row's id. */
    if (size == 0 || size > FV_MIN(FV_BAG_MAX_RECORD, salvage->pages * salvage->page_size))
        return FV_OK;
    size_t done = local_size(salvage->usable, size);
    if (done + (done < size ? PAGE_NUMBER : 0) > cell.size) return FV_OK;
    if (!FV_RESERVE(salvage->record, salvage->capacity, size)) return fv_out_of_memory(err);
    memcpy(salvage->record, cell.data, done);
    uint8_t next[PAGE_NUMBER];
    if (done < size) memcpy(next, cell.data + done, sizeof next);
    while (done < size) {
        size_t page = big_endian(next, sizeof next);
        size_t part = FV_MIN(size - done, salvage->usable - PAGE_NUMBER);
        if (!read_page(salvage, page, 0, next, sizeof next) ||
            !read_page(salvage, page, PAGE_NUMBER, salvage->record + done, part))
            return FV_OK;
        done += part;
    }
    *record = (fv_bytes){salvage->record, size};
    return FV_OK;
}

/* A message's row is its id, which is stored as NULL, two integers and a blob. */
static bool parse_message(fv_bytes record, int64_t *topic_id, fv_bytes *data) {
    enum { CONSTANT_ONE = 9, FIRST_BLOB = 12 };
    static const size_t widths[CONSTANT_ONE + 1] = {0, 1, 2, 3, 4, 6, 8, 8, 0, 0};
    fv_bytes rest = record;
    uint64_t header = take_varint(&rest), id = take_varint(&rest), topic = take_varint(&rest);
    uint64_t time = take_varint(&rest), blob = take_varint(&rest);
    if (header != record.size - rest.size || id != 0 || topic > CONSTANT_ONE ||
        time > CONSTANT_ONE || blob < FIRST_BLOB || blob % 2)
        return false;
    size_t size = (blob - FIRST_BLOB) / 2;
    if (rest.size != widths[topic] + widths[time] + size) return false;
    *topic_id = topic == CONSTANT_ONE ? 1 : (int64_t)big_endian(rest.data, widths[topic]);
    *data = (fv_bytes){rest.data + rest.size - size, size};
    return true;
}

static size_t cell_count(const fv_salvage *salvage) {
    size_t stated = big_endian(salvage->leaf + CELL_COUNT_AT, 2);
    return salvage->leaf[0] == TABLE_LEAF ? FV_MIN(stated, (salvage->usable - LEAF_HEADER) / 2) : 0;
}

fv_status fv_salvage_next(fv_salvage *salvage, int64_t *topic_id, fv_bytes *data, fv_error *err) {
    *data = (fv_bytes){0};
    do {
        while (salvage->cell < cell_count(salvage)) {
            fv_bytes record = {0};
            size_t offset = big_endian(salvage->leaf + LEAF_HEADER + 2 * salvage->cell++, 2);
            FV_TRY(read_record(salvage, offset, &record, err));
            if (parse_message(record, topic_id, data)) return FV_OK;
        }
        salvage->cell = 0;
    } while (read_page(salvage, ++salvage->page, 0, salvage->leaf, salvage->page_size));
    salvage->page = 0;
    salvage->leaf[0] = 0;
    return FV_OK;
}
