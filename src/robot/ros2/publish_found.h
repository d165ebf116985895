/* What a node that finds objects tells the network, under a prefix such as "/fovea/camera":
 *
 *     detections       vision_msgs Detection2DArray
 *     detections_3d    vision_msgs Detection3DArray
 *     markers          a box and a label for each object, for RViz
 *     annotated        the picture with its boxes, and annotated/compressed
 *
 * and on SPACE/tf a frame for each object that has a place. */
#pragma once

#include "dds/node.h"

#include <fovea/image.h>
#include <fovea/memory.h>

enum { FV_MOST_OBJECT_FRAMES = 64, FV_FRAME_NAME = FV_DDS_NAME + FV_NAME_MAX + 16 };

typedef struct {
    const char *object;
    int64_t id; /**< Tells one instance from another over time; 0 for a candidate, with no frame. */
    float score;
    fv_box box;
    bool placed;           /**< The next two are set. */
    fv_msg_transform pose; /**< Of its centre. */
    fv_msg_vector3 size;   /**< Along the pose's axes. */
} fv_ros_object;

typedef struct {
    int64_t id;
    char name[FV_FRAME_NAME];
} fv_object_frame;

typedef struct {
    fv_dds_writer *boxes, *places, *markers, *picture, *jpeg, *tf;
    char prefix[FV_DDS_NAME];
    fv_object_frame frames[FV_MOST_OBJECT_FRAMES]; /* Those last published. */
    size_t frame_count;
} fv_found_topics;

/** `space` is that of tf: "" or such as "/robot1". The writers belong to the node. */
fv_status fv_found_topics_open(fv_dds_node *node, const char *space, const char *prefix,
                               fv_found_topics *topics, fv_error *err);

/** `header` is the picture's. */
fv_status fv_publish_boxes(const fv_found_topics *topics, fv_msg_header header,
                           const fv_ros_object *objects, size_t count, fv_error *err);

/** The objects that are placed, in the header's frame: their 3-D detections, their markers, which
 *  replace the last, and their frames. These are PREFIX/NAME with no leading slash, and NAME_2 and
 *  so on for twins; an instance keeps its frame for as long as it stays in view. */
fv_status fv_publish_places(fv_found_topics *topics, fv_msg_header header,
                            const fv_ros_object *objects, size_t count, fv_error *err);

/** Paints the objects on a copy of the picture, if anyone listens. */
fv_status fv_publish_annotated(const fv_found_topics *topics, fv_msg_header header,
                               const fv_image *picture, const fv_ros_object *objects, size_t count,
                               fv_error *err);
