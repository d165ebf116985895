/* One camera's topics: the last few pictures, with the lens and the mount of each. */
#pragma once

#include "robot/ros2/base/waiting.h"
#include "robot/ros2/base/whereabouts.h"
#include "rosmsg/lens.h"

/* Pictures may come long after their CameraInfo. */
enum { FV_RECENT_IMAGES = 4, FV_RECENT_INFOS = 64, FV_RECENT_STAMPS = 64 };

/** Stamped messages, newest first. */
typedef struct {
    fv_dds_reader *reader;
    fv_msg_header *items[FV_RECENT_INFOS];
} fv_recent;

/** Set the first four fields, which are borrowed, and zero the rest. */
typedef struct {
    fv_camera camera;
    const fv_robot_setup *setup;
    const fv_waiter *waiter;
    fv_whereabouts *where;

    fv_recent images, infos;
    double used; /**< By fv_steady_time; 0 until it has given a picture. */
    bool warned_of_lens, warned_of_mount;

    /* Of the pictures that it has given. */
    char frame[FV_DDS_NAME];
    fv_lens lens;
    fv_msg_time stamps[FV_RECENT_STAMPS];
    size_t given;
} fv_eye;

/** A picture as the camera gave it: in colour, or as depth. */
typedef struct {
    fv_image colour;
    fv_plane depth;
    fv_lens lens;
    fv_pose3 mount;
    double time;
    fv_pose2 odometry;
} fv_exposure;

void fv_exposure_free(fv_exposure *exposure);

/** Waits for a picture stamped at `earliest` or later, and gives the one nearest to `best`, which
 *  may be INFINITY. It subscribes at the first call. */
fv_status fv_eye_expose(fv_eye *eye, double earliest, double best, fv_exposure *exposure,
                        fv_error *err);

/** The header of the picture that it gave for this time. Of a recent one the stamp is exact, which
 *  seconds in a double are not. */
fv_msg_header fv_eye_header(const fv_eye *eye, double time);

/** Unsubscribes until the next picture is asked for, and frees what it holds. */
void fv_eye_shut(fv_eye *eye);
