#include "robot/ros2/base/wheels.h"

#include "base/clock.h"
#include "base/thread.h"

#include <stdio.h>

enum { PLAIN, STAMPED, FORMS };
static const fv_msg_kind form_kinds[FORMS] = {FV_MSG(twist), FV_MSG(twist_stamped)};

/* A stop is repeated for this long, in case one is lost; then others may drive. */
static const double stop_seconds = 0.5;

struct fv_wheels {
    fv_dds_node *node;
    char topic[FV_DDS_NAME];
    bool wanted[FORMS], needs_guard;
    pthread_t thread;

    pthread_mutex_t lock; /* For what follows. */
    fv_dds_writer *base[FORMS], *guard;
    uint64_t graph_version;
    fv_dds_reader *pulse;
    fv_velocity command;
    fv_robot_clock clock;
    double leave, repeat_until;
    size_t timeouts;
    bool driven, closing;
};

static bool is_moving(const fv_wheels *wheels) {
    return wheels->command.forward != 0 || wheels->command.turn != 0;
}

static bool has_guard(const fv_wheels *wheels) {
    return fv_dds_latest(wheels->pulse);
}

static bool lacks_guard(const fv_wheels *wheels) {
    while (fv_dds_receive(wheels->pulse)) {
    }
    if (!has_guard(wheels)) return wheels->needs_guard;
    return fv_steady_time() - fv_dds_latest_arrival(wheels->pulse) > FV_STALE_SECONDS;
}

/* Writes each wanted form that a subscriber takes. */
static void fit_base(fv_wheels *wheels) {
    uint64_t version = fv_dds_graph_version(wheels->node);
    FV_SCOPED(fv_dds_graph_free) fv_dds_graph graph = {0};
    if (version == wheels->graph_version || fv_dds_graph_read(wheels->node, &graph, NULL)) return;
    wheels->graph_version = version;
    for (int form = 0; form < FORMS; form++) {
        const char *type = fv_msg_name(form_kinds[form]);
        if (wheels->wanted[form] && !wheels->base[form] &&
            fv_dds_graph_find(&graph, wheels->topic, type, false))
            fv_dds_advertise(wheels->node, wheels->topic, type, FV_QOS_RELIABLE(1),
                             &wheels->base[form], NULL);
    }
}

/* A write that fails is made again at the next repeat. */
static void send_command(const fv_wheels *wheels) {
    fv_msg_twist_stamped message = {
        {fv_msg_time_at(fv_robot_clock_now(&wheels->clock)), "base_link"},
        {.linear.x = wheels->command.forward, .angular.z = wheels->command.turn}};
    if (has_guard(wheels)) {
        fv_dds_publish(wheels->guard, &message.twist, NULL);
        if (is_moving(wheels)) return;
    }
    if (wheels->base[PLAIN]) fv_dds_publish(wheels->base[PLAIN], &message.twist, NULL);
    if (wheels->base[STAMPED]) fv_dds_publish(wheels->base[STAMPED], &message, NULL);
}

static bool has_leave(const fv_wheels *wheels) {
    return !lacks_guard(wheels) && fv_steady_time() < wheels->leave;
}

/* A stop without leave may go into a dead link, and a base with no guard must hear it when that
 * comes back. So it is repeated without end, unless this is the guard, which has no such link. */
static void command(fv_wheels *wheels, fv_velocity velocity) {
    bool owed = wheels->pulse && wheels->repeat_until == INFINITY && !has_leave(wheels);
    wheels->command = velocity;
    wheels->repeat_until = is_moving(wheels) || owed ? INFINITY : fv_steady_time() + stop_seconds;
    wheels->driven = true;
    send_command(wheels);
}

static void *watch(void *context) {
    fv_wheels *wheels = context;
    pthread_mutex_lock(&wheels->lock);
    while (!wheels->closing) {
        if (!has_leave(wheels) && is_moving(wheels)) {
            wheels->timeouts++;
            command(wheels, (fv_velocity){0});
        } else if (fv_steady_time() < wheels->repeat_until) {
            send_command(wheels);
        }
        fit_base(wheels);
        double now = fv_steady_time(), next = now + FV_REPEAT_SECONDS;
        if (wheels->leave > now || is_moving(wheels)) next = fmin(next, wheels->leave);
        pthread_mutex_unlock(&wheels->lock);
        fv_sleep_until(next);
        pthread_mutex_lock(&wheels->lock);
    }
    pthread_mutex_unlock(&wheels->lock);
    return NULL;
}

