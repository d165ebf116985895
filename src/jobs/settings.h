/* A job's method, features and KEY=VALUE settings, as the options of the algorithms. A new
 * parameter is a field here, its default in settings.c, and a row in the table there. */
#pragma once

#include <fovea/attention.h>
#include <fovea/jobs.h>
#include <fovea/recognition.h>
#include <fovea/session.h>
#include <fovea/watch.h>

#include <jansson.h>

typedef struct {
    fv_recognition_options recognition;
    fv_attention_options attention;
    int attend_regions;
    int vetting;
    int showing_views;
    fv_observer_options observer;
    fv_watcher_options watcher; /**< But for its `recognition`. */
    int find_interval;
    float reconnect;
    const char *purpose; /**< As in fv_video_options. It is for the job to set. */
    int match_side, match_features;
    float match_contrast;
    float map_resolution, map_range;
    int map_particles;
    float search_coverage;
    int search_candidates, search_provisional;
} fv_settings;

fv_status fv_job_settings(const fv_job *job, fv_settings *settings, fv_error *err);

/** The names of these FV_FEATURE_* bits, as an array. */
json_t *fv_json_features(unsigned features);
