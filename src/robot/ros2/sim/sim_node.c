#include "robot/ros2/sim/sim_node.h"

#include "base/number.h"
#include "robot/ros2/base/robot_file.h"
#include "robot/ros2/sim/film_crew.h"
#include "robot/space.h"
#include "rosmsg/transform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BACKLOG = 10 };

static const char odometry_frame[] = "odom", base_frame[] = "base_footprint";
static const char laser_frame[] = "laser", contact_frame[] = "contact";
static const char head_topic[] = "head_controller/joint_trajectory";
static const char *const joint_names[FV_HEAD_JOINTS] = {"head_pan", "head_tilt", "head_zoom"};

struct fv_sim_node {
    fv_sim *sim;
    fv_dds_node *node;
    fv_film_crew *crew;
    bool stamped;
    fv_dds_reader *velocity, *head;
    fv_dds_writer *clock, *tf, *odometry, *joints, *hazards, *scan;
};

static void write_description(const fv_sim *sim, FILE *yaml) {
    const fv_robot_body *body = &sim->robot.body;
    FV_USE_DECIMAL_POINT;
    fprintf(yaml, "radius: %g\nheight: %g\nstep_height: %g\n", body->radius, body->height,
            body->step_height);
    fprintf(yaml, "speed: %g\nacceleration: %g\n", FV_CLAMP(body->max_speed.forward, 0.02, 1),
            FV_CLAMP(body->max_acceleration.forward, 0.05, 5));
    fprintf(yaml, "turn_speed: %g\nturn_acceleration: %g\ncameras:\n",
            FV_CLAMP(body->max_speed.turn / FV_DEGREE, 5, 180),
            FV_CLAMP(body->max_acceleration.turn / FV_DEGREE, 10, 1000));
    for (int camera = 0; camera < FV_CAMERA_COUNT; camera++) {
        bool depth = camera == FV_CAMERA_DEPTH || camera == FV_CAMERA_FLOOR;
        if (body->has_camera[camera])
            fprintf(yaml, "  %s: %s/image_raw%s\n", fv_camera_names[camera],
                    fv_sim_camera_topics[camera], depth ? "" : "/compressed");
    }
    if (!body->has_head) return;
    fprintf(yaml, "head:\n  command: %s\n  speed: %g\n", head_topic,
            FV_CLAMP(sim->world.robot.head_speed / FV_DEGREE, 5, 720));
    fprintf(yaml, "  pan: {joint: %s, range: [%g, %g]}\n", joint_names[FV_JOINT_PAN],
            body->head_min.pan / FV_DEGREE, body->head_max.pan / FV_DEGREE);
    fprintf(yaml, "  tilt: {joint: %s, range: [%g, %g]}\n", joint_names[FV_JOINT_TILT],
            body->head_min.tilt / FV_DEGREE, body->head_max.tilt / FV_DEGREE);
    fprintf(yaml, "  zoom: {joint: %s, range: [1, %g]}\n", joint_names[FV_JOINT_ZOOM],
            body->head_max.zoom);
}

static fv_status describe(const fv_sim_node *self, const char *space, fv_error *err) {
    char text[1024] = "";
    FILE *yaml = fmemopen(text, sizeof text, "w");
    if (!yaml) return fv_out_of_memory(err);
    write_description(self->sim, yaml);
    fclose(yaml);
    fv_dds_writer *writer;
    FV_TRY(fv_dds_advertise_in(self->node, space, FV_DESCRIPTION_TOPIC, FV_MSG(string),
                               FV_QOS_LATCHED(1), &writer, err));
    return fv_dds_publish(writer, &(fv_msg_string){text}, err);
}

static bool is_on_head(const fv_sim *sim, int camera) {
    return sim->robot.body.has_head && camera != FV_CAMERA_FLOOR;
}

static fv_msg_transform_stamped on_base(const fv_sim *sim, const char *frame, fv_pose3 pose) {
    return (fv_msg_transform_stamped){
        {fv_msg_time_at(sim->truth.time), base_frame}, frame, fv_transform_from_pose3(pose)};
}

static size_t list_cameras(const fv_sim *sim, bool on_head, fv_msg_transform_stamped *links) {
    size_t count = 0;
    for (int camera = 0; camera < FV_CAMERA_COUNT; camera++)
        if (sim->robot.body.has_camera[camera] && is_on_head(sim, camera) == on_head)
            links[count++] = on_base(sim, fv_sim_camera_frames[camera],
                                     fv_sim_camera(sim, (fv_camera)camera, 1).mount);
    return count;
}

