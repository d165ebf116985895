/* The inside of a node, for the files that make up node.h. */
#pragma once

#include "dds/cyclone/transport.h"

#include <pthread.h>
#include <stdatomic.h>

/** What readers and writers share. It is the first member of each. */
typedef struct fv_dds_port {
    struct fv_dds_port *next;
    fv_dds_node *node;
    char topic[FV_DDS_NAME], type[FV_DDS_NAME];
    fv_msg_kind kind; /**< FV_MSG_KINDS if src/rosmsg does not know the type. */
    bool publishes;
    fv_qos qos;
    fv_dds_entity entity;
    uint8_t guid[FV_DDS_GUID];
} fv_dds_port;

struct fv_dds_writer {
    fv_dds_port port;
};

struct fv_dds_reader {
    fv_dds_port port;
    fv_qos wanted;
    uint64_t fitted_to; /**< The version of the graph that the port's QoS was chosen for. */
    fv_dds_counts counts;
    fv_error rejection; /**< Why the last malformed message was dropped. */
    void *loan, *latest;
    double latest_arrival;
};

typedef struct fv_roster fv_roster;

struct fv_dds_node {
    const fv_dds_transport *dds;
    fv_dds_participant participant;
    char name[FV_DDS_NAME];
    atomic_size_t malformed;

    /* DDS's threads take this lock, so no DDS call is made under it. */
    pthread_mutex_t bell_lock;
    pthread_cond_t bell;
    uint64_t rings, graph_version;

    pthread_mutex_t lock; /**< For what follows. */
    fv_dds_port *ports;
    fv_roster *roster;
};

/** Deletes the port's entity and frees it, with all that a reader holds. */
void fv_dds_port_free(fv_dds_port *port);
