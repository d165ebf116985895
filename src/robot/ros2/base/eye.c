#include "robot/ros2/base/eye.h"

#include "base/clock.h"
#include "mapping/pose.h"
#include "robot/space.h"
#include "rosmsg/picture.h"
#include "rosmsg/topics.h"

#include <stdio.h>
#include <string.h>

/* That of the Raspberry Pi camera on a TurtleBot 3, which comes uncalibrated. */
static const double usual_view = 62 * FV_DEGREE;
/* Seconds: how much older than a picture tf may be, and how long a CameraInfo is waited for. */
static const double tf_slack = 0.05, info_wait = 2;

typedef struct {
    fv_eye *eye;
    double earliest, best, began;
    fv_exposure *exposure;
    fv_status status; /* A failure that waiting will not mend. */
    fv_error *err;
} request;

static const fv_camera_setup *setup_of(const fv_eye *eye) {
    return &eye->setup->cameras[eye->camera];
}

static void forget(fv_recent *recent) {
    for (int i = 0; i < FV_RECENT_INFOS; i++) {
        fv_free(recent->items[i]);
        recent->items[i] = NULL;
    }
}

static double stamp_of(const fv_msg_header *message) {
    return fv_msg_seconds(message->stamp);
}

static void gather(fv_recent *recent, int most) {
    for (const fv_msg_header *message; (message = fv_dds_receive(recent->reader));) {
        if (recent->items[0] && stamp_of(message) < stamp_of(recent->items[0])) forget(recent);
        fv_free(recent->items[most - 1]);
        for (int i = most - 1; i > 0; i--) recent->items[i] = recent->items[i - 1];
        recent->items[0] = fv_dds_claim(recent->reader);
    }
}

static const void *nearest(const fv_recent *recent, double earliest, double best) {
    const fv_msg_header *chosen = NULL;
    for (int i = 0; i < FV_RECENT_INFOS && recent->items[i]; i++) {
        const fv_msg_header *each = recent->items[i];
        if (stamp_of(each) >= earliest &&
            (!chosen || fabs(stamp_of(each) - best) < fabs(stamp_of(chosen) - best)))
            chosen = each;
    }
    return chosen;
}

static fv_lens find_lens(fv_eye *eye, const fv_msg_camera_info *info, int width, int height) {
    const fv_camera_setup *setup = setup_of(eye);
    fv_lens lens;
    if (setup->view == 0 && info &&
        fv_lens_from_msg(info, width, height, fv_topic_is_rectified(setup->image), &lens, NULL) ==
            FV_OK)
        return lens;
    if (setup->view == 0 && !eye->warned_of_lens)
        fv_waiter_tell(eye->waiter, FV_WARNING,
                       "%s is not calibrated, so it is taken to see %.0f° across; calibrate it, or "
                       "give its 'view' in a robot file",
                       setup->image, usual_view / FV_DEGREE);
    eye->warned_of_lens = true;
    float focal = (float)(width / (2 * tan((setup->view != 0 ? setup->view : usual_view) / 2)));
    return (fv_lens){width, height, focal, focal, (float)width / 2, (float)height / 2, .d = {0}};
}

/* Only a fixed colour camera may have its mount guessed: a wrong depth would make up obstacles. */
static bool guess_mount(fv_eye *eye, const char *frame, fv_pose3 *mount, fv_error *why) {
    const fv_robot_setup *robot = eye->setup;
    fv_error problem;
    fv_error_set(&problem,
                 "tf does not place \"%s\", the frame of %s; give the camera's place as 'at' in a "
                 "robot file",
                 frame, setup_of(eye)->image);
    if (eye->camera != FV_CAMERA_MAIN || *robot->head_topic) {
        fv_error_set(why, "%s", problem.message);
        return false;
    }
    if (!eye->warned_of_mount)
        fv_waiter_tell(eye->waiter, FV_WARNING, "%s. Until then it is taken to look level, ahead",
                       problem.message);
    eye->warned_of_mount = true;
    fv_point3 front = {(float)robot->radius / 2, 0, (float)robot->height * 2 / 3};
    *mount = fv_pose3_optical(fv_pose3_aimed(front, 0, 0));
    return true;
}

static bool find_mount(fv_eye *eye, const fv_msg_header *image, fv_pose3 *mount, fv_error *why) {
    const fv_whereabouts *where = eye->where;
    *mount = setup_of(eye)->mount;
    if (setup_of(eye)->placed) return true;
    const char *frame = image->frame_id;
    fv_msg_transform found, earlier;
    fv_tf_answer answer = fv_tf_find(where->tf, where->base_frame, frame, stamp_of(image), &found);
    if (answer == FV_TF_UNCONNECTED) return guess_mount(eye, frame, mount, why);
    if (answer == FV_TF_NOT_YET &&
        fv_tf_find(where->tf, where->base_frame, frame, stamp_of(image) - tf_slack, &earlier) ==
            FV_TF_NOT_YET) {
        fv_error_set(why, "tf has stopped telling where \"%s\" is", frame);
        return false;
    }
    *mount = fv_transform_to_pose3(found);
    /* Drivers and Gazebo often name the camera's link, whose z is up, not its optical frame. */
    const float upright = 0.7f;
    if (mount->z.z > upright && !strstr(frame, "optical")) *mount = fv_pose3_optical(*mount);
    return true;
}

