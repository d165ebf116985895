/* rosbag2's MCAP storage. The summary is used if it is there, and the indexes never: a recording
 * that was cut off has neither. Chunks may overlap in time, so their messages are merged. */
#include "io/bag/storage.h"

#include "base/maths.h"
#include "io/bag/mcap_file.h"
#include "io/file.h"

#include <stdlib.h>

/* Past this many waiting bytes, order gives way to memory. */
enum { IDS = 65536, MOST_WAITING_BYTES = 128 << 20, LONGEST_NAME = 1024 };

typedef struct {
    uint64_t time, sequence;
    size_t topic;
    fv_bytes bytes;
} waiting;

typedef struct {
    fv_contents *contents;
    fv_mcap_file file;
    char *types[IDS];       /* By schema. */
    uint32_t channels[IDS]; /* One more than the topic's index, or 0. */
    size_t types_end, channel_count;
    bool counted;

    size_t next_block;
    waiting *queue; /* The earliest is last. */
    size_t count, capacity, waiting_bytes;
    uint64_t sequence;
    fv_bytes lent;
} mcap;

typedef fv_status (*visitor)(mcap *bag, int kind, fv_mcap_fields *record, fv_error *err);

static void close_mcap(void *self) {
    mcap *bag = self;
    if (!bag) return;
    fv_mcap_close(&bag->file);
    for (size_t i = 0; i < bag->types_end; i++) fv_free(bag->types[i]);
    while (bag->count) fv_bytes_free(&bag->queue[--bag->count].bytes);
    fv_bytes_free(&bag->lent);
    fv_free(bag->queue);
    fv_free(bag);
}

static fv_status visit_block(mcap *bag, size_t block, visitor visit, fv_error *err) {
    fv_mcap_fields records, record;
    FV_TRY(fv_mcap_load(&bag->file, &bag->file.blocks[block], &records, err));
    for (int kind; fv_mcap_record(&records, &kind, &record);) {
        FV_TRY(visit(bag, kind, &record, err));
        bag->file.damaged |= record.overrun;
    }
    bag->contents->damaged |= bag->file.damaged || records.overrun;
    return FV_OK;
}

static char *read_text(fv_mcap_fields *record) {
    fv_bytes text = fv_mcap_bytes(record, 4);
    return fv_format("%.*s", (int)FV_MIN(text.size, LONGEST_NAME), (const char *)text.data);
}

static size_t read_topic(const mcap *bag, fv_mcap_fields *record) {
    uint32_t known = bag->channels[fv_mcap_number(record, 2)];
    return known ? known - 1 : FV_NO_TOPIC;
}

static fv_status learn_schema(mcap *bag, fv_mcap_fields *record, fv_error *err) {
    size_t id = fv_mcap_number(record, 2);
    char **type = &bag->types[id];
    bag->types_end = FV_MAX(bag->types_end, id + 1);
    if (!*type) *type = read_text(record);
    return *type ? FV_OK : fv_out_of_memory(err);
}

static fv_status learn_channel(mcap *bag, fv_mcap_fields *record, fv_error *err) {
    uint64_t id = fv_mcap_number(record, 2), schema = fv_mcap_number(record, 2);
    if (bag->channels[id] || (schema && !bag->types[schema])) return FV_OK;
    FV_OWNED char *name = read_text(record), *format = read_text(record);
    if (!name || !format) return fv_out_of_memory(err);
    size_t index;
    FV_TRY(fv_contents_enter(bag->contents, name, schema ? bag->types[schema] : "no type", format,
                             &index, err));
    bag->channels[id] = index == FV_NO_TOPIC ? 0 : (uint32_t)index + 1;
    bag->channel_count++;
    return FV_OK;
}

static fv_status learn_names(mcap *bag, int kind, fv_mcap_fields *record, fv_error *err) {
    if (kind == FV_MCAP_SCHEMA) return learn_schema(bag, record, err);
    return kind == FV_MCAP_CHANNEL ? learn_channel(bag, record, err) : FV_OK;
}

