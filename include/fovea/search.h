/* A robot looks through a building for objects that were taught (paper B, V).
 *
 *     fv_search_options options = fv_search_defaults();
 *     options.names = (const char *[]){"left shoe", "right shoe"};
 *     options.name_count = 2;
 *     fv_search_create(pilot, recognizer, &options, &search, &err);
 *     do fv_search_step(search, &err);
 *     while (fv_search_phase_now(search) != FV_SEARCH_OVER);
 *     fv_search_observe(search, &view, &err);
 *     fv_search_destroy(search);
 *
 * Positions are of an object's centre, in metres in the map frame. Times are seconds by the robot's
 * clock since the search began. A handle is for one thread at a time. */
#pragma once

#include <fovea/gaze.h>
#include <fovea/navigation.h>
#include <fovea/recognition.h>

/** Bearings from which a thing was seen are counted in bins of 10 degrees. */
#define FV_SEARCH_BINS 36
/** The most objects that one search looks for. */
#define FV_SEARCH_MAX_NAMES 256
/** In place of an index. */
#define FV_SEARCH_NONE ((size_t)-1)

typedef enum {
    FV_SEARCH_EXPLORING,    /**< Toward frontiers (V-A). */
    FV_SEARCH_COVERING,     /**< Turning the camera on what it has not seen (V-B). */
    FV_SEARCH_LOOKING_BACK, /**< At promising things, from new sides (V-C). */
    FV_SEARCH_RECALLING,    /**< At the places where the objects last were. */
    FV_SEARCH_COLLECTING,   /**< Circling things for new views (V-D). */
    FV_SEARCH_APPROACHING,
    FV_SEARCH_RETURNING,
    FV_SEARCH_OVER
} fv_search_phase;

/** Why it stopped looking. */
typedef enum {
    FV_SEARCH_UNFINISHED,
    FV_SEARCH_ALL_FOUND,
    FV_SEARCH_EXHAUSTED, /**< Nothing is left to try. */
    FV_SEARCH_TIME_LIMIT,
    FV_SEARCH_STOPPED, /**< By fv_search_stop. */
    FV_SEARCH_FAILED   /**< fv_search_step gave the cause. */
} fv_search_end;

typedef enum {
    FV_SEARCH_EVENT_PHASE, /**< It has turned to another behaviour. */
    FV_SEARCH_EVENT_FOUND, /**< An object is verified. */
    FV_SEARCH_EVENT_LOOK   /**< It has examined a close picture. */
} fv_search_event_kind;

typedef struct {
    fv_search_event_kind kind;
    double time;
    fv_search_phase phase;
    size_t object;      /**< Of the names: what was found, or what a look was most like; or none. */
    float score;        /**< For that object, from 0 to 1. */
    fv_point3 position; /**< Of the thing that was found or looked at. */
} fv_search_event;

/** Where an object was in an earlier search of the same map. */
typedef struct {
    const char *name;
    fv_point3 position;
} fv_last_seen;

/** Where the zoom camera is sent. All but the first are for experiments. */
typedef enum {
    FV_ZOOM_ON_ATTENTION,
    FV_ZOOM_AT_RANDOM, /**< Three times as often, in random directions. */
    FV_ZOOM_NEVER      /**< Regions are cropped from the wide pictures. */
} fv_zoom_policy;

/** All that it points to is copied, but for `user`. */
typedef struct {
    /** FV_METHOD_PAPER explores, covers and looks back in turn, ranks by the bag-of-features score
     *  and trusts by the geometric one. Make the recogniser with the same method. */
    fv_method method;
    const char *const *names; /**< Distinct. There may be none if `collect` is set. */
    size_t name_count;
    double time_limit; /**< Above 0. Default 3600. The approach and the way home come after it. */
    double coverage;   /**< The share of the floor to turn the camera on, to 1. Default 0.9. */
    /** Paper B's N: how many potential objects are kept for each name. The default, 0, is 2 under
     *  FV_METHOD_PAPER, and else follows their scores. */
    int candidates;
    bool approach;       /**< End facing the first of the names that was found. */
    bool return_home;    /**< End at the start; after the approach, if both are set. */
    bool collect;        /**< Then circle what was found, and keep the views. */
    int provisional;     /**< With `collect`: the most untaught things to circle too. Default 8. */
    const fv_gaze *gaze; /**< From fv_gaze_calibrate; NULL goes by what the robot believes. */
    const fv_last_seen *last_seen; /**< Looked at first. Names that are not sought are ignored. */
    size_t last_seen_count;
    fv_zoom_policy zoom;
    bool no_looking_back; /**< For experiments. */
    uint64_t seed;
    /** If set, it is called from within fv_search_step. */
    void (*on_event)(void *user, const fv_search_event *event);
    void *user;
} fv_search_options;

