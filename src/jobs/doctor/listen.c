#include "jobs/doctor/checkup.h"

#include "base/clock.h"
#include "base/maths.h"
#include "io/feed/listener.h"

#include <string.h>

enum { QUEUED = 100, QUEUED_PICTURES = 2 };
static const double USUAL_SECONDS = 3, DISCOVERY_SECONDS = 1.2, POLL_SECONDS = 0.05;

/* The first few, the one of the TurtleBot 3's manual, and a favourite. */
static const uint32_t USUAL_DOMAINS[FV_OTHER_DOMAINS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 30, 42};

void fv_checkup_free(fv_checkup *checkup) {
    fv_dds_close(checkup->node);
    for (size_t i = 0; i < FV_MIN(checkup->topics.count, checkup->capacity); i++)
        fv_free(checkup->pulses[i].latest);
    fv_free(checkup->pulses);
    fv_topics_free(&checkup->topics);
    fv_dds_graph_free(&checkup->graph);
    fv_tf_destroy(checkup->tf);
}

double fv_pulse_rate(const fv_pulse *pulse) {
    double span = pulse->last_arrival - pulse->first_arrival;
    return span > 0 ? (double)(pulse->messages - 1) / span : 0;
}

/* Topics outside the namespace are hidden from the choice of the lead, and then shown again. */
static void choose(fv_checkup *checkup, fv_role lead, fv_topic_choice *choice) {
    fv_topic_choice inside = {0};
    fv_topic *first = checkup->topics.items;
    for (size_t i = 0; i < checkup->topics.count; i++)
        first[i].empty = !fv_topic_lies_in(first[i].name, checkup->space);
    fv_topics_choose(&checkup->topics, lead, &inside);
    for (size_t i = 0; i < checkup->topics.count; i++) first[i].empty = false;
    *choice = (fv_topic_choice){0};
    choice->of[lead] = inside.of[lead];
    if (choice->of[lead]) fv_topics_choose(&checkup->topics, lead, choice);
}

/* Listening to each copy of each picture would fill a wireless link, and spoil the rates. */
static bool is_too_heavy(const fv_checkup *checkup, const fv_topic *topic) {
    if (topic == checkup->eye.of[FV_ROLE_IMAGE] || topic == checkup->eye.of[FV_ROLE_DEPTH])
        return false;
    return fv_topic_is_picture(topic) || strstr(topic->type, "PointCloud") ||
           strstr(topic->type, "image_transport");
}

static fv_status follow_graph(fv_checkup *checkup, fv_error *err) {
    fv_dds_graph_free(&checkup->graph);
    FV_TRY(fv_dds_graph_read(checkup->node, &checkup->graph, err));
    size_t known = checkup->topics.count;
    if (!FV_RESERVE(checkup->pulses, checkup->capacity, known + checkup->graph.endpoint_count))
        return fv_out_of_memory(err);
    for (size_t i = known; i < checkup->capacity; i++) checkup->pulses[i] = (fv_pulse){0};
    FV_TRY(fv_published_topics(&checkup->graph, &checkup->topics, err));
    choose(checkup, FV_ROLE_SCAN, &checkup->laser);
    choose(checkup, FV_ROLE_IMAGE, &checkup->eye);
    for (size_t i = 0; i < checkup->topics.count; i++) {
        const fv_topic *topic = &checkup->topics.items[i];
        fv_pulse *pulse = &checkup->pulses[i];
        if (pulse->reader || is_too_heavy(checkup, topic)) continue;
        fv_status status =
            fv_dds_subscribe(checkup->node, topic->name, topic->type,
                             FV_QOS_LATCHED(fv_topic_is_picture(topic) ? QUEUED_PICTURES : QUEUED),
                             &pulse->reader, err);
        /* A topic that cannot be joined is still listed. */
        if (status == FV_ERR_MEMORY) return status;
    }
    return FV_OK;
}

static bool is_chosen(const fv_checkup *checkup, const fv_topic *topic, fv_role role) {
    const fv_topic_choice *choice =
        checkup->laser.of[FV_ROLE_SCAN] ? &checkup->laser : &checkup->eye;
    return topic == choice->of[role];
}

static void time_clock(fv_checkup *checkup, const fv_pulse *pulse, const fv_msg_clock *now) {
    if (!pulse->latest) checkup->first_clock = fv_msg_seconds(now->clock);
    double span = pulse->last_arrival - pulse->first_arrival;
    if (span > 0)
        checkup->clock_speed = fmax((fv_msg_seconds(now->clock) - checkup->first_clock) / span, 1);
}

