/* The topics of a bag or a network, and which of them to use for what. */
#pragma once

#include "rosmsg/messages.h"

typedef struct {
    char *name, *type;
    fv_msg_kind kind; /**< FV_MSG_KINDS if Fovea does not read the type. */
    bool empty;       /**< A bag lists it, but holds no message of it. */
} fv_topic;

static inline bool fv_topic_is_picture(const fv_topic *topic) {
    return topic->kind == FV_MSG(image) || topic->kind == FV_MSG(compressed_image);
}

/** Whether the topic of that name lies in `space`, such as "/robot1". All lie in "". */
bool fv_topic_lies_in(const char *name, const char *space);

/** Start from all zeros. */
typedef struct {
    fv_topic *items;
    size_t count, capacity;
} fv_topics;

/** The count, if the list does not have the topic with that type. */
size_t fv_topics_index(const fv_topics *topics, const char *name, const char *type);
/** Adds it unless it is there. */
fv_status fv_topics_add(fv_topics *topics, const char *name, const char *type, fv_error *err);
void fv_topics_free(fv_topics *topics);

/** The first of that name that is not empty, or NULL. */
const fv_topic *fv_topics_find(const fv_topics *topics, const char *name);

/** "/odom (Odometry), /scan (LaserScan)", as far as it fits; or "no topics". */
void fv_topics_describe(const fv_topics *topics, char *text, size_t size);

/** What a topic is read for. Those that give context come first. */
typedef enum {
    FV_ROLE_TF_STATIC,
    FV_ROLE_TF,
    FV_ROLE_ODOMETRY,
    FV_ROLE_IMAGE_INFO,
    FV_ROLE_DEPTH_INFO,
    FV_ROLE_DEPTH,
    FV_ROLE_IMAGE,
    FV_ROLE_SCAN,
    FV_ROLES
} fv_role;

/** For each role, its topic or NULL. */
typedef struct {
    const fv_topic *of[FV_ROLES];
} fv_topic_choice;

/** Gives the topic called `name` the role that its type suits. A second image is the depth, and a
 *  second CameraInfo the depth's. NAME/compressed stands in for an image that is not there.
 *  FV_ERR_NOT_FOUND if there is no such topic, and FV_ERR_FORMAT if it has no role. */
fv_status fv_topics_assign(const fv_topics *topics, const char *name, fv_topic_choice *choice,
                           fv_error *err);

/** Fails, saying that the topic's type is of no use. */
fv_status fv_topic_misfit(const fv_topic *topic, fv_error *err);

/** Fills the empty roles: first `lead`, which is the scan or the image, and then, by their names,
 *  those that belong with it. Fovea's own annotated images are passed over. */
void fv_topics_choose(const fv_topics *topics, fv_role lead, fv_topic_choice *choice);

/** The length of the part of an image topic that names its camera: "/oakd/rgb" in
 *  "/oakd/rgb/image_raw/compressed". It may be 0. */
size_t fv_topic_camera_length(const char *name);

/** By image_proc's names, whether the lens's distortion has been taken out. */
bool fv_topic_is_rectified(const char *name);
