/* Learning by being shown (paper A): notice what is held up, follow it, and learn or name it.
 *
 *     fv_observer_create(&observing, &observer, &err);
 *     fv_watcher_create(memory, &watching, &watcher, &err);
 *     while (fv_video_read(video, &frame, &err) == FV_OK && frame) {
 *         fv_observer_step(observer, frame, &seen, &err);
 *         if (seen.shown) fv_watcher_decide(watcher, seen.shown, &event, &err);
 *     }
 *     if ((shown = fv_observer_finish(observer))) fv_watcher_decide(watcher, shown, &event, &err);
 *
 * Frames may come from anywhere: they are grey or colour, of one size, and borrowed for the call.
 * Each handle belongs to one thread at a time. */
#pragma once

#include <fovea/memory.h>
#include <fovea/pursuit.h>
#include <fovea/recognition.h>
#include <fovea/video.h>

#define FV_MAX_ATTENTION_FRAMES 30
#define FV_MAX_SHOWN_VIEWS 100

typedef struct {
    fv_method method;
    int attention_frames; /**< Paper A's s: frames that attention pools before pursuit. Default 5.
                           */
    int views;            /**< Paper A's M: the most views that a showing gives. Default 10. */
    /** Seconds of rest or hiding that end a showing. Default 2. With INFINITY, only another object
     *  ends it, even if this one leaves the picture. */
    float patience;
    /** Also count what turns where it stands, as on a turntable. Default false, since a fan or a
     *  screen would count too. */
    bool in_place;
    fv_box box; /**< The object in the first frame, or all zeros to wait until one is shown. */
} fv_observer_options;

FV_API fv_observer_options fv_observer_defaults(void);

/** The levels, from 0 to 255, that something white has in a room. All zeros if they are unknown. */
typedef struct {
    float rgb[3];
} fv_white;

/** One showing of one object. */
typedef struct {
    /** Crops that are sharp and differ from each other, for fv_lesson_create. Before a still camera
     *  they have masks, which leave the hand out; else they have boxes. */
    const fv_example *views;
    const fv_box *boxes; /**< Where the object was in each view's frame. */
    size_t count;        /**< At least 1. */
    int64_t first_frame, last_frame;
    double seconds; /**< For how long the object was seen to move. */
    fv_white white; /**< Judged from the room. The views are not corrected for it. */
} fv_shown;

typedef struct {
    fv_track track; /**< Not held, unless something is being followed. */
    bool enough;    /**< It has been shown for long enough to give all its views. */
    const fv_shown
        *shown; /**< A showing that has just ended, or NULL. Lasts until the next call. */
} fv_observation;

/** Finds the showings in a run of frames. Something counts as shown if it is moved inside the view
 *  of a still camera, or if a moving camera keeps it in view. A hand does not, nor what passes
 *  straight through, nor a change of light. Its memory use does not grow. */
typedef struct fv_observer fv_observer;

FV_API fv_status fv_observer_create(const fv_observer_options *options, fv_observer **observer,
                                    fv_error *err);

FV_API fv_status fv_observer_step(fv_observer *observer, const fv_video_frame *frame,
                                  fv_observation *observation, fv_error *err);

/** The showing under way, for a person to watch. */
typedef struct {
    size_t views;   /**< About how many it would give if it ended now. */
    float progress; /**< From 0 to 1: how near it is to `enough`. */
    fv_image mask;  /**< The object in a small copy of the last frame; zeroed if it is not held. */
} fv_preview;

/** Free the mask with fv_image_free. */
FV_API fv_status fv_observer_preview(fv_observer *observer, fv_preview *preview, fv_error *err);

/** Ends the showing under way, and gives it; or NULL if there is none that counts. */
FV_API const fv_shown *fv_observer_finish(fv_observer *observer);

/** Accepts NULL. */
FV_API void fv_observer_destroy(fv_observer *observer);

typedef struct {
    fv_recognition_options recognition;
    bool learn; /**< If false, the memory is never changed. Default true. */
    /** The score from which a known object gains the views that it lacks. Default 0.9. */
    float sure;
    int most_views;   /**< An object with so many gains no more. Default 60. */
    int most_unnamed; /**< With so many called object-N, nothing new is learned. Default 100. */
} fv_watcher_options;

FV_API fv_watcher_options fv_watcher_defaults(void);

typedef enum {
    FV_WATCH_RECOGNIZED,
    FV_WATCH_LEARNED, /**< It was new, and is now in the memory as object-N. */
    FV_WATCH_UNKNOWN, /**< It is new, but learning is off. */
    FV_WATCH_FULL,    /**< It is new, but there are too many unnamed objects. */
} fv_watch_outcome;

typedef struct {
    fv_watch_outcome outcome;
    char object[FV_NAME_MAX + 1]; /**< Empty unless it was recognized or learned. */
    char best[FV_NAME_MAX + 1];   /**< The nearest known object; empty if there was none. */
    char rival[FV_NAME_MAX + 1];  /**< In a close call, the name that fits almost as well. */
    float score;                  /**< From 0 to 1: how sure it is that this is `best`. */
    size_t views, added;          /**< How many views `object` has now, and how many are new. */
} fv_watch_event;

/** Decides whether a showing is new or known, and keeps the memory up to date. It sees changes
 *  that others make to the memory between showings. */
typedef struct fv_watcher fv_watcher;

/** Borrows `memory`, which may be empty, until it is destroyed. */
FV_API fv_status fv_watcher_create(fv_memory *memory, const fv_watcher_options *options,
                                   fv_watcher **watcher, fv_error *err);

/** What it learns is saved by the time that it returns. */
FV_API fv_status fv_watcher_decide(fv_watcher *watcher, const fv_shown *shown,
                                   fv_watch_event *event, fv_error *err);

/** Accepts NULL. */
FV_API void fv_watcher_destroy(fv_watcher *watcher);

typedef struct {
    fv_detection detection; /**< Its score is that of the last search that found it. */
    int64_t id; /**< From 1, and the same in every frame. 0 for a candidate that is not trusted. */
} fv_instance;

typedef struct {
    const fv_instance *items; /**< Best first. They last until the next call. */
    size_t count;
    bool searched; /**< This frame was searched in full; in the others, objects are followed. */
} fv_instances;

/** fv_find for video: it searches now and then, and follows each object in between. */
typedef struct fv_spotter fv_spotter;

/** Borrows `recognizer` and the names in `options` until it is destroyed. It searches once in
 *  `interval` frames, and sooner when it has lost something. */
FV_API fv_status fv_spotter_create(const fv_recognizer *recognizer, const fv_find_options *options,
                                   int interval, fv_spotter **spotter, fv_error *err);

FV_API fv_status fv_spotter_step(fv_spotter *spotter, const fv_image *frame,
                                 fv_instances *instances, fv_error *err);

/** Accepts NULL. */
FV_API void fv_spotter_destroy(fv_spotter *spotter);
