/* `fovea search --wait`: other nodes order searches and lessons over topics, and hear the results.
 * Each order is an ordinary job, whose callbacks lead here. */
#include "base/clock.h"
#include "io/file.h"
#include "jobs/nodes/orders.h"
#include "jobs/reply.h"
#include "jobs/search/job.h"
#include "robot/ros2/base/robot.h"

#include <fovea/session.h>

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { BACKLOG = 16, EVENTS_KEPT = 100 };

static const double rest_period = 0.2, longest_lesson = 20, flush_seconds = 0.5;

typedef struct {
    const fv_job *owner;
    const fv_search_request *pattern;
    fv_job job; /* The owner's, with this node's callbacks. */
    fv_session *session;
    fv_robot_link link;
    fv_dds_writer *events, *result, *status;
    bool answered; /* The present order has its result. */
    char *last_line;

    pthread_mutex_t lock; /* For the readers, since any thread may ask whether to stop. */
    fv_dds_reader *searches, *lessons, *cancels;
    double ordered_at; /* When the present order came. Only a later cancel is meant for it. */
    atomic_bool busy, cancelled;
} search_node;

static void search_node_free(search_node *self) {
    if (self->status) fv_dds_flush(self->result, flush_seconds);
    fv_robot_link_close(&self->link);
    fv_session_destroy(self->session);
    fv_free(self->last_line);
}

/* A listener that cannot be reached is no reason to stop. */
static void say(fv_dds_writer *writer, const char *text) {
    if (writer) fv_dds_publish(writer, &(fv_msg_string){text}, NULL);
}

static bool is_done_line(const char *json) {
    json_auto_t *line = json_loads(json, 0, NULL);
    const char *event = json_string_value(json_object_get(line, "event"));
    return event && strcmp(event, "done") == 0;
}

static void on_result(void *user, const char *json, const char *text) {
    search_node *self = user;
    say(self->events, json);
    if (self->owner->on_result) self->owner->on_result(self->owner->user, json, text);
    if (self->answered) return;
    fv_free(self->last_line);
    self->last_line = fv_duplicate_text(json);
    self->answered = is_done_line(json);
}

static void on_message(void *user, fv_severity severity, const char *text) {
    const search_node *self = user;
    fv_job_message(self->owner, severity, "%s", text);
}

static void on_view(void *user, const fv_search_view *view) {
    const search_node *self = user;
    self->pattern->on_view(self->owner->user, view);
}

/* An order is never queued, or the robot would set off long after it was asked. */
static bool should_stop(void *user) {
    search_node *self = user;
    pthread_mutex_lock(&self->lock);
    while (self->busy && fv_dds_receive(self->cancels))
        if (fv_dds_latest_arrival(self->cancels) >= self->ordered_at) self->cancelled = true;
    while (self->busy && (fv_dds_receive(self->searches) || fv_dds_receive(self->lessons)))
        say(self->events, "{\"event\": \"refused\", \"error\": \"it is busy; cancel first\"}");
    pthread_mutex_unlock(&self->lock);
    return self->cancelled || fv_job_should_stop(self->owner);
}

static fv_status search(search_node *self, const char *order, fv_error *err) {
    FV_SCOPED(fv_name_list_free) fv_name_list names = {0};
    FV_TRY(fv_search_order_read(order, &names, err));
    fv_search_request request = *self->pattern;
    request.names = (fv_strings){(const char *const *)names.items, names.count};
    if (request.on_view) request.on_view = on_view;
    return fv_job_search_over(&self->job, &request, self->link, err);
}

/* With a box it takes one picture, in whose pixels the box is. Without, it watches the camera. */
static fv_status learn(search_node *self, const char *text, fv_error *err) {
    fv_lesson_order order;
    FV_TRY(fv_lesson_order_read(text, &order, err));
    const fv_robot *robot = self->link.robot;
    if (!robot->body.has_camera[FV_CAMERA_MAIN])
        return fv_fail(err, FV_ERR_UNSUPPORTED, "this robot has no camera to learn by");
    FV_OWNED char *input =
        fv_format("ros2:%s", self->link.ros->setup.cameras[FV_CAMERA_MAIN].image);
    if (!input) return fv_out_of_memory(err);
    fv_job job = self->job;
    if (job.seconds == 0) job.seconds = longest_lesson;
    fv_input held = {.name = input};
    if (order.box.w != 0 || order.box.h != 0) {
        fv_robot_state state;
        fv_shot shot;
        FV_TRY(robot->sense(robot->self, &state, err));
        FV_TRY(robot->capture(robot->self, FV_CAMERA_MAIN, 1, &shot, err));
        held.picture = shot.colour;
        job.held = (fv_inputs){&held, 1};
    }
    return fv_job_learn(&job, order.name, (fv_strings){&held.name, 1}, order.box, err);
}

