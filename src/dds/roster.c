#include "dds/roster.h"

#include "dds/names.h"

#include <stdio.h>
#include <string.h>

enum { CDR_HEADER = 4, PROCESS_PREFIX = 12, BACKLOG = 1024 };

/* Humble's ids have 24 bytes, and later releases' 16, under one type name. A later release reads
 * the wide form as a process with no nodes, which does no harm, while Humble cannot read the narrow
 * one at all. So we speak the wide form until someone is heard to speak the narrow. */
enum { NARROW = sizeof(fv_msg_gid16), WIDE = sizeof(fv_msg_gid24) };

/* The two forms lie alike in memory, but for the width of the ids in their lists. */
typedef fv_msg_node_info24 node_info;
_Static_assert(sizeof(node_info) == sizeof(fv_msg_node_info16), "the forms must match");

typedef struct {
    void *message; /* It starts with the process's id. */
    const node_info *nodes;
    size_t node_count, width;
    bool alive;
} process;

struct fv_roster {
    fv_dds_entity reader, writer;
    size_t width;
    process *processes;
    size_t count, capacity;
};

fv_status fv_roster_open(fv_dds_node *node, fv_error *err) {
    fv_roster *roster = node->roster = fv_alloc_zero(1, sizeof *roster);
    if (!roster) return fv_out_of_memory(err);
    roster->width = WIDE;
    fv_dds_names names = fv_names_to_dds("", fv_msg_name(FV_MSG(participant_info24)));
    fv_dds_terms terms = {"ros_discovery_info", names.type, false, FV_QOS_LATCHED(BACKLOG)};
    uint8_t guid[FV_DDS_GUID];
    FV_TRY(node->dds->add(&node->participant, &terms, &roster->reader, guid, err));
    terms.publishes = true;
    terms.qos.depth = 1;
    FV_TRY(node->dds->add(&node->participant, &terms, &roster->writer, guid, err));
    return fv_roster_announce(node, err);
}

void fv_roster_free(fv_roster *roster) {
    if (!roster) return;
    for (size_t i = 0; i < roster->count; i++) fv_free(roster->processes[i].message);
    fv_free(roster->processes);
    fv_free(roster);
}

static size_t list_ids(const fv_dds_node *node, bool publishes, uint8_t *ids) {
    size_t count = 0;
    for (const fv_dds_port *port = node->ports; port; port = port->next)
        if (port->publishes == publishes)
            memcpy(ids + count++ * node->roster->width, port->guid, FV_DDS_GUID);
    return count;
}

fv_status fv_roster_announce(fv_dds_node *node, fv_error *err) {
    size_t ports = 0;
    for (const fv_dds_port *port = node->ports; port; port = port->next) ports++;
    FV_OWNED fv_msg_gid24 *readers = fv_alloc_zero(ports, WIDE);
    FV_OWNED fv_msg_gid24 *writers = fv_alloc_zero(ports, WIDE);
    if (!readers || !writers) return fv_out_of_memory(err);
    const char *slash = strrchr(node->name, '/');
    char space[FV_DDS_NAME];
    snprintf(space, sizeof space, "%.*s", slash == node->name ? 1 : (int)(slash - node->name),
             node->name);
    node_info self = {space,
                      slash + 1,
                      {readers, list_ids(node, false, (uint8_t *)readers)},
                      {writers, list_ids(node, true, (uint8_t *)writers)}};

    fv_msg_participant_info24 wide = {.node_entities_info_seq = {&self, 1}};
    fv_msg_participant_info16 narrow = {.node_entities_info_seq = {(const void *)&self, 1}};
    memcpy(wide.gid.data, node->participant.guid, FV_DDS_GUID);
    memcpy(narrow.gid.data, node->participant.guid, FV_DDS_GUID);
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = {0};
    FV_TRY(node->roster->width == WIDE
               ? fv_msg_encode(FV_MSG(participant_info24), &wide, &bytes, err)
               : fv_msg_encode(FV_MSG(participant_info16), &narrow, &bytes, err));
    return node->dds->write(node->roster->writer, bytes.data, bytes.size, err);
}

