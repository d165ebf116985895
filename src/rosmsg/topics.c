#include "rosmsg/topics.h"

#include "base/maths.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { MAX_TOPICS = 16384, UNFIT = INT_MIN };

size_t fv_topics_index(const fv_topics *topics, const char *name, const char *type) {
    size_t at = 0;
    while (at < topics->count &&
           (strcmp(topics->items[at].name, name) != 0 || strcmp(topics->items[at].type, type) != 0))
        at++;
    return at;
}

fv_status fv_topics_add(fv_topics *topics, const char *name, const char *type, fv_error *err) {
    size_t at = fv_topics_index(topics, name, type);
    if (at < topics->count) return FV_OK;
    if (at == MAX_TOPICS) return fv_fail(err, FV_ERR_LIMIT, "there are over %d topics", MAX_TOPICS);
    if (!FV_RESERVE(topics->items, topics->capacity, at + 1)) return fv_out_of_memory(err);
    char *names = fv_alloc(strlen(name) + strlen(type) + 2, 1);
    if (!names) return fv_out_of_memory(err);
    char *second = stpcpy(names, name) + 1;
    stpcpy(second, type);
    topics->items[topics->count++] = (fv_topic){names, second, fv_msg_kind_named(type), false};
    return FV_OK;
}

void fv_topics_free(fv_topics *topics) {
    for (size_t i = 0; i < topics->count; i++) fv_free(topics->items[i].name);
    fv_free(topics->items);
    *topics = (fv_topics){0};
}

/* The topic whose name is `start` and then `ending`. Either may lack the leading slash. */
static const fv_topic *find_joined(const fv_topics *topics, const char *start, const char *ending) {
    start += *start == '/';
    for (size_t i = 0; i < topics->count; i++) {
        const char *name = topics->items[i].name + (topics->items[i].name[0] == '/');
        if (!topics->items[i].empty && strncmp(name, start, strlen(start)) == 0 &&
            strcmp(name + strlen(start), ending) == 0)
            return &topics->items[i];
    }
    return NULL;
}

const fv_topic *fv_topics_find(const fv_topics *topics, const char *name) {
    return find_joined(topics, name, "");
}