FV_API fv_search_options fv_search_defaults(void);

typedef struct fv_search fv_search;

/** Borrows the pilot and the recogniser until the search is destroyed. It does not move the robot.
 *  With no names the recogniser may be NULL, and then every thing is new.
 *  FV_ERR_NOT_FOUND if a name is not taught; FV_ERR_UNSUPPORTED if the robot has no main camera. */
FV_API fv_status fv_search_create(fv_pilot *pilot, const fv_recognizer *recognizer,
                                  const fv_search_options *options, fv_search **search,
                                  fv_error *err);
/** Accepts NULL. */
FV_API void fv_search_destroy(fv_search *search);

/** One cycle of the pilot, and of the search. Pictures are examined on a thread of the search's
 *  own, so a cycle stays short; a lockstep robot's run still repeats exactly. The base holds its
 *  command, so call this again at once. A failure stops the base and ends the search, which can
 *  still be observed. */
FV_API fv_status fv_search_step(fv_search *search, fv_error *err);

/** Brakes the base, and ends the search where it stands. */
FV_API fv_status fv_search_stop(fv_search *search, fv_error *err);

FV_API fv_search_phase fv_search_phase_now(const fv_search *search);

/* ---- What it knows ---- */

/** A picture of a thing. It is all zeros if there is none. */
typedef struct {
    fv_image picture;
    fv_box box;
    double time;
    /** The fv_shot that it is cut from: its camera, its own time, and where `box` lies in it. */
    fv_camera camera;
    double shot_time;
    fv_box shot_box;
} fv_search_photo;

/** A potential object (V-C): something that stood out, and was placed in the map. */
typedef struct {
    fv_point3 position;
    float size;                     /**< Its longer side, in metres. */
    uint16_t views[FV_SEARCH_BINS]; /**< Close looks by bearing from it, from the map's x axis. */
    size_t object;                  /**< Of the names, the one that it is most like; or none. */
    float score;                    /**< For that object, from 0 to 1. */
    bool promising;                 /**< It is among the N best for some name. */
    bool verified;                  /**< It is that object. */
} fv_search_thing;

/** One of the names. */
typedef struct {
    const char *name;
    bool found;
    size_t thing;       /**< What was verified; else the best guess, which is no find; or none. */
    float score;        /**< From 0 to 1. */
    fv_point3 position; /**< Of that thing. */
    double time;        /**< When it was found. */
    fv_search_photo photo;
} fv_search_object;

/** One close picture: a column of the paper's Fig. 9. */
typedef struct {
    double time;
    fv_search_phase phase;
    size_t thing;
    const size_t *guesses; /**< For each name: the thing ranked first after this look, or none. */
} fv_search_look;

/** New views of one thing, from `collect`. */
typedef struct {
    const char *name; /**< The verified object; NULL if the thing matches nothing that is taught. */
    size_t thing;
    const fv_search_photo *photos;
    size_t photo_count;
} fv_search_collection;

/** Things keep their indexes for the whole search. */
typedef struct {
    fv_search_phase phase;
    fv_search_end end;
    double time, distance;
    bool home, approached; /**< It was asked to, and did. */

    const fv_grid *map;
    /** These two have a value for each of the map's cells, from 0 to 255: how well the camera has
     *  seen it (Fig. 6), and what a view from there is worth, against the best (Fig. 7). */
    const uint8_t *coverage, *viewpoints;
    double area;    /**< Square metres of floor that it knows of and may search. */
    double covered; /**< The share of that which the camera has seen, from 0 to 1. */
    fv_pose2 pose;
    const fv_timed_pose *path; /**< At every scan, by the robot's own clock. */
    size_t path_count;

    const fv_search_object *objects; /**< In the order of the names. */
    size_t object_count;
    const fv_search_thing *things;
    size_t thing_count;
    const fv_search_look *looks;
    size_t look_count;
    const fv_search_collection *collections;
    size_t collection_count;

    /** The last wide picture; and the last close one, from the zoom camera or cropped. */
    fv_search_photo wide, close;
} fv_search_view;

/** The search as it stands, which takes a few milliseconds. All that the view points to belongs to
 *  the search or its pilot, and holds until the next call on either. */
FV_API fv_status fv_search_observe(fv_search *search, fv_search_view *view, fv_error *err);
