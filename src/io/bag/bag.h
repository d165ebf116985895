/* Reading a rosbag2 recording: a .db3 or .mcap file, or the folder that holds its parts, each of
 * which may be compressed whole, by chunk or by message.
 *
 *     FV_TRY(fv_bag_open(path, &bag, err));
 *     fv_bag_follow(bag, fv_topics_find(fv_bag_topics(bag), "/scan"));
 *     while (fv_bag_next(bag, &message, err) == FV_OK && message.topic) use(message.bytes);
 *     return fv_bag_damage(bag, err); */
#pragma once

#include "rosmsg/topics.h"

typedef struct fv_bag fv_bag;

/** By content. A folder that also holds photos counts only with its metadata.yaml. */
bool fv_is_bag(const char *path);
/** Whether writing this file would harm a bag. */
bool fv_belongs_to_bag(const char *path);

/** It fails only if no part can be read. Messages do not name `path`. */
fv_status fv_bag_open(const char *path, fv_bag **bag, fv_error *err);
/** Accepts NULL. */
void fv_bag_close(fv_bag *bag);

/** They last as long as the bag. */
const fv_topics *fv_bag_topics(const fv_bag *bag);
size_t fv_bag_count(const fv_bag *bag, const fv_topic *topic);

/** Call it before the first fv_bag_next, for each topic that is wanted. */
void fv_bag_follow(fv_bag *bag, const fv_topic *topic);

typedef struct {
    const fv_topic *topic; /**< NULL at the end. */
    fv_bytes bytes;        /**< CDR. They hold until the next call. */
} fv_bag_message;

/** In the order of recording. It passes over what is damaged. */
fv_status fv_bag_next(fv_bag *bag, fv_bag_message *message, fv_error *err);

/** FV_ERR_FORMAT if something met so far was damaged, cut off or missing. */
fv_status fv_bag_damage(const fv_bag *bag, fv_error *err);
