/* The messages of one sensor, and of the topics that belong with it, from a bag or from the network
 * alike. The feed keeps the tf tree, and drops and counts what is malformed. Its messages do not
 * name the input. */
#pragma once

#include "dds/node.h"
#include "rosmsg/tf.h"
#include "rosmsg/topics.h"

typedef struct fv_feed fv_feed;

typedef struct {
    fv_role lead;     /**< The scan or the image. */
    const char *verb; /**< A node calls itself fovea_VERB, and after the camera that is named. */
    void (*on_warning)(void *context, const char *text); /**< May be NULL. */
    void *context;
} fv_feed_options;

/** A bag with no topic for the lead is an error that lists those it has. On the network, topics are
 *  taken up as they appear. */
fv_status fv_feed_open(const char *input, const fv_feed_options *options, fv_feed **feed,
                       fv_error *err);

/** Warns of how many messages were dropped. Accepts NULL. */
void fv_feed_close(fv_feed *feed);

/** Before the first message: asks for tf, odometry, depth and calibration as well as the lead. */
void fv_feed_want_context(fv_feed *feed);

typedef struct {
    fv_role role;
    fv_msg_kind kind;
    void *body; /**< Free it with fv_free. NULL if there was none, or if it was dropped. */
} fv_feed_message;

/** `*got` is false at a bag's end, or if the network brings nothing within `seconds`. It warns when
 *  the lead falls silent. */
fv_status fv_feed_next(fv_feed *feed, double seconds, fv_feed_message *message, bool *got,
                       fv_error *err);

/** Counts a message that could be decoded but makes no sense. The first of each topic is told. */
void fv_feed_drop(fv_feed *feed, fv_role role, const char *cause);
size_t fv_feed_dropped(const fv_feed *feed);
void fv_feed_warn(const fv_feed *feed, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** Fails, with why the lead has given nothing usable. */
fv_status fv_feed_explain(const fv_feed *feed, fv_error *err);
/** FV_ERR_FORMAT if the bag is cut off or damaged. */
fv_status fv_feed_damage(const fv_feed *feed, fv_error *err);

const fv_tf *fv_feed_tf(const fv_feed *feed);
/** "" while the role has none. */
const char *fv_feed_topic(const fv_feed *feed, fv_role role);
/** The lead's messages in a bag; 0 on the network. */
size_t fv_feed_length(const fv_feed *feed);
/** NULL for a bag. */
fv_dds_node *fv_feed_node(const fv_feed *feed);

/** The namespace of the tf that it reads, such as "/robot1"; mostly "". */
void fv_feed_space(const fv_feed *feed, char space[FV_DDS_NAME]);
