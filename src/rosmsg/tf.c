#include "rosmsg/tf.h"

#include "base/maths.h"

#include <string.h>

enum { MAX_FRAMES = 4096, MAX_SAMPLES = 32768, NONE = -1 };
static const double HISTORY_SECONDS = 30;
/* A stamp that is older than the newest by less is a late message, and by more a new clock. */
static const double JUMP_SECONDS = 1;

typedef enum { MOVING, STATIC, FROM_ODOMETRY } link_kind;

typedef struct {
    double time;
    fv_msg_transform transform;
} sample;

/* A frame, and its link to its parent. */
typedef struct {
    char *name;
    int parent;
    link_kind kind;
    bool holds_odometry;
    sample *samples; /* In order of time. There is at least one if it has a parent. */
    size_t count, capacity;
} node;

struct fv_tf {
    node *nodes;
    size_t count, capacity, jumps;
};

fv_status fv_tf_create(fv_tf **tf, fv_error *err) {
    *tf = fv_alloc_zero(1, sizeof **tf);
    return *tf ? FV_OK : fv_out_of_memory(err);
}

void fv_tf_destroy(fv_tf *tf) {
    if (!tf) return;
    for (size_t i = 0; i < tf->count; i++) {
        fv_free(tf->nodes[i].name);
        fv_free(tf->nodes[i].samples);
    }
    fv_free(tf->nodes);
    fv_free(tf);
}

static const char *bare(const char *name) {
    return name + (name[0] == '/');
}

static int index_of(const fv_tf *tf, const char *name) {
    for (size_t i = 0; i < tf->count; i++)
        if (strcmp(tf->nodes[i].name, bare(name)) == 0) return (int)i;
    return NONE;
}

static fv_status find_or_add(fv_tf *tf, const char *name, int *index, fv_error *err) {
    *index = index_of(tf, name);
    if (*index != NONE) return FV_OK;
    if (!*bare(name)) return fv_fail(err, FV_ERR_FORMAT, "a transform's frame has no name");
    if (tf->count == MAX_FRAMES)
        return fv_fail(err, FV_ERR_FORMAT, "tf holds more than %d frames", MAX_FRAMES);
    if (!FV_RESERVE(tf->nodes, tf->capacity, tf->count + 1)) return fv_out_of_memory(err);
    char *copy = fv_duplicate_text(bare(name));
    if (!copy) return fv_out_of_memory(err);
    *index = (int)tf->count;
    tf->nodes[tf->count++] = (node){.name = copy, .parent = NONE};
    return FV_OK;
}

static bool descends_from(const fv_tf *tf, int frame, int ancestor) {
    while (frame != NONE && frame != ancestor) frame = tf->nodes[frame].parent;
    return frame != NONE;
}