static fv_status send_fixed_frames(const fv_sim_node *self, const char *space, fv_error *err) {
    const fv_sim *sim = self->sim;
    fv_msg_transform_stamped links[FV_CAMERA_COUNT + 1] = {on_base(
        sim, laser_frame, fv_pose3_lifted((fv_pose2){0}, (float)sim->world.robot.laser_height))};
    size_t count = 1 + list_cameras(sim, false, links + 1);
    fv_dds_writer *writer;
    FV_TRY(fv_dds_advertise_in(self->node, space, "tf_static", FV_MSG(tf), FV_QOS_LATCHED(1),
                               &writer, err));
    return fv_dds_publish(writer, &(fv_msg_tf){{links, count}}, err);
}

static fv_status connect_topics(fv_sim_node *self, const char *space, fv_error *err) {
    const fv_qos reliable = FV_QOS_RELIABLE(BACKLOG);
    const struct {
        const char *topic;
        fv_msg_kind kind;
        fv_qos qos;
        fv_dds_writer **writer;
    } outputs[] = {{"/clock", FV_MSG(clock), FV_QOS_RELIABLE(1), &self->clock},
                   {"tf", FV_MSG(tf), FV_QOS_TF, &self->tf},
                   {"odom", FV_MSG(odometry), reliable, &self->odometry},
                   {"hazard_detection", FV_MSG(hazard_vector), FV_QOS_SENSOR, &self->hazards},
                   {"scan", FV_MSG(laser_scan), FV_QOS_SENSOR, &self->scan}};
    for (size_t i = 0; i < FV_COUNT(outputs); i++)
        FV_TRY(fv_dds_advertise_in(self->node, space, outputs[i].topic, outputs[i].kind,
                                   outputs[i].qos, outputs[i].writer, err));
    FV_TRY(fv_dds_subscribe_in(self->node, space, "cmd_vel",
                               self->stamped ? FV_MSG(twist_stamped) : FV_MSG(twist), reliable,
                               &self->velocity, err));
    if (!self->sim->robot.body.has_head) return FV_OK;
    FV_TRY(fv_dds_advertise_in(self->node, space, "joint_states", FV_MSG(joint_state), reliable,
                               &self->joints, err));
    return fv_dds_subscribe_in(self->node, space, head_topic, FV_MSG(joint_trajectory), reliable,
                               &self->head, err);
}

fv_status fv_sim_node_open(const fv_sim_run_request *request, uint64_t seed, fv_sim_node **node,
                           fv_error *err) {
    fv_sim_node *self = *node = fv_alloc_zero(1, sizeof *self);
    if (!self) return fv_out_of_memory(err);
    const char *space = request->space ? request->space : "";
    char name[FV_DDS_NAME];
    self->stamped = request->stamped;
    FV_TRY(fv_dds_resolve(space, "fovea_sim", name, err));
    FV_TRY(fv_sim_open(request->world, seed, &self->sim, err));
    FV_TRY(fv_dds_open(name, &self->node, err));
    FV_TRY(describe(self, space, err));
    FV_TRY(send_fixed_frames(self, space, err));
    FV_TRY(fv_film_crew_open(self->node, space, request->world, seed, &self->crew, err));
    return connect_topics(self, space, err);
}

void fv_sim_node_close(fv_sim_node **node) {
    if (!*node) return;
    fv_film_crew_close((*node)->crew);
    fv_dds_close((*node)->node);
    fv_sim_close((*node)->sim);
    fv_free(*node);
    *node = NULL;
}

/* The head goes to the last point at its own speed. */
static fv_status follow(fv_sim *sim, const fv_msg_joint_trajectory *move, fv_error *err) {
    if (move->points.count == 0) return sim->robot.aim(sim, sim->head, err);
    const fv_msg_joint_trajectory_point *end = &move->points.items[move->points.count - 1];
    if (end->positions.count != move->joint_names.count)
        return fv_fail(err, FV_ERR_FORMAT, "its joints and positions do not pair up");
    fv_head target = sim->head_target;
    float *slots[FV_HEAD_JOINTS] = {&target.pan, &target.tilt, &target.zoom};
    for (size_t i = 0; i < end->positions.count; i++)
        for (int joint = 0; joint < FV_HEAD_JOINTS; joint++)
            if (strcmp(move->joint_names.items[i], joint_names[joint]) == 0)
                *slots[joint] = (float)end->positions.items[i];
    return sim->robot.aim(sim, target, err);
}

