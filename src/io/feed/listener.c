#include "io/feed/listener.h"

#include "base/clock.h"
#include "base/maths.h"

#include <stdio.h>

/* A node's topics are discovered one by one, so the choice waits until the graph is quiet. */
static const double QUIET_SECONDS = 0.25, LONGEST_SETTLING_SECONDS = 1.5;

/* Enough to outlast a slow search or a loop closure. Only the newest image is wanted. */
static fv_qos qos_for(fv_role role) {
    enum { TRANSFORMS = 500, READINGS = 100, DEPTHS = 15 };
    if (role == FV_ROLE_TF_STATIC) return FV_QOS_LATCHED(READINGS);
    if (role == FV_ROLE_IMAGE_INFO || role == FV_ROLE_DEPTH_INFO) return FV_QOS_LATCHED(1);
    return FV_QOS_RELIABLE(role == FV_ROLE_IMAGE   ? 1
                           : role == FV_ROLE_DEPTH ? DEPTHS
                           : role == FV_ROLE_TF    ? TRANSFORMS
                                                   : READINGS);
}

fv_status fv_published_topics(const fv_dds_graph *graph, fv_topics *topics, fv_error *err) {
    for (size_t i = 0; i < graph->endpoint_count; i++)
        if (graph->endpoints[i].publishes)
            FV_TRY(fv_topics_add(topics, graph->endpoints[i].topic, graph->endpoints[i].type, err));
    return FV_OK;
}

static fv_status choose(const fv_listener *listener, fv_topics *topics, fv_topic_choice *choice,
                        fv_error *err) {
    FV_SCOPED(fv_dds_graph_free) fv_dds_graph graph = {0};
    FV_TRY(fv_dds_graph_read(listener->node, &graph, err));
    FV_TRY(fv_published_topics(&graph, topics, err));
    const fv_subscription *lead = &listener->of[listener->lead];
    if (!lead->reader)
        return fv_ros_address_choose(listener->address, topics, listener->lead, choice, err);
    /* A sensor that has gone is waited for, and no other takes its place. */
    for (fv_role role = 0; role < FV_ROLES; role++)
        if (listener->of[role].reader)
            choice->of[role] = fv_topics_find(topics, listener->of[role].topic);
    if (choice->of[listener->lead]) fv_topics_choose(topics, listener->lead, choice);
    return FV_OK;
}

static fv_status subscribe(fv_listener *listener, fv_error *err) {
    FV_SCOPED(fv_topics_free) fv_topics topics = {0};
    fv_topic_choice choice = {0};
    fv_status status = choose(listener, &topics, &choice, err);
    if (status != FV_OK) return status == FV_ERR_NOT_FOUND ? FV_OK : status;
    for (fv_role role = 0; role < FV_ROLES; role++) {
        fv_subscription *slot = &listener->of[role];
        const fv_topic *topic = choice.of[role];
        if (!topic || slot->reader || (role != listener->lead && !listener->wants_context))
            continue;
        FV_TRY(fv_dds_subscribe(listener->node, topic->name, topic->type, qos_for(role),
                                &slot->reader, err));
        snprintf(slot->topic, sizeof slot->topic, "%s", topic->name);
        slot->kind = topic->kind;
    }
    return FV_OK;
}

static fv_status follow_graph(fv_listener *listener, double now, fv_error *err) {
    uint64_t version = fv_dds_graph_version(listener->node);
    if (version != listener->version) {
        listener->version = version;
        listener->last_change = now;
        if (listener->first_change == 0) listener->first_change = now;
    }
    if (listener->first_change == 0 || (now < listener->last_change + QUIET_SECONDS &&
                                        now < listener->first_change + LONGEST_SETTLING_SECONDS))
        return FV_OK;
    listener->first_change = 0;
    return subscribe(listener, err);
}

fv_status fv_listener_take(fv_listener *listener, double seconds, fv_role *role,
                           fv_dds_message *message, fv_error *err) {
    for (double now = fv_steady_time(), end = now + seconds;; now = fv_steady_time()) {
        FV_TRY(follow_graph(listener, now, err));
        for (*role = 0; *role < FV_ROLES; ++*role)
            if (listener->of[*role].reader && fv_dds_take(listener->of[*role].reader, message))
                return FV_OK;
        listener->idle_at = now;
        if (now >= end) return FV_OK;
        fv_dds_wait(listener->node, &listener->seen, FV_MIN(end - now, QUIET_SECONDS));
    }
}

void fv_listener_explain(const fv_listener *listener, fv_error *why) {
    FV_SCOPED(fv_topics_free) fv_topics topics = {0};
    const fv_dds_reader *reader = listener->of[listener->lead].reader;
    if (reader)
        fv_dds_explain_silence(reader, why);
    else if (choose(listener, &topics, &(fv_topic_choice){0}, why) == FV_OK)
        fv_error_set(why, "its publisher has only just appeared");
}
