#include "robot/ros2/publish_found.h"

#include "codec/codec.h"
#include "image/colour.h"
#include "io/sketch.h"
#include "rosmsg/picture.h"
#include "rosmsg/transform.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { RESULTS_KEPT = 10, JPEG_QUALITY = 80 };
static const double LETTER_METRES = 0.08;
static const float BOX_OPACITY = 0.5f;

fv_status fv_found_topics_open(fv_dds_node *node, const char *space, const char *prefix,
                               fv_found_topics *topics, fv_error *err) {
    const fv_qos results = FV_QOS_RELIABLE(RESULTS_KEPT), pictures = FV_QOS_RELIABLE(1);
    snprintf(topics->prefix, sizeof topics->prefix, "%s", prefix);
    topics->frame_count = 0;
    FV_TRY(fv_dds_advertise_in(node, prefix, "detections", FV_MSG(detection2d_array), results,
                               &topics->boxes, err));
    FV_TRY(fv_dds_advertise_in(node, prefix, "detections_3d", FV_MSG(detection3d_array), results,
                               &topics->places, err));
    FV_TRY(fv_dds_advertise_in(node, prefix, "markers", FV_MSG(marker_array), FV_QOS_LATCHED(1),
                               &topics->markers, err));
    FV_TRY(fv_dds_advertise_in(node, prefix, "annotated", FV_MSG(image), pictures, &topics->picture,
                               err));
    FV_TRY(fv_dds_advertise_in(node, prefix, "annotated/compressed", FV_MSG(compressed_image),
                               pictures, &topics->jpeg, err));
    return fv_dds_advertise_in(node, space, "tf", FV_MSG(tf), FV_QOS_TF, &topics->tf, err);
}

/* What a detection message points to. */
typedef struct {
    fv_msg_hypothesis_with_pose result;
    char id[24];
} identity;

static void identify(const fv_ros_object *object, identity *out) {
    *out = (identity){{{object->object, object->score}, {.pose.orientation.w = 1}}, ""};
    if (object->id) snprintf(out->id, sizeof out->id, "%" PRId64, object->id);
}

fv_status fv_publish_boxes(const fv_found_topics *topics, fv_msg_header header,
                           const fv_ros_object *objects, size_t count, fv_error *err) {
    FV_OWNED identity *identities = fv_alloc(count, sizeof *identities);
    FV_OWNED fv_msg_detection2d *items = fv_alloc(count, sizeof *items);
    if (!identities || !items) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        fv_box box = objects[i].box;
        identify(&objects[i], &identities[i]);
        items[i] = (fv_msg_detection2d){header,
                                        {&identities[i].result, 1},
                                        {{{box.x + box.w / 2, box.y + box.h / 2}, 0}, box.w, box.h},
                                        identities[i].id};
    }
    return fv_dds_publish(topics->boxes, &(fv_msg_detection2d_array){header, {items, count}}, err);
}

static fv_status publish_detections(const fv_found_topics *topics, fv_msg_header header,
                                    const fv_ros_object *objects, size_t count, fv_error *err) {
    FV_OWNED identity *identities = fv_alloc(count, sizeof *identities);
    FV_OWNED fv_msg_detection3d *items = fv_alloc(count, sizeof *items);
    if (!identities || !items) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        fv_msg_pose pose = fv_transform_to_pose(objects[i].pose);
        identify(&objects[i], &identities[i]);
        identities[i].result.pose.pose = pose;
        items[i] = (fv_msg_detection3d){
            header, {&identities[i].result, 1}, {pose, objects[i].size}, identities[i].id};
    }
    return fv_dds_publish(topics->places, &(fv_msg_detection3d_array){header, {items, count}}, err);
}

static fv_msg_color colour_of(const char *name, float opacity) {
    uint32_t rgb = fv_sketch_colour_for(name);
    return (fv_msg_color){(float)(rgb >> 16) / UINT8_MAX, (float)(rgb >> 8 & UINT8_MAX) / UINT8_MAX,
                          (float)(rgb & UINT8_MAX) / UINT8_MAX, opacity};
}

static fv_status publish_markers(const fv_found_topics *topics, fv_msg_header header,
                                 const fv_ros_object *objects, size_t count, fv_error *err) {
    FV_OWNED fv_msg_marker *items = fv_alloc(1 + 2 * count, sizeof *items);
    if (!items) return fv_out_of_memory(err);
    items[0] = (fv_msg_marker){header, .action = FV_MARKER_DELETE_ALL, .pose.orientation.w = 1};
    for (size_t i = 0; i < count; i++) {
        fv_msg_marker *box = &items[1 + 2 * i], *label = box + 1;
        *box = *label =
            (fv_msg_marker){header,          "boxes",
                            (int32_t)i,      FV_MARKER_CUBE,
                            FV_MARKER_ADD,   fv_transform_to_pose(objects[i].pose),
                            objects[i].size, .color = colour_of(objects[i].object, BOX_OPACITY)};
        label->ns = "names";
        label->type = FV_MARKER_TEXT;
        label->text = objects[i].object;
        label->scale = (fv_msg_vector3){.z = LETTER_METRES};
        label->color.a = 1;
        label->pose.position.z += box->scale.y / 2 + LETTER_METRES;
    }
    return fv_dds_publish(topics->markers, &(fv_msg_marker_array){{items, 1 + 2 * count}}, err);
}

