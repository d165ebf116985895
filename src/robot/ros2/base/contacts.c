#include "robot/ros2/base/contacts.h"

#include "base/maths.h"
#include "mapping/pose.h"

#include <string.h>

enum { BACKLOG = 256 };

/* A TurtleBot 3's optional infrared sensor reads more than this over no floor, and 0 if absent. */
static const float no_floor_reading = 1000;

/* A Create 3 tells only of changes, once and by best effort. So that a lost release does not back
 * the robot away for ever, a contact ends this many metres from where it was last told of. */
static const double clear_distance = 0.04;

/* The Create 3's sensors, whose frames tf need not know. */
static const struct {
    const char *frame;
    float bearing;
} create3_sensors[] = {{"bump_left", 1.2f},         {"bump_front_left", 0.6f},
                       {"bump_right", -1.2f},       {"bump_front_right", -0.6f},
                       {"cliff_side_left", 1.2f},   {"cliff_front_left", 0.3f},
                       {"cliff_side_right", -1.2f}, {"cliff_front_right", -0.3f}};

fv_status fv_contacts_open(fv_dds_node *node, const fv_robot_setup *setup, fv_contacts *contacts,
                           fv_error *err) {
    const fv_qos stream = FV_QOS_RELIABLE(BACKLOG);
    *contacts = (fv_contacts){0};
    FV_TRY(fv_dds_subscribe_in(node, setup->space, setup->topics[FV_TOPIC_HAZARDS],
                               FV_MSG(hazard_vector), stream, &contacts->hazards, err));
    FV_TRY(fv_dds_subscribe_in(node, setup->space, FV_DOCK_TOPIC, FV_MSG(dock_status),
                               FV_QOS_SENSOR, &contacts->dock, err));
    return fv_dds_subscribe_in(node, setup->space, setup->topics[FV_TOPIC_SENSOR_STATE],
                               FV_MSG(sensor_state), stream, &contacts->sensor_state, err);
}

static float bearing_of(const char *frame, const fv_whereabouts *where) {
    for (size_t i = 0; i < FV_COUNT(create3_sensors); i++)
        if (strstr(frame, create3_sensors[i].frame)) return create3_sensors[i].bearing;
    fv_msg_transform place;
    if (fv_tf_find(where->tf, where->base_frame, frame, INFINITY, &place) == FV_TF_UNCONNECTED)
        return 0;
    return (float)atan2(place.translation.y, place.translation.x);
}

static bool is_felt(fv_contact contact) {
    return contact.bumper || contact.cliff;
}

static bool note(fv_contacts *contacts, fv_contact contact) {
    bool begun = is_felt(contact) && !is_felt(contacts->now);
    contacts->now = contact;
    contacts->told = true;
    if (is_felt(contact)) contacts->unreported = contact;
    return begun;
}

static fv_contact read_hazards(const fv_msg_hazard_vector *message, const fv_whereabouts *where,
                               bool *lifted) {
    fv_contact contact = {0};
    *lifted = false;
    for (size_t i = 0; i < message->detections.count; i++) {
        const fv_msg_hazard *hazard = &message->detections.items[i];
        bool cliff = hazard->type == FV_HAZARD_CLIFF, bump = hazard->type == FV_HAZARD_BUMP;
        if (cliff || (bump && !contact.cliff))
            contact.bearing = bearing_of(hazard->header.frame_id, where);
        contact.bumper |= bump;
        contact.cliff |= cliff;
        *lifted |= hazard->type == FV_HAZARD_WHEEL_DROP;
    }
    return contact;
}

bool fv_contacts_listen(fv_contacts *contacts, const fv_whereabouts *where) {
    bool begun = false;
    for (const fv_msg_hazard_vector *hazards; (hazards = fv_dds_receive(contacts->hazards));)
        begun |= note(contacts, read_hazards(hazards, where, &contacts->lifted));
    for (const fv_msg_sensor_state *state; (state = fv_dds_receive(contacts->sensor_state));) {
        fv_contact contact = {state->bumper != 0, state->cliff > no_floor_reading, 0};
        if (state->bumper == FV_BUMPER_BACKWARD && !contact.cliff) contact.bearing = FV_PI;
        begun |= note(contacts, contact);
    }
    for (const fv_msg_dock_status *dock; (dock = fv_dds_receive(contacts->dock));)
        contacts->docked = dock->is_docked;
    return begun;
}

void fv_contacts_report(fv_contacts *contacts, fv_robot_state *state) {
    fv_point2 here = fv_pose2_position(state->odometry);
    if (contacts->told) contacts->place = here;
    contacts->told = false;
    if (fv_point2_distance(here, contacts->place) > clear_distance) contacts->now = (fv_contact){0};
    fv_contact contact = is_felt(contacts->now) ? contacts->now : contacts->unreported;
    state->bumper = contact.bumper;
    state->cliff = contact.cliff;
    state->contact_bearing = contact.bearing;
    fv_contacts_forget(contacts);
}

void fv_contacts_forget(fv_contacts *contacts) {
    contacts->unreported = (fv_contact){0};
}
