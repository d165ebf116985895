#include "dds/cyclone/raw_type.h"

#include "base/alloc.h"
#include "base/clock.h"

#include <dds/ddsi/ddsi_serdata.h>
#include <dds/ddsi/ddsi_sertype.h>
#include <dds/ddsi/q_radmin.h>

#include <string.h>

enum { WIRE_ALIGNMENT = 4 };

typedef struct {
    struct ddsi_serdata base;
    double arrival;
    size_t size;
    uint8_t data[];
} raw_sample;

static raw_sample *new_sample(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind,
                              size_t size) {
    raw_sample *sample = fv_alloc(sizeof *sample + size + WIRE_ALIGNMENT, 1);
    if (!sample) return NULL;
    ddsi_serdata_init(&sample->base, type, kind);
    sample->base.hash = type->serdata_basehash;
    sample->arrival = fv_steady_time();
    sample->size = size;
    memset(sample->data + size, 0, WIRE_ALIGNMENT); /* Cyclone sends whole words. */
    return sample;
}

static struct ddsi_serdata *from_fragments(const struct ddsi_sertype *type,
                                           enum ddsi_serdata_kind kind,
                                           const struct nn_rdata *fragment, size_t size) {
    raw_sample *sample = new_sample(type, kind, size);
    if (!sample) return NULL;
    size_t filled = 0;
    /* Fragments may overlap. */
    for (; fragment && fragment->min <= filled; fragment = fragment->nextfrag) {
        size_t end = fragment->maxp1 < size ? fragment->maxp1 : size;
        if (end <= filled) continue;
        const uint8_t *bytes = NN_RMSG_PAYLOADOFF(fragment->rmsg, NN_RDATA_PAYLOAD_OFF(fragment));
        memcpy(sample->data + filled, bytes + (filled - fragment->min), end - filled);
        filled = end;
    }
    sample->size = filled;
    return &sample->base;
}

static struct ddsi_serdata *from_pieces(const struct ddsi_sertype *type,
                                        enum ddsi_serdata_kind kind, ddsrt_msg_iovlen_t count,
                                        const ddsrt_iovec_t *pieces, size_t size) {
    raw_sample *sample = new_sample(type, kind, size);
    if (!sample) return NULL;
    size_t filled = 0;
    for (ddsrt_msg_iovlen_t i = 0; i < count && filled < size; i++) {
        size_t length = pieces[i].iov_len < size - filled ? pieces[i].iov_len : size - filled;
        memcpy(sample->data + filled, pieces[i].iov_base, length);
        filled += length;
    }
    return &sample->base;
}

static struct ddsi_serdata *empty_key(const struct ddsi_sertype *type) {
    return (struct ddsi_serdata *)new_sample(type, SDK_KEY, 0);
}

static struct ddsi_serdata *from_key_hash(const struct ddsi_sertype *type,
                                          const struct ddsi_keyhash *hash) {
    (void)hash;
    return empty_key(type);
}

static struct ddsi_serdata *from_message(const struct ddsi_sertype *type,
                                         enum ddsi_serdata_kind kind, const void *given) {
    if (kind != SDK_DATA) return empty_key(type);
    const fv_dds_message *message = given;
    ddsrt_iovec_t whole = {(void *)message->data, message->size};
    return from_pieces(type, kind, 1, &whole, message->size);
}

static struct ddsi_serdata *to_untyped(const struct ddsi_serdata *sample) {
    struct ddsi_serdata *key = empty_key(sample->type);
    if (key) key->type = NULL;
    return key;
}

/* RTPS carries whole words. */
static uint32_t padded_size(const struct ddsi_serdata *sample) {
    size_t size = ((const raw_sample *)sample)->size;
    return (uint32_t)((size + WIRE_ALIGNMENT - 1) / WIRE_ALIGNMENT * WIRE_ALIGNMENT);
}

static void copy_bytes(const struct ddsi_serdata *sample, size_t offset, size_t size, void *to) {
    memcpy(to, ((const raw_sample *)sample)->data + offset, size);
}

static struct ddsi_serdata *lend_bytes(const struct ddsi_serdata *sample, size_t offset,
                                       size_t size, ddsrt_iovec_t *loan) {
    *loan = (ddsrt_iovec_t){((raw_sample *)sample)->data + offset, size};
    return ddsi_serdata_ref(sample);
}

static void return_bytes(struct ddsi_serdata *sample, const ddsrt_iovec_t *loan) {
    (void)loan;
    ddsi_serdata_unref(sample);
}

static void free_sample(struct ddsi_serdata *sample) {
    fv_free(sample);
}

static bool same_key(const struct ddsi_serdata *a, const struct ddsi_serdata *b) {
    (void)a, (void)b;
    return true;
}

static void key_hash(const struct ddsi_serdata *sample, struct ddsi_keyhash *hash, bool md5) {
    (void)sample, (void)md5;
    memset(hash, 0, sizeof *hash);
}

/* For Cyclone's trace. */
static size_t print_sample(const struct ddsi_sertype *type, const struct ddsi_serdata *sample,
                           char *text, size_t room) {
    (void)type;
    return (size_t)snprintf(text, room, "%zu bytes", ((const raw_sample *)sample)->size);
}

/* The calls that turn bytes into a struct are left out, since only dds_takecdr is used. */
static const struct ddsi_serdata_ops sample_calls = {
    .eqkey = same_key,
    .get_size = padded_size,
    .from_ser = from_fragments,
    .from_ser_iov = from_pieces,
    .from_keyhash = from_key_hash,
    .from_sample = from_message,
    .to_ser = copy_bytes,
    .to_ser_ref = lend_bytes,
    .to_ser_unref = return_bytes,
    .to_untyped = to_untyped,
    .free = free_sample,
    .print = print_sample,
    .get_keyhash = key_hash,
};

static void free_type(struct ddsi_sertype *type) {
    ddsi_sertype_fini(type);
    fv_free(type);
}

/* Cyclone has compared the names, and a raw type holds nothing else. */
static bool same_type(const struct ddsi_sertype *a, const struct ddsi_sertype *b) {
    (void)a, (void)b;
    return true;
}

static uint32_t type_hash(const struct ddsi_sertype *type) {
    (void)type;
    return 0;
}

static const struct ddsi_sertype_ops type_calls = {
    .version = ddsi_sertype_v0, .free = free_type, .equal = same_type, .hash = type_hash};

dds_entity_t fv_raw_topic(dds_entity_t participant, const char *topic, const char *type) {
    struct ddsi_sertype *raw = fv_alloc_zero(1, sizeof *raw);
    if (!raw) return DDS_RETCODE_OUT_OF_RESOURCES;
    ddsi_sertype_init_flags(raw, type, &type_calls, &sample_calls,
                            DDSI_SERTYPE_FLAG_TOPICKIND_NO_KEY);
    raw->allowed_data_representation = DDS_DATA_REPRESENTATION_FLAG_XCDR1;
    dds_entity_t made = dds_create_topic_sertype(participant, topic, &raw, NULL, NULL, NULL);
    if (made < 0) free_type(raw);
    return made;
}

fv_dds_message fv_raw_message(const struct ddsi_serdata *sample) {
    const raw_sample *raw = (const raw_sample *)sample;
    return (fv_dds_message){raw->data, raw->size, raw->arrival};
}
