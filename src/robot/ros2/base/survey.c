#include "robot/ros2/base/survey.h"

#include "base/clock.h"
#include "base/maths.h"
#include "robot/ros2/base/wheels.h"
#include "rosmsg/topics.h"

#include <stdio.h>
#include <string.h>

/* Discovery has no end. It is taken as done after a quiet spell, or on a restless network, after
 * the longer time. */
static const double quiet_seconds = 1, restless_seconds = 4;

typedef struct {
    const fv_waiter *waiter;
    bool whole;
    fv_robot_setup *setup;
    fv_dds_graph graph;
    uint64_t version;
    double changed, base_seen;
    char space[FV_DDS_NAME];
    fv_dds_reader *description;
} search;

static void search_free(search *self) {
    fv_dds_graph_free(&self->graph);
    fv_dds_unsubscribe(self->description);
}

static const fv_dds_endpoint *find(const search *self, const char *space, const char *topic,
                                   bool publishes) {
    char full[FV_DDS_NAME];
    if (fv_dds_resolve(space, topic, full, NULL) != FV_OK) return NULL;
    return fv_dds_graph_find(&self->graph, full, NULL, publishes);
}

/* A Create 3 is a computer of its own, but its lidar's driver is on the Raspberry Pi. */
static bool is_on_board(const search *self, const char *space) {
    static const fv_robot_topic signs[] = {FV_TOPIC_ODOMETRY, FV_TOPIC_SCAN};
    for (size_t i = 0; i < FV_COUNT(signs); i++) {
        const fv_dds_endpoint *driver = find(self, space, self->setup->topics[signs[i]], true);
        if (driver && fv_dds_is_on_this_host(self->waiter->node, driver)) return true;
    }
    return false;
}

/* A guard may be up before its own base is, and must not take a neighbour's for it. */
static bool has_robot(const search *self, const char *space) {
    return find(self, space, self->setup->topics[FV_TOPIC_VELOCITY], false) &&
           find(self, space, self->setup->topics[FV_TOPIC_ODOMETRY], true) &&
           (self->whole || is_on_board(self, space));
}

/* The root if a robot is there, or else the one namespace that has one. With several, the wrong
 * robot might be driven, so none is chosen. A name that starts with _ is hidden, as in ROS. */
static bool choose_space(search *self, fv_error *why) {
    snprintf(self->space, FV_DDS_NAME, "%s", *self->setup->space ? self->setup->space : "/");
    if (*self->setup->space || has_robot(self, "/")) return true;
    for (size_t i = 0; i < self->graph.endpoint_count; i++) {
        const char *topic = self->graph.endpoints[i].topic;
        char space[FV_DDS_NAME];
        snprintf(space, sizeof space, "%.*s", (int)(strrchr(topic, '/') - topic), topic);
        if (strcmp(space, self->space) == 0 || strstr(space, "/_") || !has_robot(self, space))
            continue;
        if (strcmp(self->space, "/") != 0) {
            fv_error_set(why,
                         "there are robots in %s and in %s; give the 'namespace' in a robot file",
                         self->space, space);
            return false;
        }
        memcpy(self->space, space, sizeof space);
    }
    /* An empty network is better explained by the topic that is missing. */
    if (self->whole || strcmp(self->space, "/") != 0 || self->graph.participants == 0) return true;
    fv_error_set(why, "no robot's odometry or laser is published from this computer; start its "
                      "drivers, or give its 'namespace' in a robot file");
    return false;
}

static bool has_topic(const search *self, const char *topic, bool publishes, fv_error *why) {
    char full[FV_DDS_NAME];
    if (find(self, self->space, topic, publishes)) return true;
    if (!why || fv_dds_resolve(self->space, topic, full, why) != FV_OK) return false;
    if (self->graph.participants == 0)
        fv_error_set(why,
                     "no node can be seen in ROS domain %u, so there is no %s; check the link and "
                     "ROS_DOMAIN_ID, or run `fovea doctor`",
                     fv_dds_domain(self->waiter->node), full);
    else
        fv_error_set(why, "%s has no %s; run `fovea doctor`, or name the topic in a robot file",
                     full, publishes ? "publisher" : "subscriber");
    return false;
}

