/* One picture, and what is made of it. It needs nothing else of the search, so another thread can
 * work on it while the robot drives. */
#pragma once

#include "recognition/appraisal.h"

#include <fovea/search.h>

enum { FV_MOST_REGIONS = 32, FV_MOST_EXPECTED = 8 };
enum { FV_MOST_GLIMPSES = FV_MOST_REGIONS + FV_MOST_EXPECTED };

/** Where a potential object should be in the picture. */
typedef struct {
    size_t thing;
    fv_box box;
    float depth;
    float freedom;     /**< The most that it has shown; see fv_freedom. */
    bool came_for;     /**< The robot has stopped to look at it, so it is worth a second opinion. */
    bool must_examine; /**< Closely, whatever it seems to be. */
} fv_expectation;

/** One region of the picture. */
typedef struct {
    fv_box box;
    float salience;
    float depth;     /**< Of its surface, along the optical axis; 0 if that is not known. */
    float freedom;   /**< See fv_freedom. */
    size_t expected; /**< The thing that it was looked at for, if nothing stood out; or none. */
    size_t decoy_of; /**< The name that it looks like, though it seems a mere part; or none. */
    bool close;      /**< Whether the appraisal is. */
    bool part; /**< Zoomed in on, it runs on into a larger thing that is less like any object. */
    fv_appraisal appraisal;
} fv_glimpse;

typedef struct {
    /* The same for a whole search. */
    const fv_panel *panel;
    fv_method method;
    bool can_zoom;  /**< If not, the likeliest regions of a wide picture are examined closely. */
    bool at_random; /**< See FV_ZOOM_AT_RANDOM. */
    float range;    /**< Nothing much farther off is of use. */
    float *scores;  /**< Room for those of every glimpse. */

    bool zoomed; /**< The picture is from the zoom camera, and one thing is expected. */
    /** Their pixels are copies, which belong to the exam. The last two may be all zeros. */
    fv_shot shot, right, depth;
    fv_expectation expected[FV_MOST_EXPECTED];
    size_t expected_count;
    bool wanted[FV_SEARCH_MAX_NAMES];
    float suspicion[FV_SEARCH_MAX_NAMES]; /**< See fv_potentials_suspicion. */
    uint64_t seed; /**< One more for each picture, so it also tells them apart. */

    fv_glimpse glimpses[FV_MOST_GLIMPSES];
    size_t count;
} fv_exam;

/** Copies the shot's pixels, as RGB if it has colour. */
fv_status fv_exam_keep_shot(const fv_shot *shot, fv_shot *kept, fv_error *err);

/** Fills in the glimpses. */
fv_status fv_exam_run(fv_exam *exam, fv_error *err);

/** Frees the pictures and the glimpses, so that it can be used again. */
void fv_exam_clear(fv_exam *exam);