/* They count only if every channel is known, and is listed. */
static fv_status read_statistics(mcap *bag, int kind, fv_mcap_fields *record, fv_error *err) {
    (void)err;
    if (kind != FV_MCAP_STATISTICS || bag->counted) return FV_OK;
    enum { MESSAGES = 8, SCHEMAS = 2, CHANNELS = 4, LATER_FIELDS = 7 };
    fv_mcap_number(record, MESSAGES);
    fv_mcap_number(record, SCHEMAS);
    uint64_t channels = fv_mcap_number(record, CHANNELS);
    for (int i = 0; i < LATER_FIELDS; i++) fv_mcap_number(record, 4);
    fv_mcap_fields counts = {.rest = fv_mcap_bytes(record, 4)};
    bag->counted = channels == bag->channel_count && counts.rest.size;
    while (bag->counted && counts.rest.size) {
        size_t topic = read_topic(bag, &counts);
        fv_contents_count(bag->contents, topic, fv_mcap_number(&counts, 8));
    }
    return FV_OK;
}

static fv_status count_messages(mcap *bag, int kind, fv_mcap_fields *record, fv_error *err) {
    if (kind == FV_MCAP_MESSAGE) fv_contents_count(bag->contents, read_topic(bag, record), 1);
    return learn_names(bag, kind, record, err);
}

static int by_start(const void *first, const void *second) {
    const fv_mcap_block *a = first, *b = second;
    return a->start != b->start ? FV_ORDER(a->start, b->start) : FV_ORDER(a->offset, b->offset);
}

static fv_status open_mcap(const char *path, fv_contents *contents, void **self, fv_error *err) {
    mcap *bag = *self = fv_alloc_zero(1, sizeof *bag);
    if (!bag) return fv_out_of_memory(err);
    bag->contents = contents;
    fv_mcap_file *file = &bag->file;
    FV_TRY(fv_mcap_open(path, file, err));
    contents->damaged |= file->damaged;
    static const visitor summary[] = {learn_names, read_statistics};
    for (size_t pass = 0; pass < FV_COUNT(summary); pass++)
        for (size_t i = 0; i < file->count; i++)
            if (file->blocks[i].describes) FV_TRY(visit_block(bag, i, summary[pass], err));
    for (size_t i = 0; !bag->counted && i < file->count; i++)
        FV_TRY(visit_block(bag, i, count_messages, err));
    if (file->count) qsort(file->blocks, file->count, sizeof *file->blocks, by_start);
    return FV_OK;
}

static fv_status enqueue(mcap *bag, int kind, fv_mcap_fields *record, fv_error *err) {
    if (kind != FV_MCAP_MESSAGE) return FV_OK;
    waiting message = {.sequence = bag->sequence++, .topic = read_topic(bag, record)};
    fv_mcap_number(record, 4); /* The publisher's own count. */
    message.time = fv_mcap_number(record, 8);
    fv_mcap_number(record, 8); /* When it was published. */
    if (record->overrun || !fv_contents_follows(bag->contents, message.topic)) return FV_OK;
    if (!FV_RESERVE(bag->queue, bag->capacity, bag->count + 1)) return fv_out_of_memory(err);
    message.bytes =
        (fv_bytes){fv_duplicate(record->rest.data, record->rest.size, 1), record->rest.size};
    if (!message.bytes.data) return fv_out_of_memory(err);
    bag->queue[bag->count++] = message;
    bag->waiting_bytes += sizeof message + message.bytes.size;
    return FV_OK;
}

static int latest_first(const void *first, const void *second) {
    const waiting *a = first, *b = second;
    return a->time != b->time ? FV_ORDER(b->time, a->time) : FV_ORDER(b->sequence, a->sequence);
}

static bool next_block_is_due(const mcap *bag) {
    if (bag->next_block == bag->file.count) return false;
    return bag->count == 0 ||
           (bag->file.blocks[bag->next_block].start < bag->queue[bag->count - 1].time &&
            bag->waiting_bytes < MOST_WAITING_BYTES);
}

static fv_status next_in_mcap(void *self, fv_bag_message *message, fv_error *err) {
    mcap *bag = self;
    fv_bytes_free(&bag->lent);
    while (next_block_is_due(bag)) {
        FV_TRY(visit_block(bag, bag->next_block++, enqueue, err));
        if (bag->count) qsort(bag->queue, bag->count, sizeof *bag->queue, latest_first);
    }
    if (bag->count == 0) return FV_OK;
    waiting earliest = bag->queue[--bag->count];
    bag->waiting_bytes -= sizeof earliest + earliest.bytes.size;
    bag->lent = earliest.bytes;
    *message = (fv_bag_message){&bag->contents->topics.items[earliest.topic], earliest.bytes};
    return FV_OK;
}

const fv_storage fv_mcap_storage = {FV_MCAP_MAGIC, open_mcap, next_in_mcap, close_mcap};