static fv_status read_message(fv_checkup *checkup, const fv_topic *topic, fv_dds_message message,
                              fv_pulse *pulse) {
    FV_OWNED void *body = NULL;
    fv_error *why = &pulse->rejected;
    FV_TRY(fv_msg_decode(topic->kind, message.data, message.size, &body, why));
    bool is_static = is_chosen(checkup, topic, FV_ROLE_TF_STATIC);
    if (is_static || is_chosen(checkup, topic, FV_ROLE_TF))
        FV_TRY(fv_tf_add(checkup->tf, body, is_static, why));
    if (is_chosen(checkup, topic, FV_ROLE_ODOMETRY))
        FV_TRY(fv_tf_add_odometry(checkup->tf, body, why));
    if (topic->kind == FV_MSG(clock)) time_clock(checkup, pulse, body);
    fv_free(pulse->latest);
    pulse->latest = body;
    pulse->heard_at = fv_clock_seconds(CLOCK_REALTIME) - (fv_steady_time() - message.arrival);
    body = NULL;
    return FV_OK;
}

static void take_pulse(fv_checkup *checkup, const fv_topic *topic, fv_pulse *pulse) {
    fv_dds_message message;
    for (int i = 0; i < QUEUED && pulse->reader && fv_dds_take(pulse->reader, &message); i++) {
        if (pulse->messages++ == 0) pulse->first_arrival = pulse->last_arrival = message.arrival;
        pulse->longest_gap = FV_MAX(pulse->longest_gap, message.arrival - pulse->last_arrival);
        pulse->last_arrival = message.arrival;
        if (topic->kind != FV_MSG_KINDS)
            pulse->malformed += read_message(checkup, topic, message, pulse) != FV_OK;
    }
}

static void pause_for_discovery(const fv_job *job) {
    for (double end = fv_steady_time() + DISCOVERY_SECONDS;
         fv_steady_time() < end && !fv_job_should_stop(job);)
        fv_sleep_until(fv_steady_time() + POLL_SECONDS);
}

static void try_other_domains(const fv_job *job, fv_checkup *checkup) {
    fv_dds_node *nodes[FV_OTHER_DOMAINS] = {0};
    for (size_t i = 0; i < FV_OTHER_DOMAINS; i++)
        if (USUAL_DOMAINS[i] != fv_dds_domain(checkup->node))
            fv_dds_open_in("fovea_doctor", USUAL_DOMAINS[i], &nodes[i], NULL);
    pause_for_discovery(job);
    for (size_t i = 0; i < FV_OTHER_DOMAINS; i++) {
        FV_SCOPED(fv_dds_graph_free) fv_dds_graph graph = {0};
        if (nodes[i] && fv_dds_graph_read(nodes[i], &graph, NULL) == FV_OK && graph.participants)
            checkup->busy_domains[checkup->busy_domain_count++] = USUAL_DOMAINS[i];
        fv_dds_close(nodes[i]);
    }
}

fv_status fv_checkup_listen(const fv_job *job, fv_checkup *checkup, fv_error *err) {
    checkup->clock_speed = 1;
    FV_TRY(fv_tf_create(&checkup->tf, err));
    FV_TRY(fv_dds_open("fovea_doctor", &checkup->node, err));
    pause_for_discovery(job);
    double end = fv_steady_time() + (job->seconds > 0 ? job->seconds : USUAL_SECONDS);
    uint64_t seen = 0, version = UINT64_MAX;
    do {
        if (version != fv_dds_graph_version(checkup->node)) {
            version = fv_dds_graph_version(checkup->node);
            FV_TRY(follow_graph(checkup, err));
        }
        fv_dds_wait(checkup->node, &seen, POLL_SECONDS);
        for (size_t i = 0; i < checkup->topics.count; i++)
            take_pulse(checkup, &checkup->topics.items[i], &checkup->pulses[i]);
    } while (fv_steady_time() < end && !fv_job_should_stop(job));
    checkup->ended_at = fv_clock_seconds(CLOCK_REALTIME);
    if (!fv_checkup_sees_a_sensor(checkup)) try_other_domains(job, checkup);
    return FV_OK;
}

bool fv_checkup_sees_a_sensor(const fv_checkup *checkup) {
    for (size_t i = 0; i < checkup->topics.count; i++) {
        const fv_topic *topic = &checkup->topics.items[i];
        if (fv_topic_is_picture(topic) || topic->kind == FV_MSG(laser_scan) ||
            topic->kind == FV_MSG(odometry) || topic->kind == FV_MSG(dock_status))
            return true;
    }
    return false;
}
