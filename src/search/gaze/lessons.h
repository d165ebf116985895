/* What a calibration learns from its fixations: the head's geometry, the zoom, and the neck. */
#pragma once

#include "search/gaze/rig.h"

/** One feature in the main camera, and again after a saccade or in the fovea. */
typedef struct {
    fv_head from, to;
    bool in_fovea;
    fv_spot seen, seen_again;
    float depth;
} fv_gaze_link;

/** Start from all zeros. */
typedef struct {
    fv_gaze_link *items;
    size_t count, capacity;
} fv_gaze_links;

#define FV_GAZE_MATCH_RATIO 0.8f

/** Adds the features of `main` that have a depth and are found in `other`. */
fv_status fv_gaze_links_add(fv_gaze_links *links, const fv_fixation *main, const fv_fixation *other,
                            bool in_fovea, fv_error *err);
void fv_gaze_links_free(fv_gaze_links *links);

/** The median angle by which `gaze` misplaces the links, of which there is at least one. */
fv_status fv_gaze_median_miss(const fv_gaze *gaze, const fv_gaze_links *links, float *miss,
                              fv_error *err);

/** Corrects the cameras' poses and focal lengths, and the gains. `agreeing` counts the links that
 *  the result explains. Without a link into the fovea, the fovea is taken to be the main camera. */
fv_status fv_gaze_learn_head(fv_gaze *gaze, const fv_gaze_links *links, size_t *agreeing,
                             fv_error *err);

/** From one zoom step's picture to the next: x' = growth * x + shift. Start from all zeros. */
typedef struct {
    float growth;
    fv_spot shift;
    size_t agreeing;
} fv_zoom_rung;

/** Replaces `rung` if these two fixations measure it better. */
fv_status fv_zoom_rung_measure(const fv_gaze_camera *fovea, const fv_fixation *wider,
                               const fv_fixation *narrower, fv_zoom_rung *rung, fv_error *err);

/** How many steps from the widest have a scale that the rungs between them bear out. */
size_t fv_zoom_steps_measured(const fv_gaze *gaze, const fv_zoom_rung *rungs);

/** Corrects the steps' scales, and the point about which the fovea zooms. */
void fv_gaze_learn_zoom(fv_gaze *gaze, const fv_zoom_rung *rungs);

/** Corrects the neck from the main camera's clouds, and sets `levelled` and `aligned`. */
fv_status fv_gaze_learn_neck(fv_gaze *gaze, const fv_fixation *fixations, size_t count,
                             const fv_room_outline *outline, fv_gaze_report *report, fv_error *err);