static bool is_taken(const fv_object_frame *frames, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(frames[i].name, name) == 0) return true;
    return false;
}

/* The lowest number that is free, so that the tf tree does not grow as objects come and go. */
static void name_frame(const fv_found_topics *topics, const char *object,
                       const fv_object_frame *others, size_t count, char name[FV_FRAME_NAME]) {
    for (int number = 1; number == 1 || is_taken(others, count, name); number++) {
        int length =
            snprintf(name, FV_FRAME_NAME, "%s/%.*s", topics->prefix + 1, FV_NAME_MAX, object);
        for (char *at = name + strlen(topics->prefix); *at; at++)
            if (*at == ' ' || *at == '/') *at = '_';
        if (number > 1) snprintf(name + length, (size_t)(FV_FRAME_NAME - length), "_%d", number);
    }
}

static fv_status publish_frames(fv_found_topics *topics, fv_msg_header header,
                                const fv_ros_object *objects, size_t count, fv_error *err) {
    fv_object_frame frames[FV_MOST_OBJECT_FRAMES];
    fv_msg_transform_stamped links[FV_MOST_OBJECT_FRAMES];
    size_t used = 0;
    for (size_t i = 0; i < count && used < FV_MOST_OBJECT_FRAMES; i++) {
        if (!objects[i].id) continue;
        frames[used] = (fv_object_frame){.id = objects[i].id};
        for (size_t old = 0; old < topics->frame_count; old++)
            if (topics->frames[old].id == objects[i].id) frames[used] = topics->frames[old];
        fv_msg_transform upright = {objects[i].pose.translation, {.w = 1}};
        links[used] = (fv_msg_transform_stamped){header, frames[used].name, upright};
        used++;
    }
    for (size_t i = 0, at = 0; at < used; i++) {
        char name[FV_FRAME_NAME];
        if (!objects[i].id || *frames[at++].name) continue;
        name_frame(topics, objects[i].object, frames, used, name);
        memcpy(frames[at - 1].name, name, sizeof name);
    }
    memcpy(topics->frames, frames, used * sizeof *frames);
    topics->frame_count = used;
    return used ? fv_dds_publish(topics->tf, &(fv_msg_tf){{links, used}}, err) : FV_OK;
}

fv_status fv_publish_places(fv_found_topics *topics, fv_msg_header header,
                            const fv_ros_object *objects, size_t count, fv_error *err) {
    FV_OWNED fv_ros_object *placed = fv_alloc(count, sizeof *placed);
    if (!placed) return fv_out_of_memory(err);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (objects[i].placed) placed[kept++] = objects[i];
    FV_TRY(publish_detections(topics, header, placed, kept, err));
    FV_TRY(publish_frames(topics, header, placed, kept, err));
    return publish_markers(topics, header, placed, kept, err);
}

fv_status fv_publish_annotated(const fv_found_topics *topics, fv_msg_header header,
                               const fv_image *picture, const fv_ros_object *objects, size_t count,
                               fv_error *err) {
    bool raw = fv_dds_listeners(topics->picture), compressed = fv_dds_listeners(topics->jpeg);
    if (!raw && !compressed) return FV_OK;
    FV_SCOPED(fv_image_free) fv_image canvas = {0};
    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    FV_TRY(fv_to_rgb(picture, &canvas, err));
    while (count--) {
        const fv_ros_object *object = &objects[count];
        fv_sketch_object(&sketch, picture, object->box, object->object, object->id, object->score,
                         !object->id);
    }
    FV_TRY(fv_sketch_paint(&sketch, NULL, &canvas, err));
    fv_msg_image message = fv_picture_to_msg(&canvas, header);
    if (raw) FV_TRY(fv_dds_publish(topics->picture, &message, err));
    if (!compressed) return FV_OK;
    FV_SCOPED(fv_bytes_free) fv_bytes jpeg = {0};
    FV_TRY(fv_jpeg_encode(&canvas, JPEG_QUALITY, &jpeg, err));
    fv_msg_compressed_image packed = {header, "rgb8; jpeg compressed bgr8", {jpeg.data, jpeg.size}};
    return fv_dds_publish(topics->jpeg, &packed, err);
}
