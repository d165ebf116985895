#include "jobs/settings.h"

#include "base/error.h"
#include "base/maths.h"
#include "base/number.h"
#include "recognition/custom/registry.h"

#include <fovea/search.h>
#include <fovea/sift.h>

#include <stdlib.h>
#include <string.h>

static fv_settings default_settings(void) {
    fv_sift_options sift = fv_sift_defaults();
    return (fv_settings){
        .recognition = fv_recognition_defaults(),
        .attention = fv_attention_defaults(),
        .attend_regions = (int)fv_attention_defaults().max_regions,
        .vetting = fv_recognition_defaults().vetting,
        .showing_views = 24,
        .observer = fv_observer_defaults(),
        .watcher = fv_watcher_defaults(),
        .find_interval = 10,
        .reconnect = fv_video_defaults().reconnect,
        .match_side = 2560,
        .match_features = (int)sift.max_features,
        .match_contrast = sift.min_contrast,
        .map_resolution = (float)fv_slam_defaults().resolution,
        .map_range = (float)fv_slam_defaults().max_range,
        .search_coverage = (float)fv_search_defaults().coverage,
        .search_candidates = fv_search_defaults().candidates,
        .search_provisional = fv_search_defaults().provisional,
    };
}

typedef struct {
    const char *key;
    size_t offset;
    bool whole; /* The field is an int; else it is a float. */
    double low, high;
    const char *verbs, *meaning;
} parameter_row;

#define FIELD(name)                                                                                \
    offsetof(fv_settings, name), _Generic(((fv_settings *)0)->name, int : true, float : false)

static const parameter_row parameters[] = {
    {"threshold", FIELD(recognition.threshold), 0, 1, "watch recognize",
     "The score from which an answer is named"},
    {"trust", FIELD(recognition.trust), 0, 1, "find",
     "The score from which a detection is trusted"},
    {"ratio", FIELD(recognition.ratio), 0.1, 1, "recognize find match",
     "A SIFT match must be nearer than this times its rival"},
    {"shortlist", FIELD(recognition.shortlist), 0, 1e6, "recognize find",
     "Objects taken from the index (twice as many in recognize); 0 takes all"},
    {"votes", FIELD(recognition.votes), 1, 1000, "recognize",
     "M, the nearest views that vote under --method paper"},
    {"vet", FIELD(vetting), 0, 1, "learn", "1 sets aside photos that do not belong with the rest"},
    {"views", FIELD(showing_views), 1, 400, "recognize",
     "The most photos of one folder that are used, evenly spaced"},
    {"regions", FIELD(attend_regions), 0, 1e6, "attend",
     "Keep only the best regions of a picture; 0 keeps all"},
    {"score", FIELD(attention.min_score), 0, 1, "attend", "Regions that score less are dropped"},
    {"detail", FIELD(attention.detail), 0, FV_MAX_ATTENTION_DETAIL, "attend",
     "Pixels a side at which to look, 16 or more; 0 lets the method choose"},
    {"s", FIELD(observer.attention_frames), 1, FV_MAX_ATTENTION_FRAMES,
     "learn recognize attend track watch", "Frames of a video that attention pools"},
    {"M", FIELD(observer.views), 1, FV_MAX_SHOWN_VIEWS, "learn recognize watch",
     "The most views that are kept of one showing in a video"},
    {"patience", FIELD(observer.patience), 0.1, 3600, "learn recognize watch",
     "Seconds of rest or hiding that end a showing"},
    {"sure", FIELD(watcher.sure), 0, 1, "watch search",
     "The score from which a known object gains views"},
    {"gallery", FIELD(watcher.most_views), 0, 1e6, "watch search",
     "An object with so many views gains no more"},
    {"unnamed", FIELD(watcher.most_unnamed), 0, 1e6, "watch search",
     "With so many unnamed objects, nothing new is learned"},
    {"interval", FIELD(find_interval), 1, 1e6, "find",
     "Frames of a video from one full search to the next"},
    {"reconnect", FIELD(reconnect), 0, 1e9, "learn recognize find attend track watch",
     "Seconds for which a broken stream or camera is tried again"},
    {"side", FIELD(match_side), 64, 16384, "match",
     "Larger photos are shrunk to this many pixels a side"},
    {"keypoints", FIELD(match_features), 0, 1e6, "match",
     "Keep only the strongest SIFT features of a photo; 0 keeps all"},
    {"contrast", FIELD(match_contrast), 0, 1, "match", "Weaker SIFT features are dropped"},
    {"resolution", FIELD(map_resolution), 0.01, 0.5, "map explore search",
     "The side of a map cell, in metres"},
    {"range", FIELD(map_range), 0.5, 200, "map explore search",
     "Laser returns from farther away mark nothing"},
    {"particles", FIELD(map_particles), 0, 1000, "map explore search",
     "0 means 8, or 30 under --method paper"},
    {"coverage", FIELD(search_coverage), 0.01, 1, "search",
     "The share of the floor to turn the camera on"},
    {"N", FIELD(search_candidates), 0, 100, "search",
     "Things kept for each name; 0 adapts, or is 2 under --method paper"},
    {"provisional", FIELD(search_provisional), 0, 1000, "search",
     "The most untaught things that one run of --collect learns"},
};

