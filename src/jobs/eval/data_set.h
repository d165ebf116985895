/* What a data set's folder holds, as docs/evaluation.md lays it out. No picture is read here. */
#pragma once

#include "io/file.h"

#include <fovea/image.h>

typedef struct {
    char *name;
    char *teach, *test; /**< Its folders. `teach` is NULL if it is to stay unknown. */
} fv_set_object;

typedef struct {
    size_t object;
    fv_box box;
    size_t view; /**< Which of the object's shown views this is, where it is one. */
} fv_set_instance;

typedef struct {
    char *path;
    fv_set_instance *instances;
    size_t count, capacity;
} fv_set_scene;

typedef struct {
    fv_set_scene *items;
    size_t count;
} fv_set_scenes;

typedef struct {
    fv_set_object *objects;
    size_t count, capacity;
    size_t taught;        /**< How many of the objects have `teach`. */
    size_t left_out;      /**< How many are past the limit. */
    size_t withheld;      /**< How many had it, and are left unknown since no others are. */
    fv_set_scenes scenes; /**< May be empty. */
} fv_data_set;

/** At most `most` objects are taught, and `most` others keep their test folders. Free the set even
 *  if this fails. */
fv_status fv_data_set_open(const char *folder, size_t most, fv_data_set *set, fv_error *err);
void fv_data_set_free(fv_data_set *set);

/** The index of the object with this name, which is added if it is new. */
fv_status fv_data_set_object(fv_data_set *set, const char *name, size_t *index, fv_error *err);

fv_status fv_set_scene_add(fv_set_scene *scene, fv_set_instance instance, fv_error *err);
void fv_set_scenes_free(fv_set_scenes *scenes);