/* Robots that share a domain and a namespace would all obey. */
static bool is_alone(const search *self, fv_error *why) {
    const fv_dds_graph *graph = &self->graph;
    const fv_dds_endpoint *first =
        find(self, self->space, self->setup->topics[FV_TOPIC_ODOMETRY], true);
    for (size_t i = 0; first && i < graph->endpoint_count; i++) {
        const fv_dds_endpoint *each = &graph->endpoints[i];
        if (each == first || !each->publishes || strcmp(each->topic, first->topic) != 0) continue;
        fv_error_set(why,
                     "%s has several publishers, so several robots may obey; give each a "
                     "ROS_DOMAIN_ID or a namespace of its own",
                     first->topic);
        return false;
    }
    return true;
}

static bool has_description(void *context, fv_error *why) {
    search *self = context;
    if (!find(self, self->space, FV_DESCRIPTION_TOPIC, true)) return true;
    if (!self->description &&
        fv_dds_subscribe_in(self->waiter->node, self->space, FV_DESCRIPTION_TOPIC, FV_MSG(string),
                            FV_QOS_LATCHED(1), &self->description, why) != FV_OK)
        return false;
    if (fv_dds_receive(self->description) || fv_dds_latest(self->description)) return true;
    fv_dds_explain_silence(self->description, why);
    return false;
}

static bool refresh(search *self, fv_error *why) {
    uint64_t version = fv_dds_graph_version(self->waiter->node);
    if (version == self->version) return true;
    fv_dds_graph_free(&self->graph);
    if (fv_dds_graph_read(self->waiter->node, &self->graph, why) != FV_OK) return false;
    self->version = version;
    self->changed = fv_steady_time();
    return true;
}

static bool has_base(void *context, fv_error *why) {
    search *self = context;
    const fv_robot_setup *setup = self->setup;
    return refresh(self, why) && choose_space(self, why) && is_alone(self, why) &&
           (!self->whole || has_topic(self, setup->topics[FV_TOPIC_SCAN], true, why)) &&
           has_topic(self, setup->topics[FV_TOPIC_VELOCITY], false, why);
}

static bool is_settled(void *context, fv_error *why) {
    search *self = context;
    refresh(self, NULL);
    fv_error_set(why, "the robot's topics are still being discovered");
    double now = fv_steady_time();
    return now - self->changed > quiet_seconds || now - self->base_seen > restless_seconds;
}

static fv_status discover(search *self, fv_error *err) {
    double wait = self->whole ? self->setup->wait : INFINITY;
    FV_TRY(fv_wait_for(self->waiter, has_base, self, wait, err));
    self->base_seen = fv_steady_time();
    FV_TRY(fv_wait_for(self->waiter, is_settled, self, INFINITY, err));
    FV_TRY(fv_wait_for(self->waiter, has_base, self, wait, err)); /* A second may have shown. */
    return fv_wait_for(self->waiter, has_description, self, wait, err);
}

static bool has_named_cameras(void *context, fv_error *why) {
    search *self = context;
    if (!refresh(self, why)) return false;
    for (int i = 0; i < FV_CAMERA_COUNT; i++) {
        const char *image = self->setup->cameras[i].image;
        if (*image && !has_topic(self, image, true, why)) return false;
    }
    return true;
}

static bool has_dock(const search *self) {
    const fv_dds_endpoint *dock = find(self, self->space, FV_DOCK_TOPIC, true);
    return dock && fv_msg_kind_named(dock->type) == FV_MSG(dock_status);
}

static bool has_message(void *reader, fv_error *why) {
    fv_dds_explain_silence(reader, why);
    return fv_dds_receive(reader);
}