static const char *last_part(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

void fv_topics_describe(const fv_topics *topics, char *text, size_t size) {
    enum { ROOM_FOR_REST = 32 };
    snprintf(text, size, "no topics");
    for (size_t i = 0, used = 0; i < topics->count; i++) {
        const fv_topic *topic = &topics->items[i];
        size_t end = used + (size_t)snprintf(text + used, size - used, "%s%s (%s%s)", i ? ", " : "",
                                             topic->name, last_part(topic->type),
                                             topic->empty ? ", empty" : "");
        if (end + ROOM_FOR_REST > size) {
            snprintf(text + used, size - used, " and %zu more", topics->count - i);
            return;
        }
        used = end;
    }
}

bool fv_topic_lies_in(const char *name, const char *space) {
    return strncmp(name, space, strlen(space)) == 0 && name[strlen(space)] == '/';
}

static fv_role role_for(const fv_topic *topic, const fv_topic_choice *choice) {
    if (fv_topic_is_picture(topic))
        return choice->of[FV_ROLE_IMAGE] ? FV_ROLE_DEPTH : FV_ROLE_IMAGE;
    if (topic->kind == FV_MSG(camera_info))
        return choice->of[FV_ROLE_IMAGE_INFO] ? FV_ROLE_DEPTH_INFO : FV_ROLE_IMAGE_INFO;
    if (topic->kind == FV_MSG(tf))
        return strstr(topic->name, "static") ? FV_ROLE_TF_STATIC : FV_ROLE_TF;
    if (topic->kind == FV_MSG(odometry)) return FV_ROLE_ODOMETRY;
    return topic->kind == FV_MSG(laser_scan) ? FV_ROLE_SCAN : FV_ROLES;
}

fv_status fv_topic_misfit(const fv_topic *topic, fv_error *err) {
    return fv_fail(err, FV_ERR_FORMAT, "%s is a %s, which is of no use here", topic->name,
                   topic->type);
}

fv_status fv_topics_assign(const fv_topics *topics, const char *name, fv_topic_choice *choice,
                           fv_error *err) {
    const fv_topic *topic = fv_topics_find(topics, name);
    if (!topic)
        topic = find_joined(topics, name,
                            choice->of[FV_ROLE_IMAGE] ? "/compressedDepth" : "/compressed");
    if (!topic) return fv_fail(err, FV_ERR_NOT_FOUND, "there are no messages on %s", name);
    fv_role role = role_for(topic, choice);
    if (role == FV_ROLES || choice->of[role]) return fv_topic_misfit(topic, err);
    choice->of[role] = topic;
    return FV_OK;
}

/* The length of the first `length` letters without their last part, if that is one of `parts`. */
static size_t without(const char *name, size_t length, const char *const *parts) {
    for (; *parts; parts++)
        if (length >= strlen(*parts) &&
            strncmp(name + length - strlen(*parts), *parts, strlen(*parts)) == 0)
            return length - strlen(*parts);
    return length;
}

static size_t without_transport(const char *name) {
    return without(name, strlen(name), (const char *[]){"/compressed", "/compressedDepth", NULL});
}

size_t fv_topic_camera_length(const char *name) {
    return without(name, without_transport(name),
                   (const char *[]){"/image", "/image_raw", "/image_color", "/image_mono",
                                    "/image_rect", "/image_rect_color", "/image_rect_raw", NULL});
}

static bool mentions(const char *name, const char *word) {
    return memmem(name, without_transport(name), word, strlen(word)) != NULL;
}

bool fv_topic_is_rectified(const char *name) {
    return mentions(name, "image_rect");
}

/* The length of the namespace that holds the topic, with its final slash. */
static size_t space_length(const char *name) {
    const char *slash = memrchr(name, '/', without_transport(name));
    return slash ? (size_t)(slash - name) + 1 : 0;
}

static bool lies_in_space_of(const char *name, const char *other) {
    return strncmp(name, other, space_length(other)) == 0;
}

static int shared_spaces(const char *first, const char *second) {
    int count = 0;
    for (size_t i = 1; *first && *second && first[i] && first[i] == second[i]; i++)
        count += first[i] == '/';
    return count;
}

/* An OAK-D calls its depth "stereo". */
static bool is_depth(const char *name) {
    return mentions(name, "/depth/") || strstr(name + space_length(name), "depth") ||
           mentions(name, "/depth_registered/") || mentions(name, "depth_to_") ||
           mentions(name, "stereo/image");
}

/* image_transport offers each picture in every compression, even those that do not suit it. */
static int rate_image(const fv_topic *topic) {
    const char *name = topic->name, *last = last_part(name);
    if (!fv_topic_is_picture(topic) || is_depth(name) || mentions(name, "fovea/") ||
        strcmp(last, "compressedDepth") == 0 || strcmp(last, "zstd") == 0)
        return UNFIT;
    bool colour = mentions(name, "color") || mentions(name, "rgb");
    bool lesser = mentions(name, "infra") || mentions(name, "/ir/") || mentions(name, "mono") ||
                  mentions(name, "right") || mentions(name, "zoom");
    return 8 * !lesser + 4 * colour + 2 * !mentions(name, "preview") +
           (topic->kind == FV_MSG(compressed_image));
}

static int rate_depth(const fv_topic *topic, const char *image) {
    const char *name = topic->name, *last = last_part(name);
    int shared = shared_spaces(name, image);
    bool strangers = shared == 0 && space_length(name) > 1 && space_length(image) > 1 &&
                     strncmp(name, "/depth/", strlen("/depth/")) != 0;
    if (!fv_topic_is_picture(topic) || !is_depth(name) || strangers || strcmp(last, "zstd") == 0)
        return UNFIT;
    return 8 * shared + 4 * (mentions(name, "aligned") || mentions(name, "registered")) +
           2 * (strcmp(last, "compressed") != 0) + (strcmp(last, "compressedDepth") == 0);
}

static int rate_info(const fv_topic *topic, const fv_topic *picture) {
    if (!picture || topic->kind != FV_MSG(camera_info)) return UNFIT;
    bool sibling = space_length(topic->name) == space_length(picture->name) &&
                   lies_in_space_of(picture->name, topic->name);
    return sibling ? 0 : UNFIT;
}

static int rate(const fv_topic *topic, fv_role role, const char *lead,
                const fv_topic_choice *choice) {
    const char *last = last_part(topic->name);
    switch (role) {
    case FV_ROLE_SCAN:
        return topic->kind == FV_MSG(laser_scan) ? strcmp(last, "scan") == 0 : UNFIT;
    case FV_ROLE_IMAGE:
        return rate_image(topic);
    case FV_ROLE_DEPTH:
        return choice->of[FV_ROLE_IMAGE] ? rate_depth(topic, lead) : UNFIT;
    case FV_ROLE_IMAGE_INFO:
        return rate_info(topic, choice->of[FV_ROLE_IMAGE]);
    case FV_ROLE_DEPTH_INFO:
        return rate_info(topic, choice->of[FV_ROLE_DEPTH]);
    case FV_ROLE_ODOMETRY:
        if (topic->kind != FV_MSG(odometry)) return UNFIT;
        return 2 * shared_spaces(topic->name, lead) + (strcmp(last, "odom") == 0);
    default:
        /* A robot in a namespace may keep its own tf there. */
        if (topic->kind != FV_MSG(tf) || !lies_in_space_of(lead, topic->name) ||
            strcmp(last, role == FV_ROLE_TF ? "tf" : "tf_static") != 0)
            return UNFIT;
        return (int)space_length(topic->name);
    }
}

/* Of two that rate alike, the shorter name wins, and then the earlier in the alphabet. */
static bool is_plainer(const char *name, const char *other) {
    return strlen(name) != strlen(other) ? strlen(name) < strlen(other) : strcmp(name, other) < 0;
}

static void fill(const fv_topics *topics, fv_role role, const char *lead, fv_topic_choice *choice) {
    if (choice->of[role]) return;
    const fv_topic *best = NULL;
    int best_rating = UNFIT;
    for (size_t i = 0; i < topics->count; i++) {
        const fv_topic *topic = &topics->items[i];
        int rating = topic->empty || topic->name == lead ? UNFIT : rate(topic, role, lead, choice);
        if (rating < best_rating || rating == UNFIT) continue;
        if (!best || rating > best_rating || is_plainer(topic->name, best->name)) best = topic;
        best_rating = rating;
    }
    choice->of[role] = best;
}

void fv_topics_choose(const fv_topics *topics, fv_role lead, fv_topic_choice *choice) {
    fill(topics, lead, "", choice);
    if (!choice->of[lead]) return;
    for (int role = FV_ROLE_DEPTH; role >= 0; role--)
        if (lead == FV_ROLE_IMAGE || role <= FV_ROLE_ODOMETRY)
            fill(topics, (fv_role)role, choice->of[lead]->name, choice);
}
