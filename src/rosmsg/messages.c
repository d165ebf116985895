#include "rosmsg/messages.h"

#include "base/maths.h"

#include <string.h>

/* Each layout lives in a function, so that its fields can call their struct `self`. */
#define PRIMITIVE(name, c_type)                                                                    \
    static const fv_msg_layout *layout_of_##name(void) {                                           \
        static const fv_msg_layout layout = {#name, sizeof(c_type), NULL, 0};                      \
        return &layout;                                                                            \
    }
FV_MSG_PRIMITIVES(PRIMITIVE)

#define ARRAY(type, name, length) {#name, FV_MSG(type), offsetof(self, name), length},
#define ONE(type, name) ARRAY(type, name, 1)
#define LIST(type, name) ARRAY(type, name, 0)
#define MESSAGE(name, ros_name, members)                                                           \
    static const fv_msg_layout *layout_of_##name(void) {                                           \
        typedef fv_msg_##name self;                                                                \
        static const fv_msg_field fields[] = {members};                                            \
        static const fv_msg_layout layout = {ros_name, sizeof(self), fields, FV_COUNT(fields)};    \
        return &layout;                                                                            \
    }
#include "rosmsg/messages.def"
#undef MESSAGE

#define MESSAGE(name, ...) layout_of_##name,
static const fv_msg_layout *(*const LAYOUTS[])(void) = {FV_MSG_PRIMITIVES(MESSAGE)
#include "rosmsg/messages.def" // NOLINT(readability-duplicate-include)
};

const fv_msg_layout *fv_msg_layout_of(fv_msg_kind kind) {
    return LAYOUTS[kind]();
}

const char *fv_msg_name(fv_msg_kind kind) {
    return fv_msg_layout_of(kind)->name;
}

fv_msg_kind fv_msg_kind_named(const char *name) {
    for (fv_msg_kind kind = 0; kind < FV_MSG_KINDS; kind++)
        if (fv_msg_layout_of(kind)->fields && strcmp(fv_msg_name(kind), name) == 0) return kind;
    return FV_MSG_KINDS;
}

static const double NANOSECONDS = 1e9;

double fv_msg_seconds(fv_msg_time time) {
    return time.sec + time.nanosec / NANOSECONDS;
}

fv_msg_time fv_msg_time_at(double seconds) {
    seconds = fmin(fmax(seconds, INT32_MIN), INT32_MAX);
    double whole = floor(seconds), part = round((seconds - whole) * NANOSECONDS);
    return part < NANOSECONDS ? (fv_msg_time){(int32_t)whole, (uint32_t)part}
                              : (fv_msg_time){(int32_t)whole + 1, 0};
}

fv_msg_duration fv_msg_duration_of(double seconds) {
    fv_msg_time time = fv_msg_time_at(seconds);
    return (fv_msg_duration){time.sec, time.nanosec};
}