fv_status fv_wheels_open(fv_dds_node *node, const fv_robot_setup *setup, bool through_guard,
                         fv_wheels **wheels, fv_error *err) {
    FV_OWNED fv_wheels *made = fv_alloc(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    *made = (fv_wheels){.node = node,
                        .wanted = {[PLAIN] = setup->twist_form != FV_TWIST_STAMPED,
                                   [STAMPED] = setup->twist_form != FV_TWIST_PLAIN},
                        .needs_guard = through_guard && setup->needs_guard,
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    FV_TRY(fv_dds_resolve(setup->space, setup->topics[FV_TOPIC_VELOCITY], made->topic, err));
    if (through_guard) {
        FV_TRY(fv_dds_advertise_in(node, setup->space, FV_GUARD_INPUT, FV_MSG(twist),
                                   FV_QOS_RELIABLE(1), &made->guard, err));
        FV_TRY(fv_dds_subscribe_in(node, setup->space, FV_GUARD_PULSE, FV_MSG(empty),
                                   (fv_qos){.depth = 1}, &made->pulse, err));
    }
    if (!fv_thread_start(&made->thread, watch, made))
        return fv_fail(err, FV_ERR_MEMORY, "cannot start the thread that stops the base");
    *wheels = made;
    made = NULL;
    return FV_OK;
}

void fv_wheels_close(fv_wheels *wheels) {
    if (!wheels) return;
    pthread_mutex_lock(&wheels->lock);
    wheels->closing = true;
    bool stopping = wheels->driven;
    if (stopping) command(wheels, (fv_velocity){0});
    pthread_mutex_unlock(&wheels->lock);
    pthread_join(wheels->thread, NULL);
    if (stopping) send_command(wheels); /* Again, for a base that reads by best effort. */
    for (int form = 0; form < FORMS; form++)
        if (stopping && wheels->base[form]) fv_dds_flush(wheels->base[form], stop_seconds);
    fv_free(wheels);
}

static void explain_deafness(const fv_wheels *wheels, fv_error *why) {
    for (int form = 0; form < FORMS; form++)
        if (wheels->base[form]) {
            fv_dds_explain_unheard(wheels->base[form], why);
            return;
        }
    FV_SCOPED(fv_dds_graph_free) fv_dds_graph graph = {0};
    if (fv_dds_graph_read(wheels->node, &graph, why) != FV_OK) return;
    const fv_dds_endpoint *base = fv_dds_graph_find(&graph, wheels->topic, NULL, false);
    if (!base)
        fv_error_set(why, "no base listens to %s; start it, or name its topic in a robot file",
                     wheels->topic);
    else if (wheels->wanted[PLAIN] && wheels->wanted[STAMPED])
        fv_error_set(why, "the base takes %s on %s, which is neither Twist nor TwistStamped",
                     base->type, wheels->topic);
    else
        fv_error_set(why, "the base takes %s on %s, but velocity_type asks for %s", base->type,
                     wheels->topic, fv_msg_name(form_kinds[wheels->wanted[STAMPED]]));
}

bool fv_wheels_are_ready(fv_wheels *wheels, fv_error *why) {
    pthread_mutex_lock(&wheels->lock);
    bool ready = false;
    for (int form = 0; form < FORMS; form++)
        ready |= wheels->base[form] && fv_dds_listeners(wheels->base[form]);
    if (!ready && why) explain_deafness(wheels, why);
    if (ready && lacks_guard(wheels)) {
        ready = false;
        fv_error_set(why, "the guard is silent; run `fovea guard` on the robot");
    }
    pthread_mutex_unlock(&wheels->lock);
    return ready;
}

bool fv_wheels_are_guarded(fv_wheels *wheels) {
    pthread_mutex_lock(&wheels->lock);
    bool guarded = !lacks_guard(wheels) && has_guard(wheels);
    pthread_mutex_unlock(&wheels->lock);
    return guarded;
}

void fv_wheels_allow(fv_wheels *wheels, double until, fv_robot_clock clock) {
    pthread_mutex_lock(&wheels->lock);
    wheels->leave = until;
    wheels->clock = clock;
    pthread_mutex_unlock(&wheels->lock);
}

void fv_wheels_drive(fv_wheels *wheels, fv_velocity velocity) {
    pthread_mutex_lock(&wheels->lock);
    command(wheels, has_leave(wheels) ? velocity : (fv_velocity){0});
    pthread_mutex_unlock(&wheels->lock);
}

void fv_wheels_halt(fv_wheels *wheels) {
    pthread_mutex_lock(&wheels->lock);
    if (is_moving(wheels)) command(wheels, (fv_velocity){0});
    pthread_mutex_unlock(&wheels->lock);
}

void fv_wheels_release(fv_wheels *wheels) {
    fv_wheels_halt(wheels);
    pthread_mutex_lock(&wheels->lock);
    wheels->repeat_until = 0;
    pthread_mutex_unlock(&wheels->lock);
}

size_t fv_wheels_timeouts(fv_wheels *wheels) {
    pthread_mutex_lock(&wheels->lock);
    size_t timeouts = wheels->timeouts;
    pthread_mutex_unlock(&wheels->lock);
    return timeouts;
}
