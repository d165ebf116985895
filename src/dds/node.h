/* A node on a ROS 2 network. It carries the messages of src/rosmsg.
 *
 *     fv_dds_open("fovea_map", &node, err);
 *     fv_dds_subscribe(node, "/scan", fv_msg_name(FV_MSG(laser_scan)), FV_QOS_SENSOR, &scans, err);
 *     for (uint64_t seen = 0; running; fv_dds_wait(node, &seen, 0.1))
 *         for (const fv_msg_laser_scan *scan; (scan = fv_dds_receive(scans));) use(scan);
 *     fv_dds_close(node);
 *
 * Topics and types are spelt as ROS spells them. Threads may share a node and its writers; each
 * reader is for one thread at a time. Readers and writers last until the node closes. */
#pragma once

#include "rosmsg/messages.h"

/** Room for a topic, type or node name, with its final zero. */
#define FV_DDS_NAME 256

typedef struct fv_dds_node fv_dds_node;
typedef struct fv_dds_reader fv_dds_reader;
typedef struct fv_dds_writer fv_dds_writer;

/** `name` is "fovea_map", or "/robot1/fovea_map" in a namespace. It obeys ROS_DOMAIN_ID,
 *  ROS_LOCALHOST_ONLY, ROS_AUTOMATIC_DISCOVERY_RANGE, ROS_STATIC_PEERS and CYCLONEDDS_URI. */
fv_status fv_dds_open(const char *name, fv_dds_node **node, fv_error *err);
/** The same in a domain other than that of ROS_DOMAIN_ID. */
fv_status fv_dds_open_in(const char *name, uint32_t domain, fv_dds_node **node, fv_error *err);
uint32_t fv_dds_domain(const fv_dds_node *node);
/** Accepts NULL. What is not yet delivered is lost: see fv_dds_flush. */
void fv_dds_close(fv_dds_node *node);
/** For FV_SCOPED. */
void fv_dds_close_at(fv_dds_node **node);

/** Sleeps until a message comes or the graph changes, unless either has happened since the last
 *  call with this `seen`, which starts at 0. False if `seconds` pass first. */
bool fv_dds_wait(fv_dds_node *node, uint64_t *seen, double seconds);

/** The full name of `topic`: one with no leading slash lies in `space`, which may be "".
 *  FV_ERR_ARGUMENT if ROS would not allow it. */
fv_status fv_dds_resolve(const char *space, const char *topic, char full[FV_DDS_NAME],
                         fv_error *err);

typedef struct {
    bool reliable; /**< Lost packets are sent again. */
    bool latched;  /**< Transient-local: a late reader gets the last `depth` messages. */
    int depth;
} fv_qos;

#define FV_QOS_SENSOR ((fv_qos){.depth = 5})
#define FV_QOS_RELIABLE(count) ((fv_qos){.reliable = true, .depth = (count)})
#define FV_QOS_LATCHED(count) ((fv_qos){.reliable = true, .latched = true, .depth = (count)})
#define FV_QOS_TF FV_QOS_RELIABLE(100)

/* ---- Reading ---- */

/** `qos` is the most that is wanted. The reader asks for less while a publisher offers less, so
 *  that its data arrives. It hears this node's own writers too. */
fv_status fv_dds_subscribe(fv_dds_node *node, const char *topic, const char *type, fv_qos qos,
                           fv_dds_reader **reader, fv_error *err);
/** The same for a known type, with the topic resolved in a namespace. */
fv_status fv_dds_subscribe_in(fv_dds_node *node, const char *space, const char *topic,
                              fv_msg_kind kind, fv_qos qos, fv_dds_reader **reader, fv_error *err);
/** Frees the reader early, so that publishers stop sending. Accepts NULL. */
void fv_dds_unsubscribe(fv_dds_reader *reader);

typedef struct {
    const uint8_t *data; /**< CDR, with its 4-byte header. It holds until the reader's next take. */
    size_t size;
    double arrival; /**< By fv_steady_time. */
} fv_dds_message;

/** The oldest waiting message, if there is one. Any type will do. */
bool fv_dds_take(fv_dds_reader *reader, fv_dds_message *message);

