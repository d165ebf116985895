/* Descriptors of your own (paper A, III-C): a function from a picture and a mask to a vector.
 *
 *     fv_descriptor mine = {.name = "mine", .version = 1, .length = 3, .describe = mean_colour};
 *     unsigned feature;
 *     fv_descriptor_register(&mine, &feature, &err);
 *
 *     options.features = feature;                     // Alone,
 *     options.features |= feature;                    // or beside the built-in features,
 *     fv_job job = {.features = "histogram,mine"};    // or by name.
 *
 * It is used only where it is asked for. docs/descriptors.md tells how its vectors are weighed. */
#pragma once

#include <fovea/image.h>

enum {
    FV_MAX_DESCRIPTORS = 8,      /**< At one time, counting replaced ones that are still in use. */
    FV_DESCRIPTOR_NAME_MAX = 32, /**< In bytes. */
    FV_DESCRIPTOR_MAX_LENGTH = 65536,
};

typedef struct {
    /** ASCII letters, digits, '-' and '_', and not that of a built-in feature. It is copied. */
    const char *name;
    /** A memory keeps each view's vector under the name and version. Change the version whenever
     *  `describe` would give other numbers, and they are made again. */
    int version;
    size_t length; /**< Floats in a vector, from 1. */
    /** Fills `vector`, which starts as zeros, with finite numbers from -1e15 to 1e15. Views of one
     *  thing should lie near each other by L1 distance, whatever their size in pixels.
     *
     *  `picture` is RGB, cut to the box round the thing, and may be as small as one pixel. `mask`
     *  has the same size: 255 on the thing, 0 elsewhere, and never empty. Mind their strides. Both
     *  are read-only, and last for the call. In fv_find most of them show no object at all.
     *
     *  It is called from several threads at once. Any status but FV_OK, with a sentence in `err`,
     *  which is never NULL, fails the call that needed the vector. */
    fv_status (*describe)(void *user, const fv_image *picture, const fv_image *mask, float *vector,
                          fv_error *err);
    void *user; /**< Must last while it is registered, or a lesson or recogniser uses it. */
} fv_descriptor;

/** Makes it known to the whole process; any thread may call this. `feature`, unless NULL, gets its
 *  bit for fv_recognition_options.features. An earlier descriptor of this name is unregistered.
 *
 *  FV_ERR_ARGUMENT for a wrong field, FV_ERR_EXISTS for a built-in name, and FV_ERR_LIMIT past
 *  FV_MAX_DESCRIPTORS. */
FV_API fv_status fv_descriptor_register(const fv_descriptor *descriptor, unsigned *feature,
                                        fv_error *err);

/** Lessons and recognisers that use it keep it until they are destroyed. Its bit may then go to
 *  another descriptor. FV_ERR_NOT_FOUND if there is none of this name. */
FV_API fv_status fv_descriptor_unregister(const char *name, fv_error *err);

/** The bits of a list such as "sift,mine", of built-in features and registered descriptors.
 *  FV_ERR_ARGUMENT, with the choices, for any other name. */
FV_API fv_status fv_features_named(const char *list, unsigned *features, fv_error *err);

/** A shared object that defines this can be given to the command, as `--descriptor FILE`. */
FV_API const fv_descriptor *fv_plugin_descriptor(void);
