/* Teach objects, name them, and find them in clutter.
 *
 *     fv_recognition_options options = fv_recognition_defaults();
 *     fv_example example = {.picture = &photo};
 *     fv_lesson_create(&example, 1, &options, &lesson, &err);
 *     fv_lesson_teach(lesson, memory, "mug", &views, &err);
 *
 *     fv_recognizer_create(memory, &options, &recognizer, &err);
 *     fv_find(recognizer, &scene, NULL, &detections, &err);
 *
 * Pictures are grey or colour, of any size, and are borrowed for the call. */
#pragma once

#include <fovea/image.h>
#include <fovea/model.h>
#include <fovea/runtime.h>

#include <stdbool.h>

/** Nothing here looks at more pixels along a side, so a photo may be shrunk to it on loading. */
#define FV_RECOGNITION_MAX_SIDE 2048

typedef struct fv_memory fv_memory;

enum { FV_FEATURE_HISTOGRAM = 1, FV_FEATURE_SIFT = 2, FV_FEATURE_DINOV2 = 4, FV_FEATURE_ALL = 7 };

/** The parts of paper A's descriptor. */
enum {
    FV_MODALITY_COLOUR = 1,
    FV_MODALITY_TEXTURE = 2,
    FV_MODALITY_EDGES = 4,
    FV_MODALITY_ALL = 7
};

typedef struct {
    fv_method method;
    unsigned features; /**< FV_FEATURE_* bits. Default: all. */
    /** From fv_model_open_default, and kept open while a recogniser uses it. DINOv2 is left out
     *  if this is NULL, the default, and under FV_METHOD_PAPER. */
    const fv_model *model;
    float ratio;     /**< Paper B's ratio test, in (0, 1]. Default 0.8. */
    float threshold; /**< The score from which an answer is named. Default 0.5. */
    float trust;     /**< The score from which a detection is trusted. Default 0.65. */
    /** How many objects fv_find takes from the index, once there are over twice as many; and
     *  fv_recognize up to twice as many, of over 100. Default 16. With 0, as under FV_METHOD_PAPER,
     *  the search is exact: the whole memory is read, and every object is examined. */
    int shortlist;
    /** Told as each view of a lesson is done: one call at a time, from any thread. May be NULL. */
    void (*on_progress)(void *user, size_t done, size_t total);
    void *user;
    /** With DINOv2, a lesson of three or more pictures leaves out those that show something else
     *  than the majority, and drawings among photos, unless they have a box or mask. On by
     *  default. */
    bool vetting;
    bool naming_only; /**< Leaves out what only fv_find needs, and makes it refuse. Default: off. */

    /* Under FV_METHOD_PAPER only. */
    int votes;           /**< Paper A's M: the nearest views that vote. Default 10. */
    unsigned modalities; /**< FV_MODALITY_* bits. Default: all. */
    bool weighting;      /**< Paper A's dominance weighting. Default: on. */
} fv_recognition_options;

FV_API fv_recognition_options fv_recognition_defaults(void);

/** The FV_FEATURE_* bits that these options really use. */
FV_API unsigned fv_recognition_features(const fv_recognition_options *options);

/** One teaching picture. With neither mask nor box, Fovea finds the object itself. */
typedef struct {
    const fv_image *picture;
    const fv_image *mask; /**< The object's pixels, at the picture's size; or NULL. */
    fv_box box;           /**< A box round the object, or all zeros. */
} fv_example;

/** Views of one object, cut out and described, and not yet in any memory. */
typedef struct fv_lesson fv_lesson;

/** Does the slow part of teaching; several threads may each make a lesson. FV_ERR_ARGUMENT if an
 *  example is blank, its box lies outside it, or its object is under 4 pixels across. Among
 *  several, the message gives its number. */
FV_API fv_status fv_lesson_create(const fv_example *examples, size_t count,
                                  const fv_recognition_options *options, fv_lesson **lesson,
                                  fv_error *err);

/** Where the object was found in example `index`, in that picture's pixels. */
FV_API fv_box fv_lesson_box(const fv_lesson *lesson, size_t index);

/** Why example `index` was left out of the lesson, or NULL if it is in. See `vetting`. */
FV_API const char *fv_lesson_set_aside(const fv_lesson *lesson, size_t index);

/** Stores all of the lesson's views under `name`, or none of them. Views that the object already
 *  has are skipped. `views` gets how many it has now. */
FV_API fv_status fv_lesson_teach(const fv_lesson *lesson, fv_memory *memory, const char *name,
                                 size_t *views, fv_error *err);

FV_API void fv_lesson_destroy(fv_lesson *lesson);

/** What a memory held at one moment, ready for questions. It never changes, so any number of
 *  threads may share it. The names in its answers last as long as it does. */
typedef struct fv_recognizer fv_recognizer;

/** The memory may be closed afterwards. FV_ERR_NOT_FOUND if it holds no object.
 *
 *  With over 100 objects, the recogniser keeps the file open and reads each when it is first
 * needed. Views that are erased meanwhile, by a purge or an undo, may then be missing from its
 * answers. */
FV_API fv_status fv_recognizer_create(fv_memory *memory, const fv_recognition_options *options,
                                      fv_recognizer **recognizer, fv_error *err);

FV_API void fv_recognizer_destroy(fv_recognizer *recognizer);

/** Another object that `name` cannot be told apart from, or NULL. */
FV_API const char *fv_recognizer_twin(const fv_recognizer *recognizer, const char *name);

typedef struct {
    const char *object; /**< The name, or NULL if it is unknown. */
    const char *best;   /**< The nearest name, even so. */
    const char *rival;  /**< In a close call, the name that fits almost as well; else NULL. */
    float score;        /**< From 0 to 1: how sure it is that this is `best`. */
} fv_answer;

/** Names the one object that all `count` pictures show. */
FV_API fv_status fv_recognize(const fv_recognizer *recognizer, const fv_image *pictures,
                              size_t count, fv_answer *answer, fv_error *err);

/** The same for a lesson's views, which are cut out and described already. */
FV_API fv_status fv_recognize_lesson(const fv_recognizer *recognizer, const fv_lesson *lesson,
                                     fv_answer *answer, fv_error *err);

/** Leaves in the lesson only the views that `name` lacks, and that are nearer to it than to any
 *  other object. `kept` gets their number, which is 0 if the object has a twin. */
FV_API fv_status fv_lesson_keep_new_views(fv_lesson *lesson, const fv_recognizer *recognizer,
                                          const char *name, size_t *kept, fv_error *err);

typedef struct {
    const char *const *only; /**< Report just these names; FV_ERR_NOT_FOUND if one is untaught. */
    size_t only_count;       /**< 0: report every object. */
    bool untrusted;          /**< Add the candidates that are not trusted. */
} fv_find_options;

typedef struct {
    const char *object;
    const char *rival; /**< In a close call, the name that fits almost as well; else NULL. */
    fv_box box;
    float score; /**< From 0 to 1. */
    bool trusted;
} fv_detection;

typedef struct {
    fv_detection *items; /**< Best first. */
    size_t count;
} fv_detections;

/** Locates every instance of every known object. `options` may be NULL. Free the result with
 *  fv_detections_free. */
FV_API fv_status fv_find(const fv_recognizer *recognizer, const fv_image *scene,
                         const fv_find_options *options, fv_detections *detections, fv_error *err);

FV_API void fv_detections_free(fv_detections *detections);