/* The first sample that is not before `time`, or the count. */
static size_t first_from(const node *link, double time) {
    size_t low = 0, high = link->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (link->samples[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Old samples go in batches, so that each is moved only once or twice. */
static void forget_old(node *link, double now) {
    size_t old =
        link->count == MAX_SAMPLES ? link->count / 2 : first_from(link, now - HISTORY_SECONDS);
    if (old < 2 || old < link->count / 2) return;
    old--; /* The last of them still bounds the times after it. */
    link->count -= old;
    memmove(link->samples, link->samples + old, link->count * sizeof *link->samples);
}

static void insert(node *link, sample fresh) {
    size_t at = first_from(link, fresh.time);
    if (at == link->count || link->samples[at].time != fresh.time)
        memmove(link->samples + at + 1, link->samples + at, (link->count++ - at) * sizeof fresh);
    link->samples[at] = fresh;
}

static fv_status link_frames(fv_tf *tf, int parent, int child, link_kind kind, sample fresh,
                             fv_error *err) {
    node *link = &tf->nodes[child];
    if (!fv_transform_normalise(&fresh.transform))
        return fv_fail(err, FV_ERR_FORMAT, "the transform of frame %s is not a pose", link->name);
    if (descends_from(tf, parent, child))
        return fv_fail(err, FV_ERR_FORMAT, "frame %s would be its own ancestor", link->name);
    if (!FV_RESERVE(link->samples, link->capacity, link->count + 1)) return fv_out_of_memory(err);
    if (kind == STATIC || kind != link->kind || parent != link->parent) link->count = 0;
    if (link->count && fresh.time < link->samples[link->count - 1].time - JUMP_SECONDS) {
        link->count = 0;
        tf->jumps++;
    }
    link->parent = parent;
    link->kind = kind;
    forget_old(link, fresh.time);
    insert(link, fresh);
    return FV_OK;
}

static fv_status add_one(fv_tf *tf, const fv_msg_transform_stamped *message, link_kind kind,
                         fv_error *err) {
    int parent, child;
    FV_TRY(find_or_add(tf, message->header.frame_id, &parent, err));
    FV_TRY(find_or_add(tf, message->child_frame_id, &child, err));
    sample fresh = {fv_msg_seconds(message->header.stamp), message->transform};
    return link_frames(tf, parent, child, kind, fresh, err);
}

fv_status fv_tf_add(fv_tf *tf, const fv_msg_tf *message, bool is_static, fv_error *err) {
    fv_status status = FV_OK;
    for (size_t i = 0; i < message->transforms.count && status != FV_ERR_MEMORY; i++) {
        fv_status added =
            add_one(tf, &message->transforms.items[i], is_static ? STATIC : MOVING, err);
        if (added != FV_OK) status = added;
    }
    return status;
}

static fv_tf_answer link_at(const node *link, double time, fv_msg_transform *transform) {
    size_t next = first_from(link, time);
    const sample *after = &link->samples[FV_MIN(next, link->count - 1)];
    *transform = after->transform;
    if (link->kind == STATIC || after->time == time || time == INFINITY) return FV_TF_FOUND;
    if (next == link->count) return FV_TF_NOT_YET;
    if (next == 0) return FV_TF_FORGOTTEN;
    const sample *before = after - 1;
    *transform = fv_transform_blend(before->transform, after->transform,
                                    (time - before->time) / (after->time - before->time));
    return FV_TF_FOUND;
}

/* `frame` as seen in its `ancestor`. The answer can only get worse. */
static fv_msg_transform climb(const fv_tf *tf, int frame, int ancestor, double time,
                              fv_tf_answer *answer) {
    fv_msg_transform total = FV_TRANSFORM_IDENTITY, step;
    for (; frame != ancestor; frame = tf->nodes[frame].parent) {
        fv_tf_answer found = link_at(&tf->nodes[frame], time, &step);
        *answer = FV_MAX(*answer, found);
        total = fv_transform_compose(step, total);
    }
    return total;
}

fv_tf_answer fv_tf_find(const fv_tf *tf, const char *frame, const char *child, double time,
                        fv_msg_transform *transform) {
    *transform = FV_TRANSFORM_IDENTITY;
    if (strcmp(bare(frame), bare(child)) == 0) return FV_TF_FOUND;
    int outer = index_of(tf, frame), inner = index_of(tf, child), shared = outer;
    while (shared != NONE && !descends_from(tf, inner, shared)) shared = tf->nodes[shared].parent;
    if (shared == NONE) return FV_TF_UNCONNECTED;
    fv_tf_answer answer = FV_TF_FOUND;
    fv_msg_transform back = fv_transform_invert(climb(tf, outer, shared, time, &answer));
    *transform = fv_transform_compose(back, climb(tf, inner, shared, time, &answer));
    return answer;
}

bool fv_tf_find_near(const fv_tf *tf, const char *frame, const char *child, double time,
                     double slack, fv_msg_transform *transform) {
    fv_tf_answer answer = fv_tf_find(tf, frame, child, time, transform);
    if (answer == FV_TF_FOUND || answer == FV_TF_UNCONNECTED) return answer == FV_TF_FOUND;
    double nearer = answer == FV_TF_NOT_YET ? time - slack : time + slack;
    return fv_tf_find(tf, frame, child, nearer, &(fv_msg_transform){0}) != answer;
}

const char *fv_odometry_base(const fv_msg_odometry *odometry) {
    return *odometry->child_frame_id ? odometry->child_frame_id : "base_link";
}

/* The message's child may hang below another frame, as base_link does below base_footprint. Then
 * it is the top of that branch which gets the link. */
fv_status fv_tf_add_odometry(fv_tf *tf, const fv_msg_odometry *odometry, fv_error *err) {
    int parent, child;
    FV_TRY(find_or_add(tf, odometry->header.frame_id, &parent, err));
    FV_TRY(find_or_add(tf, fv_odometry_base(odometry), &child, err));
    tf->nodes[parent].holds_odometry = true;
    int top = child;
    while (tf->nodes[top].parent != NONE && tf->nodes[top].kind != FROM_ODOMETRY)
        top = tf->nodes[top].parent;
    if (descends_from(tf, parent, top)) return FV_OK;
    sample fresh = {fv_msg_seconds(odometry->header.stamp),
                    fv_transform_from_pose(odometry->pose.pose)};
    if (!fv_transform_normalise(&fresh.transform))
        return fv_fail(err, FV_ERR_FORMAT, "the odometry is not a pose");
    fv_tf_answer ignored = FV_TF_FOUND;
    fresh.transform = fv_transform_compose(
        fresh.transform, fv_transform_invert(climb(tf, child, top, fresh.time, &ignored)));
    return link_frames(tf, parent, top, FROM_ODOMETRY, fresh, err);
}

double fv_tf_newest(const fv_tf *tf, const char *frame) {
    const node *link = &tf->nodes[index_of(tf, frame)];
    return link->samples[link->count - 1].time;
}

const char *fv_tf_parent(const fv_tf *tf, const char *frame) {
    int index = index_of(tf, frame);
    int parent = index == NONE ? NONE : tf->nodes[index].parent;
    return parent == NONE ? NULL : tf->nodes[parent].name;
}

static bool is_called(const node *frame, const char *name) {
    const char *slash = strrchr(frame->name, '/');
    return strcmp(frame->name, name) == 0 || (slash && strcmp(slash + 1, name) == 0);
}

const char *fv_tf_ancestor(const fv_tf *tf, const char *frame, const char *name) {
    for (int i = index_of(tf, frame); i != NONE; i = tf->nodes[i].parent)
        if (is_called(&tf->nodes[i], name)) return tf->nodes[i].name;
    return NULL;
}

static bool is_base(const fv_tf *tf, const node *frame) {
    return frame->parent != NONE && (tf->nodes[frame->parent].holds_odometry ||
                                     is_called(&tf->nodes[frame->parent], "odom"));
}

const char *fv_tf_base(const fv_tf *tf, const char *frame) {
    for (size_t i = 0; !frame && i < tf->count; i++)
        if (is_base(tf, &tf->nodes[i]) &&
            (tf->nodes[i].kind == FROM_ODOMETRY || strstr(tf->nodes[i].name, "base")))
            return tf->nodes[i].name;
    for (int i = frame ? index_of(tf, frame) : NONE; i != NONE; i = tf->nodes[i].parent)
        if (is_base(tf, &tf->nodes[i])) return tf->nodes[i].name;
    return NULL;
}

size_t fv_tf_jumps(const fv_tf *tf) {
    return tf->jumps;
}
