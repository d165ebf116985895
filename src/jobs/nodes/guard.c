/* `fovea guard`: the part of Fovea that stays on board, where a cut link cannot keep it from
 * stopping the base. */
#include "base/clock.h"
#include "base/maths.h"
#include "jobs/reply.h"
#include "jobs/robot_link.h"
#include "robot/ros2/base/survey.h"
#include "robot/ros2/base/wheels.h"

typedef struct {
    const fv_job *job;
    fv_waiter waiter;
    fv_robot_setup setup;
    fv_wheels *wheels;
    fv_sim_clock sim;
    fv_dds_reader *commands;
    fv_dds_writer *pulse;
    size_t stops;
} guard;

static void guard_free(guard *self) {
    fv_wheels_close(self->wheels);
    fv_dds_close(self->waiter.node);
}

static bool base_listens(void *wheels, fv_error *why) {
    return fv_wheels_are_ready(wheels, why);
}

static fv_status start(guard *self, fv_error *err) {
    const char *model, *space = self->setup.space;
    FV_TRY(fv_survey(&self->waiter, "fovea_guard", false, &self->setup, &model, err));
    fv_dds_node *node = self->waiter.node;
    FV_TRY(fv_wheels_open(node, &self->setup, false, &self->wheels, err));
    FV_TRY(fv_wait_for(&self->waiter, base_listens, self->wheels, self->setup.wait, err));
    FV_TRY(fv_sim_clock_open(node, &self->sim, err));
    /* Best effort, so that no old command is sent again when a link comes back. */
    FV_TRY(fv_dds_subscribe_in(node, space, FV_GUARD_INPUT, FV_MSG(twist), (fv_qos){.depth = 1},
                               &self->commands, err));
    return fv_dds_advertise_in(node, space, FV_GUARD_PULSE, FV_MSG(empty), FV_QOS_SENSOR,
                               &self->pulse, err);
}

/* This computer's clock, unless a simulator's is running. */
static fv_robot_clock read_clock(guard *self) {
    const double longest_tick = 2;
    fv_sim_clock_listen(&self->sim);
    double now = fv_steady_time();
    if (self->sim.clock.pace > 0 && now - self->sim.clock.arrival < longest_tick)
        return self->sim.clock;
    return (fv_robot_clock){fv_clock_seconds(CLOCK_REALTIME), now, 1};
}

static void relay(guard *self) {
    fv_robot_clock clock = read_clock(self);
    const fv_msg_twist *twist = fv_dds_receive(self->commands);
    if (!twist) return;
    double forward = twist->linear.x, turn = twist->angular.z;
    if (!isfinite(forward) || !isfinite(turn)) {
        fv_dds_reject(self->commands, "a velocity is not a number");
        forward = turn = 0;
    }
    /* With no file of its own, it leaves the limits to the sender, who may have one. */
    if (self->waiter.caller.file) {
        forward = FV_CLAMP(forward, -self->setup.speed, self->setup.speed);
        turn = FV_CLAMP(turn, -self->setup.turn_speed, self->setup.turn_speed);
    }
    /* A fast simulator shortens the wait, but no clock on the network can lengthen it. */
    double until = fv_dds_latest_arrival(self->commands) + FV_STALE_SECONDS / fmax(clock.pace, 1);
    fv_wheels_allow(self->wheels, until, clock);
    fv_wheels_drive(self->wheels, (fv_velocity){(float)forward, (float)turn});
}

static fv_status tell(const guard *self, const char *event, const char *text, fv_error *err) {
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "event", json_string(event));
    fv_reply_set(&reply, "stops", fv_json_count(self->stops));
    fv_reply_set(&reply, "malformed", fv_json_count(fv_dds_malformed(self->waiter.node)));
    fv_reply_say(&reply, "%s", text);
    return fv_reply_send(self->job, &reply, err);
}

static fv_status keep_watch(guard *self, fv_error *err) {
    uint64_t seen = 0;
    for (double beat = 0; !fv_job_should_stop(self->job);) {
        relay(self);
        if (fv_steady_time() >= beat) {
            beat = fv_steady_time() + FV_REPEAT_SECONDS;
            fv_dds_publish(self->pulse, &(fv_msg_empty){0}, NULL); /* The link may be down. */
        }
        if (fv_wheels_timeouts(self->wheels) > self->stops) {
            self->stops++;
            FV_TRY(tell(self, "stopped", "Commands stopped coming, so the base was stopped.", err));
        }
        fv_dds_wait(self->waiter.node, &seen, beat - fv_steady_time());
    }
    fv_wheels_halt(self->wheels);
    return FV_OK;
}

fv_status fv_job_guard(const fv_job *job, const char *file, fv_error *err) {
    FV_SCOPED(guard_free)
    guard self = {.job = job, .waiter.caller = fv_job_ros2_options(job, file)};
    fv_error cause;
    fv_status status = start(&self, &cause);
    if (status != FV_OK && fv_job_should_stop(job)) return FV_OK;
    if (status != FV_OK) return fv_job_fail_input(job, file ? file : "ros2", status, &cause, err);
    FV_TRY(tell(&self, "ready", "Guarding the base.", err));
    FV_TRY(keep_watch(&self, err));
    return tell(&self, "done", "The base is no longer guarded.", err);
}
