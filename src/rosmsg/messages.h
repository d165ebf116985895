/* ROS 2 messages as plain structs, and as the CDR bytes that DDS and bags both hold. The entry
 * `laser_scan` of messages.def gives the struct fv_msg_laser_scan and the kind FV_MSG(laser_scan).
 *
 *     FV_OWNED fv_msg_laser_scan *scan = NULL;
 *     FV_TRY(fv_msg_decode(FV_MSG(laser_scan), data, size, &scan, err));
 *
 *     fv_msg_tf tf = {.transforms = {&transform, 1}};
 *     FV_TRY(fv_msg_encode(FV_MSG(tf), &tf, &bytes, err)); */
#pragma once

#include "base/alloc.h"

#define FV_MSG_PRIMITIVES(EACH)                                                                    \
    EACH(boolean, bool)                                                                            \
    EACH(int8, int8_t)                                                                             \
    EACH(uint8, uint8_t)                                                                           \
    EACH(int32, int32_t)                                                                           \
    EACH(uint32, uint32_t)                                                                         \
    EACH(float32, float)                                                                           \
    EACH(float64, double)                                                                          \
    EACH(text, const char *)

#define PRIMITIVE(name, c_type) typedef c_type fv_msg_##name;
FV_MSG_PRIMITIVES(PRIMITIVE)
#undef PRIMITIVE

// NOLINTBEGIN(bugprone-macro-parentheses): these declare members.
#define ONE(type, name) fv_msg_##type name;
#define ARRAY(type, name, length) fv_msg_##type name[length];
#define LIST(type, name)                                                                           \
    struct {                                                                                       \
        const fv_msg_##type *items;                                                                \
        size_t count;                                                                              \
    } name;
#define MESSAGE(name, ros_name, fields)                                                            \
    typedef struct {                                                                               \
        fields                                                                                     \
    } fv_msg_##name;
// NOLINTEND(bugprone-macro-parentheses)
#include "rosmsg/messages.def"
#undef ONE
#undef ARRAY
#undef LIST
#undef MESSAGE

#define FV_MSG(name) fv_msg_kind_##name
#define MESSAGE(name, ...) FV_MSG(name),
typedef enum {
    FV_MSG_PRIMITIVES(MESSAGE)
#include "rosmsg/messages.def" // NOLINT(readability-duplicate-include)
        FV_MSG_KINDS
} fv_msg_kind;
#undef MESSAGE

enum { FV_MARKER_CUBE = 1, FV_MARKER_SPHERE = 2, FV_MARKER_TEXT = 9 };
enum { FV_MARKER_ADD = 0, FV_MARKER_DELETE_ALL = 3 };
enum { FV_BUMPER_FORWARD = 1, FV_BUMPER_BACKWARD = 2 };
enum {
    FV_HAZARD_BACKUP_LIMIT,
    FV_HAZARD_BUMP,
    FV_HAZARD_CLIFF,
    FV_HAZARD_STALL,
    FV_HAZARD_WHEEL_DROP,
    FV_HAZARD_PROXIMITY
};

/** Reads CDR of either byte order, from its 4-byte header on, and sets the pointer at
 *  `message_address`. The message is one block, for fv_free, and borrows nothing; its size is at
 *  most a small multiple of `size`. Bytes past its end are ignored, so of the two kinds of
 *  participant_info try the wider first. FV_ERR_FORMAT if it is malformed. */
fv_status fv_msg_decode(fv_msg_kind kind, const void *data, size_t size, void *message_address,
                        fv_error *err);

/** Writes CDR in this machine's byte order. A NULL text is an empty one. Past `bytes->size` lie
 *  zeros up to a multiple of 4, since DDS sends whole words. */
fv_status fv_msg_encode(fv_msg_kind kind, const void *message, fv_bytes *bytes, fv_error *err);

/** Such as "sensor_msgs/msg/LaserScan". */
const char *fv_msg_name(fv_msg_kind kind);
/** The first kind of that name, or FV_MSG_KINDS. */
fv_msg_kind fv_msg_kind_named(const char *name);

double fv_msg_seconds(fv_msg_time time);
/** Times that the message cannot hold are clamped. */
fv_msg_time fv_msg_time_at(double seconds);
fv_msg_duration fv_msg_duration_of(double seconds);

typedef struct {
    const char *name;
    fv_msg_kind kind;
    size_t offset;
    size_t length; /**< 1 for a single value, n for an array, and 0 for a list. */
} fv_msg_field;

/** How a kind lies in memory. A primitive has no fields. */
typedef struct {
    const char *name;
    size_t size;
    const fv_msg_field *fields;
    size_t field_count;
} fv_msg_layout;

/** Every LIST lies in memory as this does. */
typedef struct {
    const void *items;
    size_t count;
} fv_msg_list;

const fv_msg_layout *fv_msg_layout_of(fv_msg_kind kind);
