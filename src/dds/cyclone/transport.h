/* What the Cyclone module offers: DDS with DDS's own names, and messages as plain bytes. */
#pragma once

#include "dds/node.h"

/** The last whose UDP ports fit in 16 bits. */
#define FV_DDS_MAX_DOMAIN 232

#define FV_DDS_ADDRESSES 1024

/** A participant, reader or writer. */
typedef int32_t fv_dds_entity;

/** Called from DDS's threads. */
typedef struct {
    void (*heard)(void *context, bool graph_changed);
    void *context;
} fv_dds_bell;

typedef struct {
    fv_dds_entity entity;
    fv_dds_entity participants, publications, subscriptions; /**< Readers of the graph. */
    uint32_t domain;
    uint8_t guid[FV_DDS_GUID];
    fv_dds_bell bell;
} fv_dds_participant;

typedef struct {
    const char *topic, *type;
    bool publishes;
    fv_qos qos;
} fv_dds_terms;

typedef struct {
    size_t matched, lost;
    const char *clash; /**< The QoS policy that last kept a match from being made; or NULL. */
} fv_dds_health;

typedef void (*fv_dds_visit)(void *context, const fv_dds_terms *terms, const uint8_t *guid);

typedef struct {
    /** Set `domain` and `bell` first; the struct must not move. `config` is Cyclone's XML, and
     *  counts only for a process's first participant in a domain. */
    fv_status (*join)(fv_dds_participant *participant, const char *config, fv_error *err);
    void (*leave)(fv_dds_participant *participant);

    fv_status (*add)(fv_dds_participant *participant, const fv_dds_terms *terms,
                     fv_dds_entity *entity, uint8_t guid[FV_DDS_GUID], fv_error *err);
    void (*remove)(fv_dds_entity entity);
    fv_dds_health (*health)(fv_dds_entity entity, bool publishes);

    fv_status (*write)(fv_dds_entity writer, const void *data, size_t size, fv_error *err);
    bool (*flush)(fv_dds_entity writer, double seconds);

    /** NULL if nothing waits. Otherwise a loan, which keeps `message` alive until released. */
    void *(*take)(fv_dds_entity reader, fv_dds_message *message);
    void (*release)(void *loan);

    /** Visits the endpoints of the other participants, and says how many of those there are. */
    size_t (*survey)(const fv_dds_participant *participant, fv_dds_visit visit, void *context);

    /** Where the owner of an endpoint is reached, as in "udp/192.0.2.1:7410@2,udp/...", or
     *  "localprocess". Empty if it is not known. */
    void (*addresses)(const fv_dds_participant *participant, const uint8_t guid[FV_DDS_GUID],
                      char text[FV_DDS_ADDRESSES]);
} fv_dds_transport;
