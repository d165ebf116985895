/* The topic ros_discovery_info, on which each process says what nodes it holds and which readers
 * and writers are theirs. Once the node is open, call these under its lock. */
#pragma once

#include "dds/state.h"

/** Sets node->roster, and announces the node. */
fv_status fv_roster_open(fv_dds_node *node, fv_error *err);
void fv_roster_free(fv_roster *roster);

/** Tells the others of this node and its ports, as they now are. */
fv_status fv_roster_announce(fv_dds_node *node, fv_error *err);

/** Takes in what the others have said. */
void fv_roster_listen(fv_dds_node *node);

/** Notes, of an endpoint just discovered, that its process is alive. */
void fv_roster_mark(fv_roster *roster, const uint8_t *guid);

/** Forgets the processes not marked since the last call. Lists the nodes of the rest in `graph`,
 *  and names the owners of its endpoints. */
fv_status fv_roster_fill(fv_roster *roster, fv_dds_graph *graph, fv_error *err);