static fv_status decode(const fv_eye *eye, const void *image, fv_exposure *exposure,
                        fv_error *err) {
    fv_msg_kind kind = setup_of(eye)->kind;
    if (eye->camera == FV_CAMERA_DEPTH || eye->camera == FV_CAMERA_FLOOR)
        return fv_depth_from_msg(kind, image, &exposure->depth, err);
    return fv_picture_from_msg(kind, image, &exposure->colour, err);
}

static void explain_no_image(const request *wish, fv_error *why) {
    const fv_recent *images = &wish->eye->images;
    if (images->items[0] && fv_dds_latest_arrival(images->reader) > wish->began)
        fv_error_set(
            why, "the pictures on %s are stamped %.1f s too early; check the clocks and the link",
            setup_of(wish->eye)->image, wish->earliest - stamp_of(images->items[0]));
    else
        fv_dds_explain_silence(images->reader, why);
}

static bool try_exposure(void *context, fv_error *why) {
    request *wish = context;
    fv_eye *eye = wish->eye;
    fv_exposure *exposure = wish->exposure;
    fv_whereabouts_listen(eye->where);
    gather(&eye->images, FV_RECENT_IMAGES);
    gather(&eye->infos, FV_RECENT_INFOS);
    const fv_msg_header *image = nearest(&eye->images, wish->earliest, wish->best);
    if (!image) {
        explain_no_image(wish, why);
        return false;
    }
    exposure->time = stamp_of(image);
    /* A zoom lens changes, so an older CameraInfo will not do. */
    const fv_msg_camera_info *info =
        nearest(&eye->infos, eye->camera == FV_CAMERA_ZOOM ? exposure->time - tf_slack : -INFINITY,
                exposure->time);
    if (!info && eye->infos.reader && !eye->warned_of_lens &&
        (eye->used > 0 || fv_steady_time() - wish->began < info_wait)) {
        fv_dds_explain_silence(eye->infos.reader, why);
        return false;
    }
    if (!fv_whereabouts_at(eye->where, exposure->time, tf_slack, &exposure->odometry, why) ||
        !find_mount(eye, image, &exposure->mount, why))
        return false;

    fv_error cause;
    fv_status status = decode(eye, image, exposure, &cause);
    if (status == FV_ERR_FORMAT) {
        fv_dds_reject(eye->images.reader, cause.message);
        forget(&eye->images);
        fv_dds_explain_silence(eye->images.reader, why);
        return false;
    }
    if (status != FV_OK) {
        wish->status = fv_fail(wish->err, status, "%s: %s", setup_of(eye)->image, cause.message);
        return true;
    }
    eye->lens = exposure->lens =
        find_lens(eye, info, FV_MAX(exposure->colour.width, exposure->depth.width),
                  FV_MAX(exposure->colour.height, exposure->depth.height));
    snprintf(eye->frame, sizeof eye->frame, "%s", image->frame_id);
    eye->stamps[eye->given++ % FV_RECENT_STAMPS] = image->stamp;
    return true;
}

/* Reliably if that is offered: by best effort, one lost packet loses a whole picture. */
static fv_status subscribe(fv_eye *eye, fv_error *err) {
    const fv_camera_setup *setup = setup_of(eye);
    fv_dds_node *node = eye->waiter->node;
    if (!eye->infos.reader && *setup->info && setup->view == 0)
        FV_TRY(fv_dds_subscribe_in(node, eye->setup->space, setup->info, FV_MSG(camera_info),
                                   FV_QOS_RELIABLE(FV_RECENT_INFOS), &eye->infos.reader, err));
    if (eye->images.reader) return FV_OK;
    return fv_dds_subscribe_in(node, eye->setup->space, setup->image, setup->kind,
                               FV_QOS_RELIABLE(FV_RECENT_IMAGES), &eye->images.reader, err);
}

fv_status fv_eye_expose(fv_eye *eye, double earliest, double best, fv_exposure *exposure,
                        fv_error *err) {
    FV_TRY(subscribe(eye, err));
    request wish = {eye, earliest, best, fv_steady_time(), exposure, FV_OK, err};
    FV_TRY(fv_wait_for(eye->waiter, try_exposure, &wish,
                       eye->used > 0 ? eye->setup->patience : eye->setup->wait, err));
    eye->used = fv_steady_time();
    return wish.status;
}

fv_msg_header fv_eye_header(const fv_eye *eye, double time) {
    for (size_t i = 0; i < FV_RECENT_STAMPS; i++)
        if (fv_msg_seconds(eye->stamps[i]) == time)
            return (fv_msg_header){eye->stamps[i], eye->frame};
    return (fv_msg_header){fv_msg_time_at(time), eye->frame};
}

void fv_eye_shut(fv_eye *eye) {
    fv_recent *both[] = {&eye->images, &eye->infos};
    for (size_t i = 0; i < FV_COUNT(both); i++) {
        forget(both[i]);
        fv_dds_unsubscribe(both[i]->reader);
        both[i]->reader = NULL;
    }
}

void fv_exposure_free(fv_exposure *exposure) {
    fv_image_free(&exposure->colour);
    fv_plane_free(&exposure->depth);
}
