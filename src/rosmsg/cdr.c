/* Plain CDR, version 1 (OMG DDS-XTypes 1.3, section 7.4.1). After a 4-byte header, each number is
 * aligned to its own size, counted from the header's end. A list starts with its count, and a text
 * with its length, which includes the final zero.
 *
 * Each direction walks a message twice: to check and measure it, and then to fill one block. */
#include "rosmsg/messages.h"

#include "base/maths.h"

#include <string.h>

enum { HEADER_SIZE = 4, WORD = 4, PLAIN_BIG_ENDIAN = 0, PLAIN_LITTLE_ENDIAN = 1 };
enum { NATIVE = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? PLAIN_BIG_ENDIAN : PLAIN_LITTLE_ENDIAN };

static size_t round_up(size_t offset, size_t alignment) {
    return fv_divide_up(offset, alignment) * alignment;
}

typedef struct {
    const uint8_t *data;
    size_t size, at;
    bool swapped;
    uint8_t *block; /* NULL while measuring, and then so is every destination. */
    size_t used;
    const char *field; /* The last one begun. */
} reader;

static uint8_t *claim(reader *in, size_t size) {
    size_t start = round_up(in->used, _Alignof(max_align_t));
    in->used = start + size;
    return in->block ? in->block + start : NULL;
}

static void swap_bytes(uint8_t *numbers, size_t count, size_t width) {
    for (uint8_t *number = numbers; number < numbers + count * width; number += width)
        for (size_t low = 0, high = width - 1; low < high; low++, high--) {
            uint8_t kept = number[low];
            number[low] = number[high];
            number[high] = kept;
        }
}

static bool read_numbers(reader *in, size_t count, size_t width, void *to) {
    if (count == 0) return true; /* No padding comes before nothing. */
    size_t start = round_up(in->at, width);
    if (start > in->size || count > (in->size - start) / width) return false;
    in->at = start + count * width;
    if (to) memcpy(to, in->data + start, count * width);
    if (to && in->swapped && width > 1) swap_bytes(to, count, width);
    return true;
}

/* Every item takes at least a byte, so a count past what is left is false. */
static bool read_count(reader *in, uint32_t *count) {
    return read_numbers(in, 1, sizeof *count, count) && *count <= in->size - in->at;
}

static bool read_text(reader *in, uint8_t *to) {
    uint32_t length;
    if (!read_count(in, &length) || (length && in->data[in->at + length - 1] != 0)) return false;
    uint8_t *text = claim(in, FV_MAX(length, 1));
    if (to) {
        text[0] = 0;
        memcpy(to, &text, sizeof text);
    }
    return read_numbers(in, length, 1, text);
}

static bool read_values(reader *in, fv_msg_kind kind, size_t count, uint8_t *to);

