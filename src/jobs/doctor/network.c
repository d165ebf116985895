#include "jobs/doctor/checkup.h"

#include "io/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static const char SIMPLE_DISCOVERY[] =
    "Cyclone DDS cannot use a Fast DDS Discovery Server, which so hides the robot. Switch the "
    "robot "
    "to simple discovery (on a TurtleBot 4: turtlebot4-setup, ROS Setup, Discovery Server, off)";

static void check_environment(fv_findings *findings) {
    const char *range = variable("ROS_AUTOMATIC_DISCOVERY_RANGE");
    bool confined = strcmp(range, "OFF") == 0 ||
                    (strcmp(range, "LOCALHOST") == 0 && !*variable("ROS_STATIC_PEERS"));
    if (*variable("ROS_DISCOVERY_SERVER"))
        fv_finding(findings, FV_FINDING_PROBLEM, "discovery_server", SIMPLE_DISCOVERY,
                   "ROS_DISCOVERY_SERVER is set here");
    else
        fv_finding(findings, FV_FINDING_NOTE, "discovery_server", SIMPLE_DISCOVERY,
                   "the robot may be using a Discovery Server");
    if (strstr(variable("RMW_IMPLEMENTATION"), "zenoh"))
        fv_finding(findings, FV_FINDING_PROBLEM, "zenoh",
                   "start the robot with RMW_IMPLEMENTATION=rmw_cyclonedds_cpp or rmw_fastrtps_cpp",
                   "RMW_IMPLEMENTATION is Zenoh here, and Fovea speaks only DDS");
    if (strcmp(variable("ROS_LOCALHOST_ONLY"), "1") == 0)
        fv_finding(findings, FV_FINDING_WARNING, "localhost_only",
                   "unset it, if the robot is another computer",
                   "ROS_LOCALHOST_ONLY keeps discovery to this computer");
    else if (confined)
        fv_finding(findings, FV_FINDING_WARNING, "localhost_only",
                   "unset it, or make it LOCALHOST and put the robot's address in ROS_STATIC_PEERS",
                   "ROS_AUTOMATIC_DISCOVERY_RANGE=%s hides other computers", range);
}

static void explain_emptiness(fv_findings *findings) {
    const fv_checkup *checkup = findings->checkup;
    unsigned domain = fv_dds_domain(checkup->node);
    fv_finding(findings, FV_FINDING_PROBLEM, "no_robot",
               "start the robot's drivers, on this network and with this ROS_DOMAIN_ID. Let UDP "
               "from port 7400 up through any firewall. If the Wi-Fi drops multicast, put the "
               "robot's address in ROS_STATIC_PEERS",
               "no laser, odometry or camera is seen in domain %u", domain);
    for (size_t i = 0; i < checkup->busy_domain_count; i++) {
        char fix[64];
        snprintf(fix, sizeof fix, "export ROS_DOMAIN_ID=%u", checkup->busy_domains[i]);
        fv_finding(findings, FV_FINDING_PROBLEM, "other_domain", fix,
                   "there are nodes in domain %u, and Fovea is in %u", checkup->busy_domains[i],
                   domain);
    }
    if (checkup->busy_domain_count == 0) check_environment(findings);
}

static const char *owner(const fv_dds_endpoint *endpoint) {
    return *endpoint->node ? endpoint->node : "a node";
}

static bool is_twist(const char *type) {
    fv_msg_kind kind = fv_msg_kind_named(type);
    return kind == FV_MSG(twist) || kind == FV_MSG(twist_stamped);
}

/* A node may offer a topic in several ways; one that fits is enough. */
static bool fits(const fv_dds_endpoint *from, const fv_dds_endpoint *to) {
    return strcmp(from->type, to->type) == 0 && from->qos.reliable >= to->qos.reliable &&
           from->qos.latched >= to->qos.latched;
}

static void explain_mismatch(fv_findings *findings, const fv_dds_endpoint *from,
                             const fv_dds_endpoint *to) {
    if (strcmp(from->type, to->type) != 0) {
        bool twists = is_twist(from->type) && is_twist(to->type);
        fv_finding(findings, FV_FINDING_WARNING, twists ? "twist_type" : "type",
                   twists
                       ? "switch the publisher's `stamped` or `enable_stamped_cmd_vel` parameter. "
                         "Fovea follows the base, unless its robot file sets velocity_type"
                       : "give one of the two another topic",
                   "%s: %s publishes %s, but %s takes %s", from->topic, owner(from),
                   fv_path_name(from->type), owner(to), fv_path_name(to->type));
    } else if (from->qos.reliable < to->qos.reliable) {
        fv_finding(findings, FV_FINDING_WARNING, "qos",
                   "set the subscriber's reliability to best effort; Fovea adapts by itself",
                   "%s: %s publishes best effort, so the reliable subscription of %s gets nothing",
                   from->topic, owner(from), owner(to));
    } else {
        fv_finding(
            findings, FV_FINDING_WARNING, "qos",
            "set the subscriber's durability to volatile; Fovea adapts by itself",
            "%s: %s publishes volatile, so the transient-local subscription of %s gets nothing",
            from->topic, owner(from), owner(to));
    }
}

/* `first` to `end` are the endpoints of one topic. It tells of one pair that does not meet. */
static void check_topic(fv_findings *findings, const fv_dds_endpoint *first,
                        const fv_dds_endpoint *end) {
    for (const fv_dds_endpoint *one = first; one < end; one++) {
        const fv_dds_endpoint *misfit = NULL;
        bool matched = false;
        for (const fv_dds_endpoint *other = first; other < end && !matched; other++) {
            if (other->publishes == one->publishes) continue;
            matched = one->publishes ? fits(one, other) : fits(other, one);
            misfit = other;
        }
        if (matched || !misfit) continue;
        explain_mismatch(findings, one->publishes ? one : misfit, one->publishes ? misfit : one);
        return;
    }
}

static void check_pulse(fv_findings *findings, const fv_topic *topic, const fv_pulse *pulse) {
    const char *clash = pulse->reader && !pulse->messages ? fv_dds_clash(pulse->reader) : NULL;
    if (clash)
        fv_finding(findings, FV_FINDING_WARNING, "qos", "give the publisher ROS's default for it",
                   "%s: its %s policy keeps Fovea from reading it", topic->name, clash);
    if (pulse->malformed)
        fv_finding(findings, FV_FINDING_WARNING, "malformed",
                   "Fovea drops these. Check that the publisher is built for Humble or later",
                   "%s: %zu of %zu messages are malformed: %s", topic->name, pulse->malformed,
                   pulse->messages, pulse->rejected.message);
}

void fv_diagnose_network(fv_findings *findings) {
    const fv_checkup *checkup = findings->checkup;
    const fv_dds_graph *graph = &checkup->graph;
    if (!fv_checkup_sees_a_sensor(checkup)) explain_emptiness(findings);
    for (size_t first = 0, end = 0; first < graph->endpoint_count; first = end) {
        while (end < graph->endpoint_count &&
               strcmp(graph->endpoints[end].topic, graph->endpoints[first].topic) == 0)
            end++;
        check_topic(findings, graph->endpoints + first, graph->endpoints + end);
    }
    for (size_t i = 0; i < checkup->topics.count; i++)
        check_pulse(findings, &checkup->topics.items[i], &checkup->pulses[i]);
}
