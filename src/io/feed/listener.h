/* The network's side of a feed. */
#pragma once

#include "dds/node.h"
#include "io/feed/address.h"

typedef struct {
    char topic[FV_DDS_NAME];
    fv_msg_kind kind;
    fv_dds_reader *reader; /**< NULL until a publisher is found. */
} fv_subscription;

typedef struct {
    fv_dds_node *node;
    const fv_ros_address *address;
    fv_role lead;
    bool wants_context;
    fv_subscription of[FV_ROLES];
    double idle_at; /**< When it last found no message waiting. */

    uint64_t seen, version;
    double first_change, last_change; /* Of the graph, since topics were last chosen; or 0. */
} fv_listener;

/** Takes a message, the lead's last of all; `*role` is FV_ROLES if none comes in time. */
fv_status fv_listener_take(fv_listener *listener, double seconds, fv_role *role,
                           fv_dds_message *message, fv_error *err);

/** Why the lead is silent. */
void fv_listener_explain(const fv_listener *listener, fv_error *why);

/** The topics that have a publisher. */
fv_status fv_published_topics(const fv_dds_graph *graph, fv_topics *topics, fv_error *err);
