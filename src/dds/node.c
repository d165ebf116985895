#include "dds/state.h"

#include "base/clock.h"
#include "base/module.h"
#include "dds/discovery.h"
#include "dds/roster.h"

#include <stdlib.h>

#ifdef FV_HAVE_ROS2
static const bool built = true;
#else
static const bool built = false;
#endif

static void ring(void *context, bool graph_changed) {
    fv_dds_node *node = context;
    pthread_mutex_lock(&node->bell_lock);
    node->rings++;
    node->graph_version += graph_changed;
    pthread_mutex_unlock(&node->bell_lock);
    pthread_cond_broadcast(&node->bell);
}

static fv_status join(fv_dds_node *node, fv_error *err) {
    if (!built)
        return fv_fail(err, FV_ERR_UNSUPPORTED,
                       "this Fovea was built without ROS 2; set FOVEA_ROS2=ON");
    const void *table;
    FV_TRY(fv_module_load("cyclone", "fv_cyclone_transport", &table, err));
    const fv_dds_transport *dds = table;
    char *config;
    FV_TRY(fv_discovery_config(&config, err));
    fv_status status = dds->join(&node->participant, config, err);
    free(config);
    if (status == FV_OK) node->dds = dds;
    return status;
}

fv_status fv_dds_open_in(const char *name, uint32_t domain, fv_dds_node **node, fv_error *err) {
    if (domain > FV_DDS_MAX_DOMAIN)
        return fv_fail(err, FV_ERR_ARGUMENT, "there is no ROS domain %u; the last is %d", domain,
                       FV_DDS_MAX_DOMAIN);
    FV_SCOPED(fv_dds_close_at) fv_dds_node *made = fv_alloc(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    *made = (fv_dds_node){.participant = {.domain = domain, .bell = {ring, made}},
                          .bell_lock = PTHREAD_MUTEX_INITIALIZER,
                          .bell = PTHREAD_COND_INITIALIZER,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    FV_TRY(fv_dds_resolve("", name, made->name, err));
    FV_TRY(join(made, err));
    FV_TRY(fv_roster_open(made, err));
    *node = made;
    made = NULL;
    return FV_OK;
}

fv_status fv_dds_open(const char *name, fv_dds_node **node, fv_error *err) {
    uint32_t domain;
    FV_TRY(fv_discovery_domain(&domain, err));
    return fv_dds_open_in(name, domain, node, err);
}

void fv_dds_close(fv_dds_node *node) {
    if (!node) return;
    for (fv_dds_port *port = node->ports, *next; port; port = next) {
        next = port->next;
        fv_dds_port_free(port);
    }
    if (node->dds) node->dds->leave(&node->participant);
    fv_roster_free(node->roster);
    fv_free(node);
}

void fv_dds_close_at(fv_dds_node **node) {
    fv_dds_close(*node);
}

uint32_t fv_dds_domain(const fv_dds_node *node) {
    return node->participant.domain;
}

size_t fv_dds_malformed(const fv_dds_node *node) {
    return node->malformed;
}

bool fv_dds_wait(fv_dds_node *node, uint64_t *seen, double seconds) {
    pthread_mutex_lock(&node->lock);
    fv_roster_listen(node);
    pthread_mutex_unlock(&node->lock);

    struct timespec until = fv_timespec(fv_steady_time() + fmax(seconds, 0));
    pthread_mutex_lock(&node->bell_lock);
    while (node->rings == *seen)
        if (pthread_cond_clockwait(&node->bell, &node->bell_lock, CLOCK_MONOTONIC, &until)) break;
    bool rang = node->rings != *seen;
    *seen = node->rings;
    pthread_mutex_unlock(&node->bell_lock);
    return rang;
}

uint64_t fv_dds_graph_version(fv_dds_node *node) {
    pthread_mutex_lock(&node->bell_lock);
    uint64_t version = node->graph_version;
    pthread_mutex_unlock(&node->bell_lock);
    return version;
}
