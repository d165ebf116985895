#include "jobs/find_ros.h"

#include "base/box.h"
#include "base/parallel.h"
#include "robot/ros2/publish_found.h"
#include "segment/segment.h"

/* An outline is slow to draw, so one from the last search is stretched over the followed box. */
typedef struct {
    int64_t id;
    fv_image mask; /* Over the box alone. */
} outline;

typedef struct {
    outline *items;
    size_t count;
} outlines;

struct fv_ros_finder {
    fv_ros_camera *camera;
    fv_found_topics topics;
    fv_ros_object *objects;
    size_t count, capacity;
    outlines known;
};

static void free_outlines(outlines *list) {
    while (list->count) fv_image_free(&list->items[--list->count].mask);
    fv_free(list->items);
    list->items = NULL;
}

fv_status fv_ros_finder_create(fv_ros_camera *camera, fv_ros_finder **finder, fv_error *err) {
    *finder = fv_alloc_zero(1, sizeof **finder);
    if (!*finder) return fv_out_of_memory(err);
    (*finder)->camera = camera;
    fv_feed_want_context(fv_ros_camera_feed(camera));
    return FV_OK;
}

void fv_ros_finder_destroy(fv_ros_finder *finder) {
    if (!finder) return;
    free_outlines(&finder->known);
    fv_free(finder->objects);
    fv_free(finder);
}

/* One outline for each object, taken over from the last frame where there was one. */
static fv_status carry_outlines(fv_ros_finder *finder, fv_error *err) {
    FV_SCOPED(free_outlines) outlines old = finder->known;
    finder->known = (outlines){fv_alloc_zero(finder->count, sizeof *old.items), 0};
    if (!finder->known.items) return fv_out_of_memory(err);
    for (size_t i = 0; i < finder->count; i++) {
        outline *fresh = &finder->known.items[finder->known.count++];
        fresh->id = finder->objects[i].id;
        for (size_t j = 0; fresh->id && j < old.count; j++)
            if (old.items[j].id == fresh->id) {
                *fresh = old.items[j];
                old.items[j] = (outline){0};
            }
    }
    return FV_OK;
}

typedef struct {
    fv_ros_finder *finder;
    const fv_image *picture;
    const fv_frame_depth *depth;
    fv_msg_transform camera;
} placing;

static fv_status draw_outline(const fv_image *picture, fv_box box, fv_image *mask, fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image whole = {0};
    FV_TRY(fv_segment(&(fv_subject){picture, box, NULL}, 1, &whole, err));
    fv_image inside = fv_image_window(&whole, box);
    return fv_image_copy(&inside, mask, err);
}

static fv_status place_one(void *context, size_t index, fv_error *err) {
    const placing *work = context;
    fv_ros_object *object = &work->finder->objects[index];
    fv_image *mask = &work->finder->known.items[index].mask;
    fv_box box = fv_box_clip(object->box, work->picture->width, work->picture->height);
    if (box.w < 1 || box.h < 1) return FV_OK;
    if (!mask->pixels) FV_TRY(draw_outline(work->picture, box, mask, err));
    fv_place place;
    if (fv_depth_locate(&work->depth->depth, &work->depth->lens, box, mask, &place, NULL) != FV_OK)
        return FV_OK;
    fv_msg_transform seen = {{place.centre.x, place.centre.y, place.centre.z}, {.w = 1}};
    object->placed = true;
    object->pose = fv_transform_compose(work->camera, seen);
    object->size = (fv_msg_vector3){place.size.x, place.size.y, place.size.z};
    return FV_OK;
}

/* `frame` becomes that of the positions. */
static fv_status place_all(fv_ros_finder *finder, const fv_image *picture, const char **frame,
                           fv_error *err) {
    fv_frame_depth depth = {0};
    if (finder->count) FV_TRY(fv_ros_camera_depth(finder->camera, &depth, err));
    FV_SCOPED(fv_plane_free) fv_plane owned = depth.depth;
    placing work = {finder, picture, .depth = &depth};
    *frame = fv_ros_camera_pose(finder->camera, &work.camera);
    FV_TRY(carry_outlines(finder, err));
    return owned.values ? fv_parallel_try(finder->count, place_one, &work, err) : FV_OK;
}

static fv_status advertise(fv_ros_finder *finder, const fv_feed *feed, fv_error *err) {
    char space[FV_DDS_NAME], prefix[FV_DDS_NAME];
    fv_feed_space(feed, space);
    fv_ros_camera_prefix(finder->camera, prefix);
    return fv_found_topics_open(fv_feed_node(feed), space, prefix, &finder->topics, err);
}

static fv_status take_objects(fv_ros_finder *finder, const fv_instances *found, fv_error *err) {
    if (!FV_RESERVE(finder->objects, finder->capacity, found->count)) return fv_out_of_memory(err);
    finder->count = found->count;
    for (size_t i = 0; i < found->count; i++) {
        const fv_detection *seen = &found->items[i].detection;
        finder->objects[i] =
            (fv_ros_object){seen->object, found->items[i].id, seen->score, .box = seen->box};
    }
    if (found->searched) free_outlines(&finder->known);
    return FV_OK;
}

/* The boxes leave first, since they need not wait for depth or tf. */
fv_status fv_ros_finder_step(fv_ros_finder *finder, const fv_image *picture,
                             const fv_instances *found, fv_reply *reply, fv_error *err) {
    const fv_feed *feed = fv_ros_camera_feed(finder->camera);
    fv_found_topics *topics = &finder->topics;
    fv_msg_header header = fv_ros_camera_header(finder->camera), placed = header;
    bool live = fv_feed_node(feed);
    FV_TRY(take_objects(finder, found, err));
    if (live && !topics->boxes) FV_TRY(advertise(finder, feed, err));
    if (live) FV_TRY(fv_publish_boxes(topics, header, finder->objects, finder->count, err));
    FV_TRY(place_all(finder, picture, &placed.frame_id, err));

    bool has_depth = *fv_feed_topic(feed, FV_ROLE_DEPTH);
    fv_reply_set(reply, "stamp", fv_json_number(fv_msg_seconds(header.stamp), 6));
    fv_reply_set(reply, "malformed", fv_json_count(fv_feed_dropped(feed)));
    if (has_depth) fv_reply_set(reply, "frame_id", fv_json_text(placed.frame_id));
    if (!live) return FV_OK;
    if (has_depth) FV_TRY(fv_publish_places(topics, placed, finder->objects, finder->count, err));
    return fv_publish_annotated(topics, header, picture, finder->objects, finder->count, err);
}

void fv_ros_finder_report(const fv_ros_finder *finder, size_t index, json_t *item,
                          fv_reply *reply) {
    if (!finder->objects[index].placed) return;
    fv_msg_vector3 at = finder->objects[index].pose.translation;
    json_object_set_new(item, "position",
                        fv_json_point3((fv_point3){(float)at.x, (float)at.y, (float)at.z}));
    fv_reply_say(reply, ", placed at %.2f,%.2f,%.2f", at.x, at.y, at.z);
}
