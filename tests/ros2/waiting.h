/* Waiting for another node, with no claim on how soon it answers. */
#pragma once

#include "base/clock.h"
#include "dds/node.h"
#include "support/check.h"

#define PATIENCE_SECONDS 60
#define POLL_SECONDS 0.02

/** Repeats the statement that follows until `condition` holds. */
#define until(condition)                                                                           \
    for (double give_up = fv_steady_time() + PATIENCE_SECONDS; !(condition);                       \
         keep_waiting(give_up, #condition))

static inline void keep_waiting(double give_up, const char *condition) {
    if (fv_steady_time() > give_up) fail_msg("waited in vain for %s", condition);
    fv_sleep_until(fv_steady_time() + POLL_SECONDS);
}

static inline fv_dds_node *open_node(const char *name) {
    fv_dds_node *node = NULL;
    assert_ok(fv_dds_open(name, &node, &test_error));
    return node;
}

static inline fv_dds_reader *subscribe(fv_dds_node *node, const char *topic, fv_msg_kind kind,
                                       fv_qos qos) {
    fv_dds_reader *reader = NULL;
    assert_ok(fv_dds_subscribe(node, topic, fv_msg_name(kind), qos, &reader, &test_error));
    return reader;
}

static inline fv_dds_writer *advertise(fv_dds_node *node, const char *topic, fv_msg_kind kind,
                                       fv_qos qos) {
    fv_dds_writer *writer = NULL;
    assert_ok(fv_dds_advertise(node, topic, fv_msg_name(kind), qos, &writer, &test_error));
    return writer;
}

static inline void publish(fv_dds_writer *writer, const void *message) {
    assert_ok(fv_dds_publish(writer, message, &test_error));
}