static void obey(fv_sim_node *self) {
    fv_error cause;
    for (const void *message; (message = fv_dds_receive(self->velocity));) {
        const fv_msg_twist *twist =
            self->stamped ? &((const fv_msg_twist_stamped *)message)->twist : message;
        fv_velocity velocity = {(float)twist->linear.x, (float)twist->angular.z};
        if (self->sim->robot.drive(self->sim, velocity, &cause) != FV_OK)
            fv_dds_reject(self->velocity, cause.message);
    }
    for (const fv_msg_joint_trajectory *move; (move = fv_dds_receive(self->head));)
        if (follow(self->sim, move, &cause) != FV_OK) fv_dds_reject(self->head, cause.message);
}

static fv_status send_motion(const fv_sim_node *self, const fv_robot_state *state, fv_error *err) {
    const fv_sim *sim = self->sim;
    fv_msg_header header = {fv_msg_time_at(state->time), odometry_frame};
    fv_msg_transform pose = fv_transform_from_pose2(state->odometry);
    float radius = sim->robot.body.radius, bearing = state->contact_bearing;
    fv_pose2 rim = {radius * cosf(bearing), radius * sinf(bearing), bearing};
    fv_msg_transform_stamped links[FV_CAMERA_COUNT + 2] = {
        {header, base_frame, pose}, on_base(sim, contact_frame, fv_pose3_lifted(rim, 0))};
    size_t count = 2 + list_cameras(sim, true, links + 2);
    FV_TRY(fv_dds_publish(self->tf, &(fv_msg_tf){{links, count}}, err));

    fv_msg_odometry odometry = {
        .header = header,
        .child_frame_id = base_frame,
        .pose.pose = fv_transform_to_pose(pose),
        .twist.twist = {.linear.x = state->velocity.forward, .angular.z = state->velocity.turn}};
    FV_TRY(fv_dds_publish(self->odometry, &odometry, err));
    if (!self->joints) return FV_OK;
    const double positions[FV_HEAD_JOINTS] = {state->head.pan, state->head.tilt, state->head.zoom};
    fv_msg_joint_state joints = {.header.stamp = header.stamp,
                                 .name = {joint_names, FV_HEAD_JOINTS},
                                 .position = {positions, FV_HEAD_JOINTS}};
    return fv_dds_publish(self->joints, &joints, err);
}

static fv_status send_senses(const fv_sim_node *self, const fv_robot_state *state, fv_error *err) {
    fv_msg_time stamp = fv_msg_time_at(state->time);
    fv_msg_hazard felt[2];
    size_t count = 0;
    if (state->bumper) felt[count++] = (fv_msg_hazard){{stamp, contact_frame}, FV_HAZARD_BUMP};
    if (state->cliff) felt[count++] = (fv_msg_hazard){{stamp, contact_frame}, FV_HAZARD_CLIFF};
    FV_TRY(fv_dds_publish(self->hazards,
                          &(fv_msg_hazard_vector){{stamp, base_frame}, {felt, count}}, err));
    const fv_scan *scan = &state->scan;
    fv_msg_laser_scan message = {.header = {stamp, laser_frame},
                                 .angle_min = scan->angle_min,
                                 .angle_max =
                                     scan->angle_min + scan->angle_step * (float)(scan->count - 1),
                                 .angle_increment = scan->angle_step,
                                 .scan_time = (float)self->sim->cycle,
                                 .range_min = scan->range_min,
                                 .range_max = scan->range_max,
                                 .ranges = {scan->ranges, scan->count}};
    return fv_dds_publish(self->scan, &message, err);
}

fv_status fv_sim_node_step(fv_sim_node *self, fv_error *err) {
    uint64_t seen = 0;
    fv_dds_wait(self->node, &seen, 0); /* It hears of new nodes. */
    obey(self);
    fv_robot_state state;
    FV_TRY(self->sim->robot.sense(self->sim, &state, err));
    FV_TRY(fv_dds_publish(self->clock, &(fv_msg_clock){fv_msg_time_at(state.time)}, err));
    FV_TRY(send_motion(self, &state, err));
    FV_TRY(send_senses(self, &state, err));
    return fv_film_crew_cue(self->crew, self->sim, err);
}

const fv_sim *fv_sim_node_sim(const fv_sim_node *node) {
    return node->sim;
}

size_t fv_sim_node_malformed(const fv_sim_node *node) {
    return fv_dds_malformed(node->node);
}
