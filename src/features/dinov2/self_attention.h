/* softmax(Q K' / sqrt(width)) V, for one head of one crop. */
#pragma once

#include "features/dinov2/network.h"

/** `queries` points at the head's query in the first of `count` tokens, each of which holds all
 *  queries, all keys and then all values. The results replace the queries. */
fv_status fv_self_attend(fv_network_kind kind, float *queries, size_t count, fv_error *err);
