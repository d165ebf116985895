/* A standing robot, while its head is turned about and its pictures are described. */
#pragma once

#include "base/affine.h"
#include "search/gaze/kinematics.h"

#include <fovea/sift.h>

#define FV_OUTLINE_BINS 360

/** Every laser scan so far, summed by bearing from the base's centre. */
typedef struct {
    float ranges[FV_OUTLINE_BINS], hits[FV_OUTLINE_BINS];
} fv_room_outline;

/** Start from all zeros but the first two. */
typedef struct {
    const fv_robot *robot;
    fv_gaze_options options;
    float done;   /**< For `proceed`. */
    bool stopped; /**< By `proceed`. The call that heard it fails. */
    size_t saccades;
    fv_head head;
    double time; /**< Of the last cycle. */
    double still_since;
    fv_room_outline outline;
} fv_gaze_rig;

/** What one camera saw from one pose of the head. Start from all zeros. */
typedef struct {
    fv_head head;
    fv_features features;
    float *depths;    /**< The main camera's only: for each feature, or 0. */
    fv_point3 *cloud; /**< And a sample of all its readings: x and y in pixels, and the depth. */
    size_t cloud_count;
} fv_fixation;

void fv_fixation_free(fv_fixation *fixation);

/** Where a feature is, from the picture's corner. */
static inline fv_spot fv_fixation_spot(const fv_fixation *fixation, size_t feature) {
    const fv_keypoint *point = &fixation->features.points[feature];
    return (fv_spot){point->x + 0.5f, point->y + 0.5f};
}

/** One cycle. */
fv_status fv_gaze_rig_wait(fv_gaze_rig *rig, fv_error *err);

/** Returns when the head is there, and still. */
fv_status fv_gaze_rig_aim(fv_gaze_rig *rig, fv_head target, fv_error *err);

/** Free the fixation even if these fail. With no way to measure depth, it is FV_USUAL_DEPTH. */
fv_status fv_gaze_rig_main(fv_gaze_rig *rig, fv_fixation *fixation, fv_error *err);
fv_status fv_gaze_rig_fovea(fv_gaze_rig *rig, fv_fixation *fixation, fv_error *err);
