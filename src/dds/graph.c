#include "dds/interfaces.h"
#include "dds/names.h"
#include "dds/roster.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    fv_dds_graph *graph;
    size_t capacity;
    fv_roster *roster;
    bool out_of_memory;
} census;

static void note_endpoint(void *context, const fv_dds_terms *terms, const uint8_t *guid) {
    census *self = context;
    fv_dds_graph *graph = self->graph;
    fv_roster_mark(self->roster, guid);
    fv_dds_endpoint endpoint = {.publishes = terms->publishes, .qos = terms->qos};
    if (!fv_names_from_dds(terms->topic, terms->type, &endpoint)) return;
    memcpy(endpoint.guid, guid, FV_DDS_GUID);
    if (FV_RESERVE(graph->endpoints, self->capacity, graph->endpoint_count + 1))
        graph->endpoints[graph->endpoint_count++] = endpoint;
    else
        self->out_of_memory = true;
}

static int by_topic(const void *first, const void *second) {
    const fv_dds_endpoint *a = first, *b = second;
    int order = strcmp(a->topic, b->topic);
    return order ? order : memcmp(a->guid, b->guid, FV_DDS_GUID);
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const fv_dds_peer *)a)->name, ((const fv_dds_peer *)b)->name);
}

fv_status fv_dds_graph_read(fv_dds_node *node, fv_dds_graph *graph, fv_error *err) {
    *graph = (fv_dds_graph){0};
    census count = {.graph = graph, .roster = node->roster};
    pthread_mutex_lock(&node->lock);
    fv_roster_listen(node);
    graph->participants = node->dds->survey(&node->participant, note_endpoint, &count);
    fv_status status = fv_roster_fill(node->roster, graph, err);
    pthread_mutex_unlock(&node->lock);
    if (status != FV_OK || count.out_of_memory) {
        fv_dds_graph_free(graph);
        return fv_out_of_memory(err);
    }
    if (graph->endpoints)
        qsort(graph->endpoints, graph->endpoint_count, sizeof *graph->endpoints, by_topic);
    qsort(graph->nodes, graph->node_count, sizeof *graph->nodes, by_name);
    return FV_OK;
}

void fv_dds_graph_free(fv_dds_graph *graph) {
    fv_free(graph->endpoints);
    fv_free(graph->nodes);
    *graph = (fv_dds_graph){0};
}

bool fv_dds_is_on_this_host(fv_dds_node *node, const fv_dds_endpoint *endpoint) {
    char addresses[FV_DDS_ADDRESSES];
    pthread_mutex_lock(&node->lock);
    node->dds->addresses(&node->participant, endpoint->guid, addresses);
    pthread_mutex_unlock(&node->lock);
    return fv_addresses_are_own(addresses);
}

const fv_dds_endpoint *fv_dds_graph_find(const fv_dds_graph *graph, const char *topic,
                                         const char *type, bool publishes) {
    for (size_t i = 0; i < graph->endpoint_count; i++) {
        const fv_dds_endpoint *each = &graph->endpoints[i];
        if (each->publishes == publishes && strcmp(each->topic, topic) == 0 &&
            (!type || strcmp(each->type, type) == 0))
            return each;
    }
    return NULL;
}
