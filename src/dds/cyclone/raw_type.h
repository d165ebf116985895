/* A Cyclone type whose samples are CDR bytes that it never looks into. So one serialiser, that of
 * src/rosmsg, serves bags and the network, and no code is generated from IDL. */
#pragma once

#include "dds/node.h"

#include <dds/dds.h>

/** A keyless topic, or a negative DDS code. Write an fv_dds_message to it, and read it with
 *  dds_takecdr. */
dds_entity_t fv_raw_topic(dds_entity_t participant, const char *topic, const char *type);

fv_dds_message fv_raw_message(const struct ddsi_serdata *sample);