/* A failed or cancelled order is answered like any other, and the node goes on. */
static void carry_out(search_node *self, const char *order, bool is_search) {
    fv_error cause;
    self->answered = false;
    self->busy = true;
    bool wanted = !should_stop(self);
    say(self->status, is_search ? "searching" : "learning");
    fv_status status = FV_OK;
    if (wanted) status = is_search ? search(self, order, &cause) : learn(self, order, &cause);
    self->busy = self->cancelled = false;
    if (!self->last_line && status != FV_OK)
        fv_job_fail_input(&self->job, order, status, &cause, NULL);
    else if (!self->last_line)
        on_result(self, "{\"event\": \"done\", \"reason\": \"stopped\"}", "");
    say(self->result, self->last_line);
    say(self->status, "idle");
    fv_free(self->last_line);
    self->last_line = NULL;
}

static fv_status connect_topics(search_node *self, fv_error *err) {
    fv_dds_node *node = self->link.ros->waiter.node;
    const char *space = self->link.ros->setup.space;
    /* Orders are not read latched, so that an old one cannot set the robot off. */
    const fv_qos orders = FV_QOS_RELIABLE(BACKLOG), last = FV_QOS_LATCHED(1);
    const fv_msg_kind text = FV_MSG(string);
    FV_TRY(fv_dds_subscribe_in(node, space, "fovea/search", text, orders, &self->searches, err));
    FV_TRY(fv_dds_subscribe_in(node, space, "fovea/learn", text, orders, &self->lessons, err));
    FV_TRY(fv_dds_subscribe_in(node, space, "fovea/cancel", FV_MSG(empty), orders, &self->cancels,
                               err));
    FV_TRY(fv_dds_advertise_in(node, space, "fovea/events", text, FV_QOS_RELIABLE(EVENTS_KEPT),
                               &self->events, err));
    FV_TRY(fv_dds_advertise_in(node, space, "fovea/result", text, last, &self->result, err));
    return fv_dds_advertise_in(node, space, "fovea/status", text, last, &self->status, err);
}

static void serve(search_node *self) {
    fv_ros2 *ros = self->link.ros;
    say(self->status, "idle");
    fv_job_message(self->owner, FV_NOTE, "waiting for names on fovea/search; Ctrl-C ends it");
    for (uint64_t seen = 0; !fv_job_should_stop(self->owner);) {
        fv_dds_reader *source = fv_dds_receive(self->searches)  ? self->searches
                                : fv_dds_receive(self->lessons) ? self->lessons
                                                                : NULL;
        FV_OWNED fv_msg_string *order = source ? fv_dds_claim(source) : NULL;
        if (order) {
            self->ordered_at = fv_dds_latest_arrival(source);
            carry_out(self, order->data, source == self->searches);
        }
        fv_dds_wait(ros->waiter.node, &seen, 0); /* It hears of new nodes. */
        fv_sleep_until(fv_steady_time() + rest_period);
        fv_ros2_rest(ros);
    }
}

fv_status fv_job_search_node(const fv_job *job, const fv_search_request *pattern, fv_error *err) {
    const char *file;
    FV_TRY(fv_job_check(job, err));
    if (!pattern->robot || !fv_robot_address_is_ros2(pattern->robot, &file) ||
        pattern->names.count || pattern->list)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "a search that waits takes a ROS 2 robot, and no names");
    FV_SCOPED(search_node_free)
    search_node self = {
        .owner = job, .pattern = pattern, .job = *job, .lock = PTHREAD_MUTEX_INITIALIZER};
    self.job.on_result = on_result;
    self.job.on_message = on_message;
    self.job.on_progress = NULL;
    self.job.should_stop = should_stop;
    self.job.user = &self;
    if (!job->session) {
        FV_TRY(fv_session_create(&self.session, err));
        self.job.session = self.session;
    }
    fv_error cause;
    fv_status status = fv_job_reach_robot(&self.job, pattern->robot, NULL, &self.link, &cause);
    if (status == FV_OK) status = connect_topics(&self, &cause);
    if (status != FV_OK) return fv_job_fail_input(job, pattern->robot, status, &cause, err);
    serve(&self);
    return FV_OK;
}