/** The same, decoded as the reader's type; NULL if none waits, or if the reader is NULL. It holds
 *  until the next one is received. Malformed messages are dropped and counted. */
const void *fv_dds_receive(fv_dds_reader *reader);
/** The last one received, or NULL; and when it arrived. */
const void *fv_dds_latest(const fv_dds_reader *reader);
double fv_dds_latest_arrival(const fv_dds_reader *reader);
/** Hands the last one received over to the caller, for fv_free. */
void *fv_dds_claim(fv_dds_reader *reader);

/** Counts the message just taken as malformed, for the reason given. */
void fv_dds_reject(fv_dds_reader *reader, const char *reason);

typedef struct {
    size_t taken, malformed;
    size_t lost; /**< On the network, as far as DDS can tell. */
} fv_dds_counts;

fv_dds_counts fv_dds_reader_counts(const fv_dds_reader *reader);
/** Of all the readers that the node has had. */
size_t fv_dds_malformed(const fv_dds_node *node);

/** The QoS policy, such as "deadline", that has kept a publisher from reaching it; or NULL. */
const char *fv_dds_clash(const fv_dds_reader *reader);

/** Why nothing usable comes, in a sentence that names the topic: no publisher, another type, a
 *  QoS policy, malformed messages, or plain silence. */
void fv_dds_explain_silence(const fv_dds_reader *reader, fv_error *why);

/* ---- Writing ---- */

fv_status fv_dds_advertise(fv_dds_node *node, const char *topic, const char *type, fv_qos qos,
                           fv_dds_writer **writer, fv_error *err);
fv_status fv_dds_advertise_in(fv_dds_node *node, const char *space, const char *topic,
                              fv_msg_kind kind, fv_qos qos, fv_dds_writer **writer, fv_error *err);

/** Copies the message, and never waits for a slow reader. */
fv_status fv_dds_write(fv_dds_writer *writer, const void *data, size_t size, fv_error *err);

/** The same for a struct of the writer's type. */
fv_status fv_dds_publish(fv_dds_writer *writer, const void *message, fv_error *err);

/** How many readers it reaches. */
size_t fv_dds_listeners(const fv_dds_writer *writer);

/** Waits until the reliable readers have all that was written. False if `seconds` pass first. */
bool fv_dds_flush(fv_dds_writer *writer, double seconds);

/** Why it reaches no reader: there is none, it takes another type, or a QoS policy differs. */
void fv_dds_explain_unheard(const fv_dds_writer *writer, fv_error *why);

/* ---- The graph ---- */

#define FV_DDS_GUID 16

/** Another node's publisher or subscription. */
typedef struct {
    char topic[FV_DDS_NAME], type[FV_DDS_NAME];
    char node[FV_DDS_NAME]; /**< "/turtlebot3_node"; empty until its owner has said. */
    bool publishes;
    fv_qos qos;                /**< Its depth may be unknown, and 0. */
    uint8_t guid[FV_DDS_GUID]; /**< Its first two bytes name the vendor of its DDS. */
} fv_dds_endpoint;

typedef struct {
    char name[FV_DDS_NAME];
} fv_dds_peer;

/** What has been discovered so far, leaving out this node, services and actions. */
typedef struct {
    fv_dds_endpoint *endpoints; /**< Sorted by topic. */
    size_t endpoint_count;
    fv_dds_peer *nodes; /**< Sorted by name. */
    size_t node_count;
    size_t participants; /**< Other processes on the network, whether ROS nodes or not. */
} fv_dds_graph;

fv_status fv_dds_graph_read(fv_dds_node *node, fv_dds_graph *graph, fv_error *err);
void fv_dds_graph_free(fv_dds_graph *graph);

/** Whether the node that has this endpoint runs on this computer. */
bool fv_dds_is_on_this_host(fv_dds_node *node, const fv_dds_endpoint *endpoint);

/** A number that grows whenever an endpoint comes or goes. */
uint64_t fv_dds_graph_version(fv_dds_node *node);

/** The first publisher, or subscription, on `topic` with `type`; a NULL type matches any. */
const fv_dds_endpoint *fv_dds_graph_find(const fv_dds_graph *graph, const char *topic,
                                         const char *type, bool publishes);
