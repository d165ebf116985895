/* Bumpers, cliff sensors and the dock: a Create 3's reports, and a TurtleBot 3's sensor state. */
#pragma once

#include "robot/ros2/base/whereabouts.h"

typedef struct {
    bool bumper, cliff;
    float bearing;
} fv_contact;

typedef struct {
    fv_dds_reader *hazards, *sensor_state, *dock;
    fv_contact now;
    fv_contact unreported; /**< A touch counts even if it ends before the next scan. */
    fv_point2 place;       /**< By odometry: where the base was when it last told of them. */
    bool told;             /**< Since the last scan. */
    bool lifted;           /**< A wheel hangs free. */
    bool docked;
} fv_contacts;

fv_status fv_contacts_open(fv_dds_node *node, const fv_robot_setup *setup, fv_contacts *contacts,
                           fv_error *err);

/** Takes in what has come. True if a contact has just begun. */
bool fv_contacts_listen(fv_contacts *contacts, const fv_whereabouts *where);

/** `state` must hold the odometry. */
void fv_contacts_report(fv_contacts *contacts, fv_robot_state *state);
/** Between runs: a touch that is over is no news to the next. */
void fv_contacts_forget(fv_contacts *contacts);
