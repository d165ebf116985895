#include "jobs/map_ros.h"

#include "base/clock.h"
#include "io/feed/feed.h"
#include "robot/ros2/publish_map.h"

static const double POLL_SECONDS = 0.1, MAP_PERIOD_SECONDS = 1;

struct fv_ros_laser {
    const fv_job *job;
    fv_feed *feed;
    fv_scans scans;
    fv_placed_scan current;
    size_t given;
    double start; /* The first stamp of a bag; else when it joined the network. */
    bool ended, mount_told, unplaced_told;
    fv_map_topics topics;
    double map_told_at;
};

fv_status fv_ros_laser_open(const fv_job *job, const char *input, fv_ros_laser **laser,
                            fv_error *err) {
    fv_ros_laser *made = *laser = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    made->job = job;
    made->start = fv_steady_time();
    FV_TRY(fv_feed_open(input, &(fv_feed_options){FV_ROLE_SCAN, "map", fv_job_warn, (void *)job},
                        &made->feed, err));
    fv_feed_want_context(made->feed);
    return FV_OK;
}

void fv_ros_laser_close(fv_ros_laser *laser) {
    if (!laser) return;
    fv_scans_free(&laser->scans);
    fv_feed_close(laser->feed);
    fv_free(laser);
}

bool fv_ros_laser_is_live(const fv_ros_laser *laser) {
    return fv_feed_node(laser->feed);
}

void fv_ros_laser_drop(fv_ros_laser *laser, const char *cause) {
    fv_feed_drop(laser->feed, FV_ROLE_SCAN, cause);
}

static const char *why_unplaced(const fv_ros_laser *laser) {
    return laser->scans.lacks_base
               ? "there is no odometry, neither an Odometry topic nor a frame odom on /tf"
               : "there is no odometry within a second of their stamps; check that the laser and "
                 "the base keep one clock";
}

static bool time_is_up(const fv_ros_laser *laser, double now) {
    return laser->job->seconds > 0 && now - laser->start >= laser->job->seconds;
}

static fv_status pull(fv_ros_laser *laser, fv_error *err) {
    fv_feed_message message;
    bool got;
    FV_TRY(fv_feed_next(laser->feed, POLL_SECONDS, &message, &got, err));
    laser->ended = fv_job_should_stop(laser->job) ||
                   (fv_ros_laser_is_live(laser) ? time_is_up(laser, fv_steady_time()) : !got);
    fv_error cause;
    if (!message.body || message.role != FV_ROLE_SCAN)
        fv_free(message.body);
    else if (fv_scans_add(&laser->scans, fv_feed_tf(laser->feed), message.body, &cause) != FV_OK)
        fv_ros_laser_drop(laser, cause.message);
    if (laser->scans.unplaced && !laser->unplaced_told) {
        fv_feed_warn(laser->feed, "%s: scans are passed over: %s",
                     fv_feed_topic(laser->feed, FV_ROLE_SCAN), why_unplaced(laser));
        laser->unplaced_told = true;
    }
    return FV_OK;
}

fv_status fv_ros_laser_next(fv_ros_laser *laser, const fv_placed_scan **scan, fv_error *err) {
    *scan = NULL;
    while (!fv_scans_next(&laser->scans, fv_feed_tf(laser->feed), laser->ended, &laser->current)) {
        if (laser->ended) return FV_OK;
        FV_TRY(pull(laser, err));
    }
    if (!fv_ros_laser_is_live(laser)) {
        if (laser->given == 0) laser->start = laser->current.scan.time;
        if (time_is_up(laser, laser->current.scan.time)) return FV_OK;
    }
    if (laser->current.mount_guessed && !laser->mount_told) {
        fv_feed_warn(
            laser->feed,
            "%s: tf does not say where the laser is, so it is taken to be in the middle of "
            "the base, facing ahead; /tf_static should hold its place",
            fv_feed_topic(laser->feed, FV_ROLE_SCAN));
        laser->mount_told = true;
    }
    fv_job_progress(laser->job, ++laser->given, fv_feed_length(laser->feed));
    *scan = &laser->current;
    return FV_OK;
}

fv_status fv_ros_laser_tell_pose(fv_ros_laser *laser, fv_pose2 pose, fv_error *err) {
    if (!fv_ros_laser_is_live(laser)) return FV_OK;
    if (!laser->topics.tf) {
        char space[FV_DDS_NAME];
        fv_feed_space(laser->feed, space);
        FV_TRY(fv_map_topics_open(fv_feed_node(laser->feed), space, &laser->topics, err));
        fv_job_message(laser->job, FV_NOTE, "following %s, and publishing %s/map; Ctrl-C ends it",
                       fv_feed_topic(laser->feed, FV_ROLE_SCAN), space);
    }
    const fv_placed_scan *scan = &laser->current;
    return fv_publish_correction(&laser->topics, scan->scan.time, scan->odometry_frame, pose,
                                 scan->odometry, err);
}

bool fv_ros_laser_map_is_due(const fv_ros_laser *laser) {
    return fv_ros_laser_is_live(laser) &&
           fv_steady_time() >= laser->map_told_at + MAP_PERIOD_SECONDS;
}

fv_status fv_ros_laser_tell_map(fv_ros_laser *laser, const fv_grid *map, const fv_timed_pose *path,
                                size_t count, fv_error *err) {
    laser->map_told_at = fv_steady_time();
    FV_TRY(fv_publish_grid(&laser->topics, laser->current.scan.time, map, err));
    return fv_publish_path(&laser->topics, path, count, err);
}

void fv_ros_laser_report(const fv_ros_laser *laser, fv_reply *reply) {
    size_t unplaced = laser->scans.unplaced;
    fv_reply_set(reply, "topic", fv_json_text(fv_feed_topic(laser->feed, FV_ROLE_SCAN)));
    fv_reply_set(reply, "malformed", fv_json_count(fv_feed_dropped(laser->feed)));
    fv_reply_set(reply, "unplaced_scans", fv_json_count(unplaced));
    if (unplaced) fv_reply_say(reply, "\n  %zu more had no odometry", unplaced);
}

fv_status fv_ros_laser_explain(const fv_ros_laser *laser, fv_error *err) {
    if (!laser->scans.unplaced) return fv_feed_explain(laser->feed, err);
    return fv_fail(err, FV_ERR_NOT_FOUND, "the scans of %s cannot be placed: %s",
                   fv_feed_topic(laser->feed, FV_ROLE_SCAN), why_unplaced(laser));
}

fv_status fv_ros_laser_damage(const fv_ros_laser *laser, fv_error *err) {
    return fv_feed_damage(laser->feed, err);
}
