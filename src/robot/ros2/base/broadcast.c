#include "robot/ros2/base/broadcast.h"

#include "base/clock.h"
#include "robot/ros2/base/robot.h"

#include <stdio.h>
#include <string.h>

static const double map_period = 1;

/* The namespace whose tf the robot uses. */
static fv_status find_tf_space(const fv_ros2 *ros, char space[FV_DDS_NAME], fv_error *err) {
    FV_TRY(fv_dds_resolve(ros->setup.space, ros->setup.topics[FV_TOPIC_TF], space, err));
    *strrchr(space, '/') = 0;
    return FV_OK;
}

static fv_status advertise_map(fv_ros2 *ros, fv_error *err) {
    fv_broadcast *self = &ros->broadcast;
    char space[FV_DDS_NAME];
    if (self->map.path) return FV_OK;
    FV_TRY(find_tf_space(ros, space, err));
    if (!ros->robot.locate) return fv_map_topics_open(ros->waiter.node, space, &self->map, err);
    return fv_dds_advertise_in(ros->waiter.node, space, "fovea/path", FV_MSG(path),
                               FV_QOS_LATCHED(1), &self->map.path, err);
}

static fv_status tell_correction(fv_ros2 *ros, double time, fv_error *err) {
    const fv_broadcast *self = &ros->broadcast;
    if (!self->map.tf) return FV_OK;
    return fv_publish_correction(&self->map, time, ros->where.odometry_frame, self->pose,
                                 self->odometry, err);
}

fv_status fv_broadcast_pilot(fv_ros2 *ros, fv_pilot *pilot, fv_error *err) {
    fv_broadcast *self = &ros->broadcast;
    const fv_robot_state *state = fv_pilot_state(pilot);
    if (!fv_pilot_is_localised(pilot)) return FV_OK;
    FV_TRY(advertise_map(ros, err));
    self->pose = fv_pilot_pose(pilot);
    self->odometry = state->odometry;
    FV_TRY(tell_correction(ros, state->scan.time, err));
    if (fv_steady_time() - self->map_told < map_period) return FV_OK;
    self->map_told = fv_steady_time();
    if (self->map.grid) {
        const fv_grid *map;
        FV_TRY(fv_pilot_map(pilot, &map, err));
        FV_TRY(fv_publish_grid(&self->map, state->time, map, err));
    }
    size_t count = fv_pilot_path_count(pilot);
    FV_OWNED fv_timed_pose *path = fv_alloc(count, sizeof *path);
    if (!path) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) path[i] = fv_pilot_path_pose(pilot, i);
    return fv_publish_path(&self->map, path, count, err);
}

static fv_status advertise_found(fv_ros2 *ros, fv_error *err) {
    char space[FV_DDS_NAME], prefix[FV_DDS_NAME];
    if (ros->broadcast.found.tf) return FV_OK;
    FV_TRY(find_tf_space(ros, space, err));
    FV_TRY(fv_dds_resolve(ros->setup.space, "fovea", prefix, err));
    return fv_found_topics_open(ros->waiter.node, space, prefix, &ros->broadcast.found, err);
}

static fv_status note_places(fv_broadcast *self, const fv_search_view *view, fv_error *err) {
    fv_ros_object *found = fv_alloc(view->object_count, sizeof *found + FV_NAME_MAX + 1);
    if (!found) return fv_out_of_memory(err);
    char *name = (char *)(found + view->object_count);
    size_t count = 0;
    for (size_t i = 0; i < view->object_count; i++) {
        const fv_search_object *object = &view->objects[i];
        if (!object->found) continue;
        fv_point3 at = object->position;
        double size = view->things[object->thing].size;
        found[count++] = (fv_ros_object){.object = name,
                                         .id = (int64_t)i + 1,
                                         .score = object->score,
                                         .placed = true,
                                         .pose = {{at.x, at.y, at.z}, {.w = 1}},
                                         .size = {size, size, size}};
        name = stpcpy(name, object->name) + 1;
    }
    fv_free(self->objects);
    self->objects = found;
    self->object_count = count;
    return FV_OK;
}

static fv_status tell_places(fv_ros2 *ros, double time, fv_error *err) {
    fv_broadcast *self = &ros->broadcast;
    fv_msg_header header = {fv_msg_time_at(time), ros->robot.locate ? ros->outside.frame : "map"};
    return fv_publish_places(&self->found, header, self->objects, self->object_count, err);
}

/* `object` is what the photo shows, or FV_SEARCH_NONE. */
static fv_status tell_photo(fv_ros2 *ros, const fv_search_view *view, const fv_search_photo *photo,
                            size_t object, fv_error *err) {
    if (!photo->picture.pixels) return FV_OK;
    const fv_eye *eye = &ros->cameras.eyes[photo->camera];
    fv_ros_object seen = {.id = (int64_t)(object + 1),
                          .box = fv_lens_distort_box(&eye->lens, photo->shot_box)};
    size_t count = object != FV_SEARCH_NONE;
    if (count) {
        seen.object = view->objects[object].name;
        seen.score = view->objects[object].score;
    }
    fv_msg_header header = fv_eye_header(eye, photo->shot_time);
    FV_TRY(fv_publish_boxes(&ros->broadcast.found, header, &seen, count, err));
    seen.box = photo->box;
    return fv_publish_annotated(&ros->broadcast.found, header, &photo->picture, &seen, count, err);
}

/* The latest close look; and after it, each new photo of a found object. */
static fv_status tell_photos(fv_ros2 *ros, const fv_search_view *view, fv_error *err) {
    fv_broadcast *self = &ros->broadcast;
    if (view->close.time != self->look_told)
        FV_TRY(tell_photo(ros, view, &view->close, FV_SEARCH_NONE, err));
    self->look_told = view->close.time;
    for (size_t i = 0; i < view->object_count; i++) {
        const fv_search_object *object = &view->objects[i];
        double time = object->found && object->photo.picture.pixels ? object->photo.time : -1;
        if (time >= 0 && time != self->photos_told[i])
            FV_TRY(tell_photo(ros, view, &object->photo, i, err));
        self->photos_told[i] = time;
    }
    return FV_OK;
}

fv_status fv_broadcast_search(fv_ros2 *ros, const fv_search_view *view, fv_error *err) {
    FV_TRY(advertise_found(ros, err));
    FV_TRY(note_places(&ros->broadcast, view, err));
    FV_TRY(tell_places(ros, ros->state.time, err));
    return tell_photos(ros, view, err);
}

fv_status fv_broadcast_again(fv_ros2 *ros, fv_error *err) {
    double now = fv_robot_clock_now(&ros->where.clock);
    FV_TRY(tell_correction(ros, now, err));
    return ros->broadcast.objects ? tell_places(ros, now, err) : FV_OK;
}
