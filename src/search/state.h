/* A search's state. behaviours.c moves the base. looking.c chooses pictures, head.c aims for them
 * and shooting.c takes them; intake.h takes in what they show. */
#pragma once

#include "navigation/homing.h"
#include "search/coverage.h"
#include "search/examiner.h"
#include "search/potentials.h"
#include "search/viewpoints.h"

/** Radians by which a wide picture may miss its aim. */
#define FV_AIM_TOLERANCE 0.06f

typedef enum {
    FV_ERRAND_NONE,
    FV_ERRAND_LOCALISE,
    FV_ERRAND_EXPLORE,
    FV_ERRAND_TRAVEL,
    FV_ERRAND_LOOK_ROUND,
    FV_ERRAND_RETURN
} fv_errand;

typedef enum { FV_INTENT_NONE, FV_INTENT_WIDE, FV_INTENT_ZOOM } fv_intent;

/** The next picture. */
typedef struct {
    fv_intent intent;
    size_t thing; /**< That it is for, or none. */
    fv_head aim;
    double began;
    double settled; /**< By the robot's clock, since when the view has been right; or NAN. */
    bool content;   /**< It has found nothing to look at from here. */
} fv_eye;

/** What the head was last told, and where it last moved to; and when. */
typedef struct {
    bool has_target;
    fv_head target, rest;
    double sent, moved;
} fv_head_log;

/** The picture that is being examined. */
typedef struct {
    fv_anchor base;
    size_t aimed_at;
    bool standing;
    double time, due;
} fv_pending;

/** What fv_search_observe hands out. */
typedef struct {
    uint8_t *cells;
    fv_timed_pose *path;
    fv_search_thing *things;
    fv_search_collection *collections;
    size_t cell_capacity, path_capacity, thing_capacity, collection_capacity;
} fv_display;

struct fv_search {
    fv_search_options options; /**< Its pointers are not kept. */
    fv_pilot *pilot;
    const fv_robot *robot;
    fv_panel panel;
    fv_optics optics;
    double start_time, start_distance;
    fv_homing homing;

    fv_search_object *objects; /**< Only the name, `found`, `time`, and the thing found. */
    bool wanted[FV_SEARCH_MAX_NAMES];
    fv_potentials things;
    fv_coverage coverage;
    double refreshed, refreshed_whole;

    fv_search_phase phase;
    fv_search_end end;
    fv_errand errand;
    fv_explorer *explorer;
    bool explored, covered, collected, approached;
    bool jammed; /**< A trip has got stuck since the pilot last forgot its jams. */
    int second_thoughts, approach_tries;
    fv_point2 goal;
    double reviewed;
    fv_viewpoints viewpoints;

    fv_eye eye;
    fv_head_log head;
    int sweeps; /**< Pictures for coverage since the errand began. */
    fv_exam exam;
    fv_examiner examiner;
    fv_pending pending;
    fv_search_photo wide, close;
    fv_search_look *looks;
    size_t *guesses;
    size_t look_count, look_capacity, guess_capacity;

    fv_display display;
};

static inline double fv_search_time(const fv_search *search) {
    return fv_pilot_time(search->pilot) - search->start_time;
}

static inline bool fv_search_is_published(const fv_search *search) {
    return search->options.method == FV_METHOD_PAPER;
}

static inline bool fv_search_is_standing(const fv_search *search) {
    return search->errand == FV_ERRAND_LOOK_ROUND;
}

/** Whether the cameras may now be turned on things that were seen before. */
static inline bool fv_search_looks_back(const fv_search *search) {
    if (search->phase == FV_SEARCH_COLLECTING || search->phase == FV_SEARCH_RECALLING) return true;
    if (search->options.no_looking_back) return false;
    return !fv_search_is_published(search) || search->phase == FV_SEARCH_LOOKING_BACK;
}

static inline float fv_search_least_gain(const fv_search *search) {
    return search->explored ? FV_LEAST_GAIN : FV_LEAST_GAIN_IN_PASSING;
}

/** It fills in the time and the phase. */
void fv_search_tell(const fv_search *search, fv_search_event event);

/** Weighs the things anew, by how much of the building is left. */
void fv_search_rank(fv_search *search);

/** Brings the coverage and the things' places up to date with the map and the path. */
fv_status fv_search_refresh(fv_search *search, fv_error *err);

/** Gives the pilot a new order if one is due. */
fv_status fv_search_behave(fv_search *search, fv_error *err);

/** Aims the cameras, takes a picture when they are ready, and absorbs the last one when it is. */
fv_status fv_search_look_about(fv_search *search, fv_error *err);

/** The head's angles that bring the main camera's axis nearest to a direction of the base frame. */
fv_head fv_search_aim_along(const fv_search *search, float bearing, float elevation);

/** Sends the head toward the intended picture. It is `ready` when there, or as near as it gets. */
fv_status fv_search_point_head(fv_search *search, bool *ready, fv_error *err);

/** Turns the head to the floor ahead, if hazards are seen only from there. */
fv_status fv_search_guard_the_way(fv_search *search, bool *guarded, fv_error *err);

/** Unless it is `overdue`, a picture from before the view was right leaves the intent standing. */
fv_status fv_search_shoot(fv_search *search, bool overdue, fv_error *err);

/** Whether no picture is intended, awaited or worth taking from here. */
static inline bool fv_search_has_looked(const fv_search *search) {
    return search->eye.content && !search->examiner.exam;
}

/** Takes in the finished exam. */
fv_status fv_search_absorb(fv_search *search, fv_error *err);

/** Chooses the things to circle. */
void fv_search_start_collecting(fv_search *search);

/** Keeps a close glimpse of a circled thing, if it is a sure one from a new side. */
fv_status fv_search_collect(fv_search *search, fv_potential *thing, const fv_glimpse *glimpse,
                            int side, fv_error *err);

/** Replaces `photo` by the box and its surroundings, in the picture that was just examined. */
fv_status fv_photo_of_box(const fv_search *search, fv_box box, fv_search_photo *photo,
                          fv_error *err);
