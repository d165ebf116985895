#include "robot/ros2/publish_map.h"

#include "base/maths.h"
#include "mapping/grid.h"
#include "rosmsg/transform.h"

enum { MOST_POSES = 2000, OCCUPIED = 100 };
static const double CORRECTION_LEAD_SECONDS = 0.5;

static fv_msg_header in_map(double time) {
    return (fv_msg_header){fv_msg_time_at(time), "map"};
}

static fv_msg_pose lifted(fv_pose2 pose) {
    return fv_transform_to_pose(fv_transform_from_pose2(pose));
}

fv_status fv_map_topics_open(fv_dds_node *node, const char *space, fv_map_topics *topics,
                             fv_error *err) {
    FV_TRY(fv_dds_advertise_in(node, space, "map", FV_MSG(occupancy_grid), FV_QOS_LATCHED(1),
                               &topics->grid, err));
    FV_TRY(fv_dds_advertise_in(node, space, "tf", FV_MSG(tf), FV_QOS_TF, &topics->tf, err));
    return fv_dds_advertise_in(node, space, "fovea/path", FV_MSG(path), FV_QOS_LATCHED(1),
                               &topics->path, err);
}

fv_status fv_publish_grid(const fv_map_topics *topics, double time, const fv_grid *grid,
                          fv_error *err) {
    size_t count = fv_grid_area(grid);
    FV_OWNED int8_t *cells = fv_alloc(count, sizeof *cells);
    if (!cells) return fv_out_of_memory(err);
    static const int8_t values[] = {[FV_UNKNOWN] = FV_CELL_UNKNOWN, [FV_OCCUPIED] = OCCUPIED};
    for (size_t i = 0; i < count; i++) cells[i] = values[fv_grid_classify(grid, grid->cells[i])];
    fv_msg_occupancy_grid message = {in_map(time),
                                     {fv_msg_time_at(time), (float)grid->resolution,
                                      (uint32_t)grid->width, (uint32_t)grid->height,
                                      lifted(grid->origin)},
                                     {cells, count}};
    return fv_dds_publish(topics->grid, &message, err);
}

fv_status fv_publish_correction(const fv_map_topics *topics, double time,
                                const char *odometry_frame, fv_pose2 pose, fv_pose2 odometry,
                                fv_error *err) {
    fv_pose2 correction = fv_pose2_compose(pose, fv_pose2_between(odometry, (fv_pose2){0}));
    fv_msg_transform_stamped link = {in_map(time + CORRECTION_LEAD_SECONDS), odometry_frame,
                                     fv_transform_from_pose2(correction)};
    return fv_dds_publish(topics->tf, &(fv_msg_tf){{&link, 1}}, err);
}

fv_status fv_publish_path(const fv_map_topics *topics, const fv_timed_pose *poses, size_t count,
                          fv_error *err) {
    if (count == 0) return FV_OK;
    size_t step = fv_divide_up(count, MOST_POSES), kept = 0;
    FV_OWNED fv_msg_pose_stamped *items = fv_alloc(FV_MIN(count, MOST_POSES), sizeof *items);
    if (!items) return fv_out_of_memory(err);
    for (size_t i = (count - 1) % step; i < count; i += step)
        items[kept++] = (fv_msg_pose_stamped){in_map(poses[i].time), lifted(poses[i].pose)};
    return fv_dds_publish(topics->path,
                          &(fv_msg_path){in_map(poses[count - 1].time), {items, kept}}, err);
}
