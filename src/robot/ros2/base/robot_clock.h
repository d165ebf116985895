/* A robot's clock, as seen from a computer whose own may differ by any amount. */
#pragma once

#include "dds/node.h"

typedef struct {
    double time, arrival; /**< A stamp, and the fv_steady_time at which it came. */
    double pace;          /**< Robot seconds to each of ours: 1, but in a simulator. */
} fv_robot_clock;

double fv_robot_clock_now(const fv_robot_clock *clock);

/** Follows /clock. */
typedef struct {
    fv_dds_reader *reader;
    fv_robot_clock clock; /**< Its pace is 0 until a message has come. */
    double marked_time, marked_arrival;
} fv_sim_clock;

fv_status fv_sim_clock_open(fv_dds_node *node, fv_sim_clock *sim, fv_error *err);
void fv_sim_clock_listen(fv_sim_clock *sim);
