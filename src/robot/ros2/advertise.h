/* A writer for a kind of message, on a topic that lies in a namespace. */
#pragma once

#include "dds/node.h"

static inline fv_status fv_advertise_in(fv_dds_node *node, const char *space, const char *topic,
                                        fv_msg_kind kind, fv_qos qos, fv_dds_writer **writer,
                                        fv_error *err) {
    char full[FV_DDS_NAME];
    FV_TRY(fv_dds_resolve(space, topic, full, err));
    return fv_dds_advertise(node, full, fv_msg_name(kind), qos, writer, err);
}

#define FV_QOS_TF FV_QOS_RELIABLE(100)
