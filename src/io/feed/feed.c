#include "io/feed/feed.h"

#include "base/clock.h"
#include "io/bag/bag.h"
#include "io/feed/listener.h"
#include "io/file.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const double SILENT_SECONDS = 3;

struct fv_feed {
    fv_feed_options options;
    fv_ros_address address;
    fv_tf *tf;
    size_t dropped[FV_ROLES];
    fv_error lead_cause; /* Why the lead's last message was dropped. */

    fv_bag *bag;
    fv_topic_choice choice;

    fv_listener listener;
    double last_heard;
    bool silence_told;
};

static fv_status open_bag(fv_feed *feed, fv_error *err) {
    FV_TRY(fv_bag_open(feed->address.bag, &feed->bag, err));
    fv_status status = fv_ros_address_choose(&feed->address, fv_bag_topics(feed->bag),
                                             feed->options.lead, &feed->choice, err);
    fv_error damage;
    if (status == FV_OK)
        fv_bag_follow(feed->bag, feed->choice.of[feed->options.lead]);
    else if (fv_bag_damage(feed->bag, &damage) != FV_OK)
        fv_error_prefix(err, "%s", damage.message);
    return status;
}

static fv_status join_network(fv_feed *feed, fv_error *err) {
    enum { LONGEST_CAMERA = 100 };
    char first[LONGEST_CAMERA], name[FV_DDS_NAME];
    const char *named = feed->options.lead == FV_ROLE_IMAGE ? feed->address.topics : "";
    snprintf(first, sizeof first, "%.*s", (int)strcspn(named, ", "), named);
    int length = (int)fv_topic_camera_length(first);
    snprintf(name, sizeof name, "fovea_%s%s%.*s", feed->options.verb,
             length && *first != '/' ? "_" : "", length, first);
    for (char *at = name; *at; at++)
        if ((uint8_t)*at > INT8_MAX || !isalnum(*at)) *at = '_';
    feed->listener = (fv_listener){.address = &feed->address, .lead = feed->options.lead};
    FV_TRY(fv_dds_open(name, &feed->listener.node, err));
    feed->last_heard = fv_steady_time();
    return FV_OK;
}

fv_status fv_feed_open(const char *input, const fv_feed_options *options, fv_feed **feed,
                       fv_error *err) {
    fv_feed *made = *feed = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    made->options = *options;
    fv_status status = fv_ros_address_parse(input, &made->address, err);
    if (status == FV_OK) status = fv_tf_create(&made->tf, err);
    if (status == FV_OK) status = (made->address.bag ? open_bag : join_network)(made, err);
    if (status == FV_OK) return FV_OK;
    fv_feed_close(made);
    *feed = NULL;
    return status;
}

void fv_feed_close(fv_feed *feed) {
    if (!feed) return;
    for (fv_role role = 0; role < FV_ROLES; role++)
        if (feed->dropped[role] > 1)
            fv_feed_warn(feed, "%s: %zu messages were dropped in all", fv_feed_topic(feed, role),
                         feed->dropped[role]);
    fv_dds_close(feed->listener.node);
    fv_bag_close(feed->bag);
    fv_tf_destroy(feed->tf);
    fv_ros_address_free(&feed->address);
    fv_free(feed);
}

void fv_feed_want_context(fv_feed *feed) {
    feed->listener.wants_context = true;
    for (fv_role role = 0; role < FV_ROLES; role++)
        if (feed->choice.of[role]) fv_bag_follow(feed->bag, feed->choice.of[role]);
}

void fv_feed_warn(const fv_feed *feed, const char *format, ...) {
    fv_error text;
    va_list arguments;
    va_start(arguments, format);
    fv_error_set_list(&text, format, arguments);
    va_end(arguments);
    if (feed->options.on_warning) feed->options.on_warning(feed->options.context, text.message);
}

void fv_feed_drop(fv_feed *feed, fv_role role, const char *cause) {
    const char *topic = fv_feed_topic(feed, role);
    if (role == feed->options.lead) fv_error_set(&feed->lead_cause, "%s: %s", topic, cause);
    if (feed->dropped[role]++ == 0)
        fv_feed_warn(feed, "%s: a message is dropped: %s", topic, cause);
}

size_t fv_feed_dropped(const fv_feed *feed) {
    size_t total = 0;
    for (fv_role role = 0; role < FV_ROLES; role++) total += feed->dropped[role];
    return total;
}

