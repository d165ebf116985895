/* A node's readers and writers. */
#include "dds/names.h"
#include "dds/roster.h"

#include <stdio.h>
#include <string.h>

/* Gives the port an entity with this QoS, in place of any that it had, and tells the others. */
static fv_status connect_port(fv_dds_port *port, fv_qos qos, fv_error *err) {
    fv_dds_node *node = port->node;
    fv_dds_names names = fv_names_to_dds(port->topic, port->type);
    fv_dds_terms terms = {names.topic, names.type, port->publishes, qos};
    fv_dds_entity former = port->entity;
    pthread_mutex_lock(&node->lock);
    fv_status status = node->dds->add(&node->participant, &terms, &port->entity, port->guid, err);
    if (status == FV_OK) {
        port->qos = qos;
        if (former) {
            node->dds->remove(former);
        } else {
            port->next = node->ports;
            node->ports = port;
        }
        fv_roster_announce(node, NULL); /* Messages flow without it. */
    }
    pthread_mutex_unlock(&node->lock);
    if (status != FV_OK) fv_error_prefix(err, "%s", port->topic);
    return status;
}

static fv_status name_port(fv_dds_port *port, fv_dds_node *node, const char *topic,
                           const char *type, fv_error *err) {
    port->node = node;
    port->kind = fv_msg_kind_named(type);
    snprintf(port->type, sizeof port->type, "%s", type);
    return fv_dds_resolve("", topic, port->topic, err);
}

void fv_dds_port_free(fv_dds_port *port) {
    if (!port->publishes) {
        fv_dds_reader *reader = (fv_dds_reader *)port;
        port->node->dds->release(reader->loan);
        fv_free(reader->latest);
    }
    port->node->dds->remove(port->entity);
    fv_free(port);
}

/* The most that every publisher gives. But one that is latched is worth the loss of the others:
 * it has spoken once, and will not again. */
static fv_qos fitting_qos(fv_dds_reader *reader, fv_qos otherwise) {
    const fv_dds_port *port = &reader->port;
    reader->fitted_to = fv_dds_graph_version(port->node);
    FV_SCOPED(fv_dds_graph_free) fv_dds_graph graph = {0};
    if (!reader->wanted.reliable || fv_dds_graph_read(port->node, &graph, NULL) != FV_OK ||
        !fv_dds_graph_find(&graph, port->topic, port->type, true))
        return otherwise;
    fv_qos fit = FV_QOS_RELIABLE(reader->wanted.depth);
    for (size_t i = 0; i < graph.endpoint_count; i++) {
        const fv_dds_endpoint *each = &graph.endpoints[i];
        if (!each->publishes || strcmp(each->topic, port->topic) != 0 ||
            strcmp(each->type, port->type) != 0)
            continue;
        if (reader->wanted.latched && each->qos.latched && each->qos.reliable)
            return reader->wanted;
        fit.reliable &= each->qos.reliable;
    }
    return fit;
}

static void refit(fv_dds_reader *reader) {
    fv_dds_port *port = &reader->port;
    if (reader->fitted_to == fv_dds_graph_version(port->node)) return;
    fv_qos fit = fitting_qos(reader, port->qos);
    if (fit.reliable != port->qos.reliable || fit.latched != port->qos.latched)
        connect_port(port, fit, NULL); /* On failure the old entity serves on. */
}

fv_status fv_dds_subscribe(fv_dds_node *node, const char *topic, const char *type, fv_qos qos,
                           fv_dds_reader **reader, fv_error *err) {
    FV_OWNED fv_dds_reader *made = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    made->wanted = qos;
    FV_TRY(name_port(&made->port, node, topic, type, err));
    FV_TRY(connect_port(&made->port, fitting_qos(made, qos), err));
    *reader = made;
    made = NULL;
    return FV_OK;
}

fv_status fv_dds_subscribe_in(fv_dds_node *node, const char *space, const char *topic,
                              fv_msg_kind kind, fv_qos qos, fv_dds_reader **reader, fv_error *err) {
    char full[FV_DDS_NAME];
    FV_TRY(fv_dds_resolve(space, topic, full, err));
    return fv_dds_subscribe(node, full, fv_msg_name(kind), qos, reader, err);
}

void fv_dds_unsubscribe(fv_dds_reader *reader) {
    if (!reader) return;
    fv_dds_node *node = reader->port.node;
    pthread_mutex_lock(&node->lock);
    fv_dds_port **link = &node->ports;
    while (*link != &reader->port) link = &(*link)->next;
    *link = reader->port.next;
    fv_dds_port_free(&reader->port);
    fv_roster_announce(node, NULL);
    pthread_mutex_unlock(&node->lock);
}

bool fv_dds_take(fv_dds_reader *reader, fv_dds_message *message) {
    const fv_dds_transport *dds = reader->port.node->dds;
    dds->release(reader->loan);
    reader->loan = dds->take(reader->port.entity, message);
    if (!reader->loan) {
        refit(reader);
        return false;
    }
    reader->counts.taken++;
    return true;
}