/* On its dock a TurtleBot 4 hides its camera, so this comes before the cameras are sought. */
static fv_status refuse_if_docked(const search *self, fv_error *err) {
    const double between_reports = 2;
    if (!has_dock(self)) return FV_OK;
    fv_dds_reader *reader;
    FV_TRY(fv_dds_subscribe_in(self->waiter->node, self->space, FV_DOCK_TOPIC, FV_MSG(dock_status),
                               FV_QOS_SENSOR, &reader, err));
    fv_wait_for(self->waiter, has_message, reader, between_reports, NULL);
    const fv_msg_dock_status *status = fv_dds_latest(reader);
    bool docked = status && status->is_docked;
    fv_dds_unsubscribe(reader);
    return docked ? fv_fail(err, FV_ERR_IO, FV_IS_DOCKED) : FV_OK;
}

static bool is_turtlebot4(const search *self) {
    return has_dock(self) || find(self, self->space, self->setup->topics[FV_TOPIC_HAZARDS], true);
}

static void find_hazards(const search *self) {
    static const char hidden[] = FV_CREATE3_SPACE "/hazard_detection";
    char *topic = self->setup->topics[FV_TOPIC_HAZARDS];
    if (find(self, self->space, topic, true)) return;
    if (find(self, self->space, hidden, true))
        snprintf(topic, FV_DDS_NAME, "%s", hidden);
    else if (is_turtlebot4(self))
        fv_waiter_tell(self->waiter, FV_WARNING,
                       "no bumps or cliffs are heard, so only the base's own reflexes answer "
                       "them; " FV_RELAY_HAZARDS);
}

static const char *recognise_model(const search *self, fv_robot_setup *setup) {
    if (is_turtlebot4(self)) {
        setup->radius = 0.18;
        setup->height = 0.36;
        return "a TurtleBot 4";
    }
    if (find(self, self->space, setup->topics[FV_TOPIC_SENSOR_STATE], true)) {
        setup->height = 0.2;
        setup->step_height = 0.01;
        return "a TurtleBot 3";
    }
    return "a robot";
}

/* What comes over the network may describe the body, but may not loosen what keeps it safe. */
static fv_status read_description(const char *text, fv_robot_setup *setup, fv_error *err) {
    FV_SCOPED(fv_yaml_close) fv_yaml *file = NULL;
    fv_yaml_node root;
    const fv_robot_setup before = *setup;
    FV_TRY(fv_yaml_open_text(FV_DESCRIPTION_TOPIC, text, &file, &root, err));
    FV_TRY(fv_robot_setup_read(root, setup, err));
    setup->speed = fmin(setup->speed, before.speed);
    setup->turn_speed = fmin(setup->turn_speed, before.turn_speed);
    return FV_OK;
}

static bool is_named(const search *self, const char *topic) {
    for (int i = 0; i < FV_CAMERA_COUNT; i++) {
        char full[FV_DDS_NAME];
        size_t length = fv_topic_camera_length(topic);
        if (i != FV_CAMERA_MAIN && i != FV_CAMERA_DEPTH &&
            fv_dds_resolve(self->space, self->setup->cameras[i].image, full, NULL) == FV_OK &&
            fv_topic_camera_length(full) == length && strncmp(full, topic, length) == 0)
            return true;
    }
    return false;
}

/* With `unclaimed`, only those of the robot's namespace that may be its main camera's. */
static fv_status list_topics(const search *self, bool unclaimed, fv_topics *topics, fv_error *err) {
    size_t length = strcmp(self->space, "/") == 0 ? 0 : strlen(self->space);
    for (size_t i = 0; i < self->graph.endpoint_count; i++) {
        const fv_dds_endpoint *each = &self->graph.endpoints[i];
        bool inside = strncmp(each->topic, self->space, length) == 0 && each->topic[length] == '/';
        if (each->publishes && (!unclaimed || (inside && !is_named(self, each->topic))))
            FV_TRY(fv_topics_add(topics, each->topic, each->type, err));
    }
    return FV_OK;
}

static void adopt(fv_camera_setup *camera, const fv_topic *image, const fv_topic *info) {
    snprintf(camera->image, FV_DDS_NAME, "%s", image->name);
    camera->kind = image->kind;
    if (info && !*camera->info) snprintf(camera->info, FV_DDS_NAME, "%s", info->name);
}