bool fv_job_parameter(size_t index, fv_parameter *parameter) {
    if (index >= FV_COUNT(parameters)) return false;
    const parameter_row *row = &parameters[index];
    const fv_settings defaults = default_settings();
    const void *field = (const char *)&defaults + row->offset;
    double value = row->whole ? (double)*(const int *)field : (double)*(const float *)field;
    *parameter = (fv_parameter){row->key, row->meaning, row->verbs, row->low, row->high, value};
    return true;
}

static bool spells(const char *text, size_t length, const char *word) {
    return strlen(word) == length && strncmp(text, word, length) == 0;
}

static fv_status apply_setting(const char *setting, fv_settings *settings, fv_error *err) {
    size_t length = strcspn(setting, "=");
    if (!setting[length])
        return fv_fail(err, FV_ERR_ARGUMENT, "the setting \"%s\" is not KEY=VALUE", setting);
    for (const parameter_row *row = parameters; row < parameters + FV_COUNT(parameters); row++) {
        if (!spells(setting, length, row->key)) continue;
        double value;
        if (!fv_parse_number(setting + length + 1, &value) ||
            !(value >= row->low && value <= row->high) || (row->whole && value != floor(value)))
            return fv_fail(err, FV_ERR_ARGUMENT, "%s: %s must be a %snumber from %.9g to %.9g",
                           setting, row->key, row->whole ? "whole " : "", row->low, row->high);
        void *field = (char *)settings + row->offset;
        if (row->whole)
            *(int *)field = (int)value;
        else
            *(float *)field = (float)value;
        return FV_OK;
    }
    return fv_fail(err, FV_ERR_ARGUMENT,
                   "there is no parameter \"%.*s\"; a verb's --help lists its own", (int)length,
                   setting);
}

json_t *fv_json_features(unsigned features) {
    json_t *names = json_array();
    for (unsigned bit = 1; bit <= FV_CUSTOM_FEATURES; bit *= 2) {
        fv_feature_name name = fv_name_of_feature(features & bit);
        if (*name.text) json_array_append_new(names, json_string(name.text));
    }
    return names;
}

fv_status fv_job_settings(const fv_job *job, fv_settings *settings, fv_error *err) {
    *settings = default_settings();
    settings->recognition.method = settings->observer.method = job->method;
    const char *usual = getenv("FOVEA_FEATURES");
    const char *list = job->features ? job->features : usual && *usual ? usual : NULL;
    settings->recognition.features = fv_usual_features();
    if (list) FV_TRY(fv_features_named(list, &settings->recognition.features, err));
    for (size_t i = 0; i < job->settings.count; i++)
        FV_TRY(apply_setting(job->settings.items[i], settings, err));
    settings->recognition.vetting = settings->vetting;
    return FV_OK;
}

fv_status fv_job_check(const fv_job *job, fv_error *err) {
    fv_settings settings;
    return fv_job_settings(job, &settings, err);
}

fv_status fv_job_slam_options(const fv_job *job, fv_slam_options *options, fv_error *err) {
    fv_settings settings;
    FV_TRY(fv_job_settings(job, &settings, err));
    /* A float's 0.05 would be saved as 0.0500000007. */
    const double micrometres = 1e6;
    *options =
        (fv_slam_options){.method = job->method,
                          .resolution = rint(settings.map_resolution * micrometres) / micrometres,
                          .max_range = settings.map_range,
                          .particles = settings.map_particles,
                          .seed = job->seed};
    return FV_OK;
}