static fv_status absorb(fv_feed *feed, fv_bytes bytes, fv_feed_message *message, fv_error *err) {
    FV_TRY(fv_msg_decode(message->kind, bytes.data, bytes.size, &message->body, err));
    if (message->kind == FV_MSG(tf))
        return fv_tf_add(feed->tf, message->body, message->role == FV_ROLE_TF_STATIC, err);
    return message->role == FV_ROLE_ODOMETRY ? fv_tf_add_odometry(feed->tf, message->body, err)
                                             : FV_OK;
}

static fv_status take_from_bag(fv_feed *feed, fv_feed_message *message, fv_bytes *bytes,
                               fv_error *err) {
    fv_bag_message taken;
    FV_TRY(fv_bag_next(feed->bag, &taken, err));
    /* Colour and depth may share a CameraInfo; then it goes to the colour. */
    for (int role = FV_ROLES - 1; taken.topic && role >= 0; role--)
        if (feed->choice.of[role] == taken.topic)
            *message = (fv_feed_message){(fv_role)role, taken.topic->kind, NULL};
    *bytes = taken.bytes;
    return FV_OK;
}

static fv_status take_from_network(fv_feed *feed, double seconds, fv_feed_message *message,
                                   fv_bytes *bytes, fv_error *err) {
    fv_dds_message taken = {0};
    FV_TRY(fv_listener_take(&feed->listener, seconds, &message->role, &taken, err));
    if (message->role != FV_ROLES) message->kind = feed->listener.of[message->role].kind;
    *bytes = (fv_bytes){(uint8_t *)taken.data, taken.size};
    if (message->role == feed->options.lead) {
        feed->last_heard = fv_steady_time();
        feed->silence_told = false;
    } else if (feed->listener.idle_at > feed->last_heard + SILENT_SECONDS && !feed->silence_told) {
        fv_error why;
        fv_listener_explain(&feed->listener, &why);
        fv_feed_warn(feed, "waiting: %s; `fovea doctor` may say why", why.message);
        feed->silence_told = true;
    }
    return FV_OK;
}

fv_status fv_feed_next(fv_feed *feed, double seconds, fv_feed_message *message, bool *got,
                       fv_error *err) {
    *message = (fv_feed_message){.role = FV_ROLES};
    fv_bytes bytes;
    FV_TRY(feed->bag ? take_from_bag(feed, message, &bytes, err)
                     : take_from_network(feed, seconds, message, &bytes, err));
    *got = message->role != FV_ROLES;
    fv_error cause;
    fv_status status = *got ? absorb(feed, bytes, message, &cause) : FV_OK;
    if (status == FV_OK) return FV_OK;
    fv_free(message->body);
    message->body = NULL;
    if (status == FV_ERR_MEMORY) return fv_out_of_memory(err);
    fv_feed_drop(feed, message->role, cause.message);
    return FV_OK;
}

fv_status fv_feed_explain(const fv_feed *feed, fv_error *err) {
    if (*feed->lead_cause.message && !feed->silence_told)
        return fv_fail(err, FV_ERR_FORMAT, "%s", feed->lead_cause.message);
    if (feed->bag) {
        FV_TRY(fv_bag_damage(feed->bag, err));
        return fv_fail(err, FV_ERR_NOT_FOUND, "nothing was read from %s",
                       fv_feed_topic(feed, feed->options.lead));
    }
    fv_error why;
    fv_listener_explain(&feed->listener, &why);
    return fv_fail(err, FV_ERR_IO, "%s", why.message);
}

fv_status fv_feed_damage(const fv_feed *feed, fv_error *err) {
    return feed->bag ? fv_bag_damage(feed->bag, err) : FV_OK;
}

const fv_tf *fv_feed_tf(const fv_feed *feed) {
    return feed->tf;
}

const char *fv_feed_topic(const fv_feed *feed, fv_role role) {
    return feed->choice.of[role] ? feed->choice.of[role]->name : feed->listener.of[role].topic;
}

size_t fv_feed_length(const fv_feed *feed) {
    return feed->bag ? fv_bag_count(feed->bag, feed->choice.of[feed->options.lead]) : 0;
}

fv_dds_node *fv_feed_node(const fv_feed *feed) {
    return feed->listener.node;
}

void fv_feed_space(const fv_feed *feed, char space[FV_DDS_NAME]) {
    const char *tf = fv_feed_topic(feed, FV_ROLE_TF), *name = fv_path_name(tf);
    snprintf(space, FV_DDS_NAME, "%.*s", name > tf ? (int)(name - tf - 1) : 0, tf);
}