// NOLINTNEXTLINE(misc-no-recursion): as deep as messages.def nests, whatever the bytes say.
static bool read_field(reader *in, const fv_msg_field *field, uint8_t *to) {
    in->field = field->name;
    if (field->length) return read_values(in, field->kind, field->length, to);
    uint32_t count;
    if (!read_count(in, &count)) return false;
    uint8_t *items = claim(in, count * fv_msg_layout_of(field->kind)->size);
    if (to) memcpy(to, &(fv_msg_list){items, count}, sizeof(fv_msg_list));
    return read_values(in, field->kind, count, items);
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool read_values(reader *in, fv_msg_kind kind, size_t count, uint8_t *to) {
    const fv_msg_layout *layout = fv_msg_layout_of(kind);
    if (!layout->fields && kind != FV_MSG(text)) {
        if (!read_numbers(in, count, layout->size, to)) return false;
        for (size_t i = 0; to && kind == FV_MSG(boolean) && i < count; i++) to[i] = to[i] != 0;
        return true;
    }
    for (size_t i = 0; i < count; i++) {
        uint8_t *item = to ? to + i * layout->size : NULL;
        if (!layout->fields && !read_text(in, item)) return false;
        for (size_t f = 0; layout->fields && f < layout->field_count; f++)
            if (!read_field(in, &layout->fields[f], item ? item + layout->fields[f].offset : NULL))
                return false;
    }
    return true;
}

static bool read_message(reader *in, fv_msg_kind kind) {
    in->at = in->used = 0;
    return read_values(in, kind, 1, claim(in, fv_msg_layout_of(kind)->size));
}

fv_status fv_msg_decode(fv_msg_kind kind, const void *data, size_t size, void *message_address,
                        fv_error *err) {
    const uint8_t *bytes = data;
    reader in = {0};
    memcpy(message_address, &in.block, sizeof in.block);
    if (size < HEADER_SIZE || bytes[0] != 0 || bytes[1] > PLAIN_LITTLE_ENDIAN)
        return fv_fail(err, FV_ERR_FORMAT, "a %s is not in plain CDR", fv_msg_name(kind));
    in = (reader){bytes + HEADER_SIZE, size - HEADER_SIZE, .swapped = bytes[1] != NATIVE};
    if (!read_message(&in, kind))
        return fv_fail(err, FV_ERR_FORMAT, "a %s of %zu bytes is damaged or cut short at `%s`",
                       fv_msg_name(kind), size, in.field);
    in.block = fv_alloc(in.used, 1);
    if (!in.block) return fv_out_of_memory(err);
    read_message(&in, kind);
    memcpy(message_address, &in.block, sizeof in.block);
    return FV_OK;
}

typedef struct {
    uint8_t *data; /* NULL while measuring. */
    size_t at;
} writer;

static void pad(writer *out, size_t alignment) {
    size_t end = round_up(out->at, alignment);
    if (out->data) memset(out->data + out->at, 0, end - out->at);
    out->at = end;
}

static void write_numbers(writer *out, size_t count, size_t width, const void *from) {
    if (count == 0) return;
    pad(out, width);
    if (out->data) memcpy(out->data + out->at, from, count * width);
    out->at += count * width;
}

static void write_count(writer *out, size_t count) {
    write_numbers(out, 1, sizeof(uint32_t), &(uint32_t){(uint32_t)count});
}

static void write_text(writer *out, const uint8_t *from) {
    const char *text;
    memcpy(&text, from, sizeof text);
    if (!text) text = "";
    size_t length = strlen(text) + 1;
    write_count(out, length);
    write_numbers(out, length, 1, text);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void write_values(writer *out, fv_msg_kind kind, size_t count, const uint8_t *from) {
    const fv_msg_layout *layout = fv_msg_layout_of(kind);
    if (!layout->fields && kind != FV_MSG(text)) {
        write_numbers(out, count, layout->size, from);
        return;
    }
    for (size_t i = 0; i < count; i++, from += layout->size) {
        if (!layout->fields) write_text(out, from);
        for (size_t f = 0; layout->fields && f < layout->field_count; f++) {
            const fv_msg_field *field = &layout->fields[f];
            fv_msg_list values = {from + field->offset, field->length};
            if (field->length == 0) {
                memcpy(&values, from + field->offset, sizeof values);
                write_count(out, values.count);
            }
            write_values(out, field->kind, values.count, values.items);
        }
    }
}

fv_status fv_msg_encode(fv_msg_kind kind, const void *message, fv_bytes *bytes, fv_error *err) {
    *bytes = (fv_bytes){0};
    writer out = {0};
    write_values(&out, kind, 1, message);
    size_t size = HEADER_SIZE + out.at;
    if (size > INT32_MAX)
        return fv_fail(err, FV_ERR_LIMIT, "a %s of %zu bytes is too large", fv_msg_name(kind),
                       size);
    uint8_t *data = fv_alloc(round_up(size, WORD), 1);
    if (!data) return fv_out_of_memory(err);
    memcpy(data, (uint8_t[]){0, NATIVE, 0, 0}, HEADER_SIZE);
    out = (writer){data + HEADER_SIZE, 0};
    write_values(&out, kind, 1, message);
    pad(&out, WORD);
    *bytes = (fv_bytes){data, size};
    return FV_OK;
}
