/* The tree of a robot's frames over its last seconds, from /tf and /tf_static. It is for one thread
 * at a time. A slash before a frame's name is ignored. */
#pragma once

#include "rosmsg/transform.h"

typedef struct fv_tf fv_tf;

fv_status fv_tf_create(fv_tf **tf, fv_error *err);
void fv_tf_destroy(fv_tf *tf);

/** Keeps every sound transform of the message. FV_ERR_FORMAT if one is not: it has no name, is not
 *  finite, or would close a loop. When a frame's stamps jump back, its history starts anew. */
fv_status fv_tf_add(fv_tf *tf, const fv_msg_tf *message, bool is_static, fv_error *err);

/** Stands in for a base that sends no transform of its own. It is ignored while /tf joins the
 *  message's two frames. */
fv_status fv_tf_add_odometry(fv_tf *tf, const fv_msg_odometry *odometry, fv_error *err);

/** From the best to the worst. With all but the last, there is a transform: the nearest in time. */
typedef enum {
    FV_TF_FOUND,
    FV_TF_NOT_YET,   /**< The time is after a link's newest stamp: ask again later. */
    FV_TF_FORGOTTEN, /**< The time is before a link's oldest stamp. */
    FV_TF_UNCONNECTED
} fv_tf_answer;

/** Frame `child` as seen in `frame` at `time`, interpolated. INFINITY asks for the newest. */
fv_tf_answer fv_tf_find(const fv_tf *tf, const char *frame, const char *child, double time,
                        fv_msg_transform *transform);

/** Whether the transform is known at `time`, or at most `slack` seconds from it. */
bool fv_tf_find_near(const fv_tf *tf, const char *frame, const char *child, double time,
                     double slack, fv_msg_transform *transform);

/** The last stamp of the link from a frame that has a parent. */
double fv_tf_newest(const fv_tf *tf, const char *frame);

/* Names that these return last as long as the tree. */

/** NULL for a root, and for a frame that is not known. */
const char *fv_tf_parent(const fv_tf *tf, const char *frame);

/** The nearest of `frame` and its ancestors that is called `name`, alone or after a prefix such as
 *  "robot1/"; or NULL. */
const char *fv_tf_ancestor(const fv_tf *tf, const char *frame, const char *name);

/** The robot's base: that one of `frame` and its ancestors whose parent is the odometry frame,
 * which is called "odom" or is named by an Odometry message. With a NULL `frame`, any such that is
 * named as a base. Or NULL. */
const char *fv_tf_base(const fv_tf *tf, const char *frame);

/** How often a frame's stamps have jumped back. */
size_t fv_tf_jumps(const fv_tf *tf);

/** The frame that the odometry is of. Some home-built bases leave it out. */
const char *fv_odometry_base(const fv_msg_odometry *odometry);
