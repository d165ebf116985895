#include "base/clock.h"
#include "jobs/reply.h"
#include "jobs/robot_link.h"

#ifdef FV_HAVE_SIMULATOR
#include "mapping/pose.h"
#include "robot/ros2/sim/sim_node.h"
#include "robot/sim/simulation.h"

static const double slowest = 0.1, fastest = 10;

static fv_status tell(const fv_job *job, const char *event, const fv_sim_node *node,
                      fv_error *err) {
    fv_truth truth = fv_sim_truth(fv_sim_node_sim(node));
    size_t malformed = fv_sim_node_malformed(node);
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "event", json_string(event));
    fv_reply_set(&reply, "time", fv_json_number(truth.time, 1));
    fv_reply_set(&reply, "position", fv_json_point2(fv_pose2_position(truth.pose)));
    fv_reply_set(&reply, "distance", fv_json_number(truth.distance, 2));
    fv_reply_set(&reply, "collisions", fv_json_count(truth.collisions));
    fv_reply_set(&reply, "malformed", fv_json_count(malformed));
    fv_reply_say(&reply, "%s at %.1f s: the robot is at %.2f,%.2f after %.1f m and %zu collision%s",
                 event, truth.time, truth.pose.x, truth.pose.y, truth.distance, truth.collisions,
                 fv_plural(truth.collisions));
    if (malformed) fv_reply_say(&reply, "; malformed messages dropped: %zu", malformed);
    return fv_reply_send(job, &reply, err);
}

static fv_status run(const fv_job *job, fv_sim_node *node, double speed, double time_limit,
                     fv_error *err) {
    const fv_sim *sim = fv_sim_node_sim(node);
    double due = fv_steady_time();
    while (!fv_job_should_stop(job) && fv_sim_truth(sim).time + sim->cycle / 2 < time_limit) {
        size_t collisions = fv_sim_truth(sim).collisions;
        FV_TRY(fv_sim_node_step(node, err));
        if (fv_sim_truth(sim).collisions > collisions) FV_TRY(tell(job, "collision", node, err));
        /* Time that a busy machine loses is not made up in a burst. */
        double period = sim->cycle / speed;
        due = fmax(due + period, fv_steady_time() + period / 2);
        fv_sleep_until(due);
    }
    return FV_OK;
}

fv_status fv_job_sim_run(const fv_job *job, const fv_sim_run_request *request, fv_error *err) {
    double speed = request->speed == 0 ? 1 : request->speed;
    if (!request->world || !(speed >= slowest && speed <= fastest) || !(request->time_limit >= 0))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "a simulation needs a world, a speed from %g to %g, and no negative limit",
                       slowest, fastest);
    FV_SCOPED(fv_sim_node_close) fv_sim_node *node = NULL;
    fv_error cause;
    fv_status status = fv_sim_node_open(request, job->seed, &node, &cause);
    if (status != FV_OK) return fv_job_fail_input(job, request->world, status, &cause, err);
    const char *warning = fv_sim_warning(fv_sim_node_sim(node));
    if (*warning) fv_job_message(job, FV_WARNING, "%s", warning);
    FV_TRY(tell(job, "ready", node, err));
    FV_TRY(run(job, node, speed, request->time_limit > 0 ? request->time_limit : INFINITY, err));
    return tell(job, "done", node, err);
}
#else
fv_status fv_job_sim_run(const fv_job *job, const fv_sim_run_request *request, fv_error *err) {
    (void)job, (void)request;
    return fv_fail(err, FV_ERR_UNSUPPORTED, FV_NO_SIMULATOR);
}
#endif