static bool decode(const fv_dds_message *heard, process *out) {
    /* A wide id ends in zeros, where a narrow one is followed by its count of nodes. */
    static const uint8_t zeros[WIDE - NARROW];
    if (heard->size > CDR_HEADER + WIDE &&
        memcmp(heard->data + CDR_HEADER + NARROW, zeros, sizeof zeros) == 0) {
        fv_msg_participant_info24 *info;
        if (fv_msg_decode(FV_MSG(participant_info24), heard->data, heard->size, &info, NULL))
            return false;
        *out = (process){info, info->node_entities_info_seq.items,
                         info->node_entities_info_seq.count, WIDE, false};
        return true;
    }
    fv_msg_participant_info16 *info;
    if (fv_msg_decode(FV_MSG(participant_info16), heard->data, heard->size, &info, NULL))
        return false;
    *out = (process){info, (const void *)info->node_entities_info_seq.items,
                     info->node_entities_info_seq.count, NARROW, false};
    return true;
}

static process *find_process(fv_roster *roster, const void *guid) {
    for (size_t i = 0; i < roster->count; i++)
        if (memcmp(roster->processes[i].message, guid, PROCESS_PREFIX) == 0)
            return &roster->processes[i];
    return NULL;
}

static void remember(fv_roster *roster, process heard) {
    process *known = find_process(roster, heard.message);
    if (known) {
        fv_free(known->message);
        *known = heard;
    } else if (FV_RESERVE(roster->processes, roster->capacity, roster->count + 1)) {
        roster->processes[roster->count++] = heard;
    } else {
        fv_free(heard.message);
    }
}

void fv_roster_listen(fv_dds_node *node) {
    fv_roster *roster = node->roster;
    fv_dds_message message;
    for (void *loan; (loan = node->dds->take(roster->reader, &message)); node->dds->release(loan)) {
        process heard;
        if (!decode(&message, &heard)) {
            node->malformed++;
            continue;
        }
        if (memcmp(heard.message, node->participant.guid, FV_DDS_GUID) == 0)
            fv_free(heard.message);
        else
            remember(roster, heard);
        if (heard.width < roster->width) {
            roster->width = heard.width;
            fv_roster_announce(node, NULL);
        }
    }
}

void fv_roster_mark(fv_roster *roster, const uint8_t *guid) {
    process *owner = find_process(roster, guid);
    if (owner) owner->alive = true;
}

static void full_name(const node_info *node, char *name) {
    char joined[FV_DDS_NAME];
    bool at_root = strcmp(node->node_namespace, "/") == 0;
    snprintf(joined, sizeof joined, "%s/%s", at_root ? "" : node->node_namespace, node->node_name);
    fv_name_copy(name, joined);
}

static void name_owner(const process *owner, fv_dds_endpoint *endpoint) {
    for (const node_info *node = owner->nodes; node < owner->nodes + owner->node_count; node++) {
        const void *ids =
            endpoint->publishes ? node->writer_gid_seq.items : node->reader_gid_seq.items;
        size_t count =
            endpoint->publishes ? node->writer_gid_seq.count : node->reader_gid_seq.count;
        for (size_t i = 0; i < count; i++)
            if (memcmp((const uint8_t *)ids + i * owner->width, endpoint->guid, FV_DDS_GUID) == 0)
                full_name(node, endpoint->node);
    }
}

fv_status fv_roster_fill(fv_roster *roster, fv_dds_graph *graph, fv_error *err) {
    size_t kept = 0, nodes = 0;
    for (size_t i = 0; i < roster->count; i++) {
        process each = roster->processes[i];
        if (!each.alive) {
            fv_free(each.message);
            continue;
        }
        each.alive = false;
        nodes += each.node_count;
        roster->processes[kept++] = each;
    }
    roster->count = kept;

    if (!(graph->nodes = fv_alloc(nodes, sizeof *graph->nodes))) return fv_out_of_memory(err);
    for (const process *each = roster->processes; each < roster->processes + kept; each++)
        for (size_t i = 0; i < each->node_count; i++)
            full_name(&each->nodes[i], graph->nodes[graph->node_count++].name);
    for (size_t i = 0; i < graph->endpoint_count; i++) {
        const process *owner = find_process(roster, graph->endpoints[i].guid);
        if (owner) name_owner(owner, &graph->endpoints[i]);
    }
    return FV_OK;
}
