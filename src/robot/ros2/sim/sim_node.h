/* The simulated robot as a ROS 2 node. Like many a real base, it holds its last command. */
#pragma once

#include "dds/node.h"

#include <fovea/ros2.h>

typedef struct fv_sim_node fv_sim_node;

/** Close it even if this fails. */
fv_status fv_sim_node_open(const fv_sim_run_request *request, uint64_t seed, fv_sim_node **node,
                           fv_error *err);
void fv_sim_node_close(fv_sim_node **node);

/** Obeys the commands that have come, moves on by one cycle, and publishes what it senses. */
fv_status fv_sim_node_step(fv_sim_node *self, fv_error *err);

const fv_sim *fv_sim_node_sim(const fv_sim_node *node);
size_t fv_sim_node_malformed(const fv_sim_node *node);