static fv_status find_camera(const search *self, fv_camera which, fv_error *err) {
    fv_camera_setup *camera = &self->setup->cameras[which];
    fv_camera_setup *depth = &self->setup->cameras[FV_CAMERA_DEPTH];
    if (camera->unwanted || (!*camera->image && which != FV_CAMERA_MAIN)) return FV_OK;
    FV_SCOPED(fv_topics_free) fv_topics topics = {0};
    fv_topic_choice choice = {0};
    FV_TRY(list_topics(self, !*camera->image, &topics, err));
    if (*camera->image) {
        char full[FV_DDS_NAME];
        FV_TRY(fv_dds_resolve(self->space, camera->image, full, err));
        FV_TRY(fv_topics_assign(&topics, full, &choice, err));
        if (!choice.of[FV_ROLE_IMAGE])
            return fv_fail(err, FV_ERR_FORMAT, "%s, the %s camera, carries no images", full,
                           fv_camera_names[which]);
    }
    fv_topics_choose(&topics, FV_ROLE_IMAGE, &choice);
    if (choice.of[FV_ROLE_IMAGE])
        adopt(camera, choice.of[FV_ROLE_IMAGE], choice.of[FV_ROLE_IMAGE_INFO]);
    if (which == FV_CAMERA_MAIN && choice.of[FV_ROLE_DEPTH_INFO] && !depth->unwanted &&
        !*depth->image)
        adopt(depth, choice.of[FV_ROLE_DEPTH], choice.of[FV_ROLE_DEPTH_INFO]);
    return FV_OK;
}

/* A robot in a namespace may keep its transforms there, or share the root's. */
static void find_tf(const search *self, fv_robot_topic which) {
    char *topic = self->setup->topics[which];
    if (strcmp(topic, fv_robot_topic_names[which]) == 0 && !find(self, self->space, topic, true))
        snprintf(topic, FV_DDS_NAME, "/%s", fv_robot_topic_names[which]);
}

fv_status fv_survey(fv_waiter *waiter, const char *name, bool whole, fv_robot_setup *setup,
                    const char **model, fv_error *err) {
    FV_SCOPED(fv_yaml_close) fv_yaml *file = NULL;
    fv_yaml_node root;
    *setup = fv_robot_setup_defaults();
    if (waiter->caller.file) {
        FV_TRY(fv_yaml_open(waiter->caller.file, &file, &root, err));
        FV_TRY(fv_robot_setup_read(root, setup, err));
    }
    char full_name[FV_DDS_NAME];
    FV_TRY(fv_dds_resolve(setup->space, name, full_name, err));
    FV_TRY(fv_dds_open(full_name, &waiter->node, err));
    FV_SCOPED(search_free) search self = {.waiter = waiter, .whole = whole, .setup = setup};
    FV_TRY(discover(&self, err));

    *model = recognise_model(&self, setup);
    const fv_msg_string *description = fv_dds_latest(self.description);
    if (description) {
        *model = "a robot that describes itself";
        FV_TRY(read_description(description->data, setup, err));
    }
    if (file) FV_TRY(fv_robot_setup_read(root, setup, err));
    memcpy(setup->space, self.space, FV_DDS_NAME);
    if (!whole) return FV_OK;
    FV_TRY(refuse_if_docked(&self, err));
    setup->needs_guard |= find(&self, self.space, FV_GUARD_PULSE, true) != NULL;
    if (!setup->outside_map && !setup->nav2 &&
        find(&self, self.space, setup->topics[FV_TOPIC_MAP], true))
        fv_waiter_tell(
            waiter, FV_WARNING,
            "another node publishes a map, which will clash with Fovea's; stop it, or use "
            "it with 'outside_map: true' in a robot file");
    find_hazards(&self);
    find_tf(&self, FV_TOPIC_TF);
    find_tf(&self, FV_TOPIC_TF_STATIC);
    FV_TRY(fv_wait_for(waiter, has_named_cameras, &self, setup->wait, err));
    /* The main camera comes last, and may bring a depth camera with it. */
    for (int camera = FV_CAMERA_COUNT - 1; camera >= 0; camera--)
        FV_TRY(find_camera(&self, (fv_camera)camera, err));
    return FV_OK;
}
