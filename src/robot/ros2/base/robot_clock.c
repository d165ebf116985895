#include "robot/ros2/base/robot_clock.h"

#include "base/clock.h"
#include "base/maths.h"

static const double slowest_pace = 0.1, fastest_pace = 10;
/* The pace is measured over the shorter span. A gap of the longer is a pause, or a cut link. */
static const double shortest_span = 1, longest_span = 3;

double fv_robot_clock_now(const fv_robot_clock *clock) {
    return clock->time + (fv_steady_time() - clock->arrival) * clock->pace;
}

fv_status fv_sim_clock_open(fv_dds_node *node, fv_sim_clock *sim, fv_error *err) {
    *sim = (fv_sim_clock){.marked_arrival = -INFINITY};
    return fv_dds_subscribe_in(node, "", "clock", FV_MSG(clock), (fv_qos){.depth = 1}, &sim->reader,
                               err);
}

void fv_sim_clock_listen(fv_sim_clock *sim) {
    const fv_msg_clock *message = fv_dds_receive(sim->reader);
    if (!message) return;
    fv_robot_clock *clock = &sim->clock;
    clock->time = fv_msg_seconds(message->clock);
    clock->arrival = fv_dds_latest_arrival(sim->reader);
    if (clock->pace == 0) clock->pace = 1;
    double span = clock->arrival - sim->marked_arrival, passed = clock->time - sim->marked_time;
    if (span < shortest_span) return;
    if (span < longest_span && passed > 0)
        clock->pace = FV_CLAMP(passed / span, slowest_pace, fastest_pace);
    sim->marked_time = clock->time;
    sim->marked_arrival = clock->arrival;
}
