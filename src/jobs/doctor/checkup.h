/* What was heard on the network, and what follows from it. */
#pragma once

#include "dds/node.h"
#include "jobs/reply.h"
#include "rosmsg/tf.h"
#include "rosmsg/topics.h"

/** One published topic. */
typedef struct {
    fv_dds_reader *reader; /**< NULL if it is a heavy copy of another, and so not listened to. */
    size_t messages, malformed;
    double first_arrival, last_arrival, longest_gap;
    void *latest;      /**< The last sound message, if its type is read. */
    double heard_at;   /**< When that came, by the calendar. */
    fv_error rejected; /**< Why the last malformed one was. */
} fv_pulse;

enum { FV_OTHER_DOMAINS = 13 };

typedef struct {
    fv_dds_node *node;
    fv_dds_graph graph;
    fv_topics topics;
    fv_pulse *pulses; /**< One for each topic. */
    size_t capacity;
    fv_tf *tf;
    double ended_at;    /**< By the calendar. */
    double clock_speed; /**< A simulator's seconds to each real one; at least 1. */
    double first_clock;

    const char *space;          /**< The robot's namespace, or "". */
    fv_topic_choice laser, eye; /**< In it. */

    /** If no sensor is seen: the usual other domains that have a node. */
    uint32_t busy_domains[FV_OTHER_DOMAINS];
    size_t busy_domain_count;
} fv_checkup;

/** Set `space` first. Free the checkup even if this fails. */
fv_status fv_checkup_listen(const fv_job *job, fv_checkup *checkup, fv_error *err);
void fv_checkup_free(fv_checkup *checkup);

static inline const fv_pulse *fv_pulse_of(const fv_checkup *checkup, const fv_topic *topic) {
    return &checkup->pulses[topic - checkup->topics.items];
}

/** Whether anything like a robot or a camera is there. */
bool fv_checkup_sees_a_sensor(const fv_checkup *checkup);

/** Messages a second; 0 with fewer than two. */
double fv_pulse_rate(const fv_pulse *pulse);

typedef enum {
    FV_FINDING_NOTE,
    FV_FINDING_WARNING,
    FV_FINDING_PROBLEM,
    FV_FINDING_LEVELS
} fv_finding_level;

/** Sends findings as they are made. */
typedef struct {
    const fv_job *job;
    const fv_checkup *checkup;
    size_t counts[FV_FINDING_LEVELS];
    bool incomplete;
} fv_findings;

/** `code` is for programs; the format says what is wrong, and `fix` what to do. */
void fv_finding(fv_findings *findings, fv_finding_level level, const char *code, const char *fix,
                const char *format, ...) __attribute__((format(printf, 5, 6)));

/** Why nothing is seen; and between any two nodes, types and QoS that differ. */
void fv_diagnose_network(fv_findings *findings);
/** The laser, odometry, tf, clocks, base and camera. */
void fv_diagnose_robot(fv_findings *findings);