const void *fv_dds_receive(fv_dds_reader *reader) {
    for (fv_dds_message message; reader && fv_dds_take(reader, &message);) {
        void *decoded;
        fv_error why = {"Fovea does not know this type"};
        if (reader->port.kind == FV_MSG_KINDS ||
            fv_msg_decode(reader->port.kind, message.data, message.size, &decoded, &why) != FV_OK) {
            fv_dds_reject(reader, why.message);
            continue;
        }
        fv_free(reader->latest);
        reader->latest_arrival = message.arrival;
        return reader->latest = decoded;
    }
    return NULL;
}

const void *fv_dds_latest(const fv_dds_reader *reader) {
    return reader ? reader->latest : NULL;
}

void *fv_dds_claim(fv_dds_reader *reader) {
    void *message = reader->latest;
    reader->latest = NULL;
    return message;
}

double fv_dds_latest_arrival(const fv_dds_reader *reader) {
    return reader->latest_arrival;
}

void fv_dds_reject(fv_dds_reader *reader, const char *reason) {
    fv_error_set(&reader->rejection, "%s", reason);
    reader->counts.malformed++;
    reader->port.node->malformed++;
}

static fv_dds_health health(const fv_dds_port *port) {
    return port->node->dds->health(port->entity, port->publishes);
}

fv_dds_counts fv_dds_reader_counts(const fv_dds_reader *reader) {
    fv_dds_counts counts = reader->counts;
    counts.lost = health(&reader->port).lost;
    return counts;
}

const char *fv_dds_clash(const fv_dds_reader *reader) {
    return health(&reader->port).clash;
}

fv_status fv_dds_advertise(fv_dds_node *node, const char *topic, const char *type, fv_qos qos,
                           fv_dds_writer **writer, fv_error *err) {
    FV_OWNED fv_dds_writer *made = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    made->port.publishes = true;
    FV_TRY(name_port(&made->port, node, topic, type, err));
    FV_TRY(connect_port(&made->port, qos, err));
    *writer = made;
    made = NULL;
    return FV_OK;
}

fv_status fv_dds_advertise_in(fv_dds_node *node, const char *space, const char *topic,
                              fv_msg_kind kind, fv_qos qos, fv_dds_writer **writer, fv_error *err) {
    char full[FV_DDS_NAME];
    FV_TRY(fv_dds_resolve(space, topic, full, err));
    return fv_dds_advertise(node, full, fv_msg_name(kind), qos, writer, err);
}

fv_status fv_dds_write(fv_dds_writer *writer, const void *data, size_t size, fv_error *err) {
    fv_status status = writer->port.node->dds->write(writer->port.entity, data, size, err);
    if (status != FV_OK) fv_error_prefix(err, "%s", writer->port.topic);
    return status;
}

fv_status fv_dds_publish(fv_dds_writer *writer, const void *message, fv_error *err) {
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = {0};
    FV_TRY(fv_msg_encode(writer->port.kind, message, &bytes, err));
    return fv_dds_write(writer, bytes.data, bytes.size, err);
}

size_t fv_dds_listeners(const fv_dds_writer *writer) {
    return health(&writer->port).matched;
}

bool fv_dds_flush(fv_dds_writer *writer, double seconds) {
    return writer->port.node->dds->flush(writer->port.entity, seconds);
}

/* False if the port has a match, and so nothing to explain. */
static bool explain_unmatched(const fv_dds_port *port, fv_error *why) {
    fv_dds_health state = health(port);
    if (state.matched) return false;
    FV_SCOPED(fv_dds_graph_free) fv_dds_graph graph = {0};
    if (fv_dds_graph_read(port->node, &graph, why) != FV_OK) return true;
    const char *other_end = port->publishes ? "subscriber" : "publisher";
    const fv_dds_endpoint *any = fv_dds_graph_find(&graph, port->topic, NULL, !port->publishes);
    if (!any && graph.participants == 0)
        fv_error_set(why,
                     "%s has no %s, and no other node can be seen in ROS domain %u; check the link "
                     "and ROS_DOMAIN_ID, or run `fovea doctor`",
                     port->topic, other_end, fv_dds_domain(port->node));
    else if (!any)
        fv_error_set(why, "%s has no %s; `fovea doctor` lists the topics", port->topic, other_end);
    else if (!fv_dds_graph_find(&graph, port->topic, port->type, !port->publishes))
        fv_error_set(why, "the %s of %s uses %s, not %s", other_end, port->topic, any->type,
                     port->type);
    else
        fv_error_set(why, "the %s of %s has an incompatible QoS: change its %s policy", other_end,
                     port->topic, state.clash ? state.clash : "partition");
    return true;
}

void fv_dds_explain_silence(const fv_dds_reader *reader, fv_error *why) {
    const fv_dds_counts *counts = &reader->counts;
    if (!why || explain_unmatched(&reader->port, why)) return;
    if (counts->malformed > counts->taken / 2)
        fv_error_set(why, "%s: %zu of %zu messages were malformed: %s", reader->port.topic,
                     counts->malformed, counts->taken, reader->rejection.message);
    else
        fv_error_set(why, "%s has a publisher, but is silent", reader->port.topic);
}

void fv_dds_explain_unheard(const fv_dds_writer *writer, fv_error *why) {
    if (!explain_unmatched(&writer->port, why))
        fv_error_set(why, "%s has a subscriber", writer->port.topic);
}
