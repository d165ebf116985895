#include "jobs/eval/data_set.h"

#include "io/photo_format.h"
#include "jobs/eval/truth.h"
#include "memory/spelling.h"

#include <fovea/memory.h>

#include <string.h>

static const char layout[] = "a data set has teach/OBJECT/, and either test/OBJECT/ or scenes/ "
                             "with truth.csv";

fv_status fv_data_set_object(fv_data_set *set, const char *name, size_t *index, fv_error *err) {
    for (*index = 0; *index < set->count; ++*index)
        if (fv_name_same(set->objects[*index].name, name)) return FV_OK;
    FV_TRY(fv_name_check(name, err));
    if (!FV_RESERVE(set->objects, set->capacity, set->count + 1)) return fv_out_of_memory(err);
    set->objects[set->count] = (fv_set_object){.name = fv_duplicate_text(name)};
    return set->objects[set->count++].name ? FV_OK : fv_out_of_memory(err);
}

static fv_status list_objects(const char *tree, bool teaching, fv_data_set *set, fv_error *err) {
    FV_SCOPED(fv_paths_free) fv_paths folders = {0};
    if (fv_is_folder(tree)) FV_TRY(fv_folder_list(tree, fv_is_folder, &folders, err));
    for (size_t i = 0, index; i < folders.count; i++) {
        fv_status status = fv_data_set_object(set, fv_path_name(folders.items[i]), &index, err);
        if (status != FV_OK) fv_error_prefix(err, "%s", folders.items[i]);
        FV_TRY(status);
        *(teaching ? &set->objects[index].teach : &set->objects[index].test) = folders.items[i];
        folders.items[i] = NULL;
    }
    return FV_OK;
}

static fv_status list_scenes(const char *folder, fv_data_set *set, fv_error *err) {
    FV_OWNED char *scenes = fv_path_join(folder, "scenes");
    FV_OWNED char *truth = fv_path_join(folder, "truth.csv");
    if (!scenes || !truth) return fv_out_of_memory(err);
    if (!fv_is_folder(scenes)) return FV_OK;
    FV_SCOPED(fv_paths_free) fv_paths photos = {0};
    FV_TRY(fv_folder_list(scenes, fv_is_folder_photo, &photos, err));
    set->scenes.items = fv_alloc_zero(photos.count, sizeof *set->scenes.items);
    if (!set->scenes.items) return fv_out_of_memory(err);
    for (; set->scenes.count < photos.count; set->scenes.count++) {
        set->scenes.items[set->scenes.count].path = photos.items[set->scenes.count];
        photos.items[set->scenes.count] = NULL;
    }
    return fv_truth_read(truth, set, err);
}

static void drop(char **folder) {
    fv_free(*folder);
    *folder = NULL;
}

static void choose_objects(fv_data_set *set, size_t most) {
    bool all_taught = set->objects[set->count - 1].teach;
    size_t others = 0;
    for (size_t i = 0; i < set->count; i++) {
        fv_set_object *object = &set->objects[i];
        if (all_taught && i % 2) {
            drop(&object->teach);
            set->withheld++;
        }
        size_t *chosen = object->teach ? &set->taught : &others;
        if (*chosen == most) {
            drop(&object->teach);
            drop(&object->test);
            set->left_out++;
        } else {
            ++*chosen;
        }
    }
}

fv_status fv_data_set_open(const char *folder, size_t most, fv_data_set *set, fv_error *err) {
    FV_OWNED char *teach = fv_path_join(folder, "teach"), *test = fv_path_join(folder, "test");
    if (!teach || !test) return fv_out_of_memory(err);
    FV_TRY(list_objects(teach, true, set, err));
    if (set->count == 0)
        return fv_fail(err, FV_ERR_NOT_FOUND, "%s: there is no object to teach; %s", folder,
                       layout);
    FV_TRY(list_objects(test, false, set, err));
    FV_TRY(list_scenes(folder, set, err));
    choose_objects(set, most);
    for (size_t i = 0; i < set->count; i++)
        if (set->objects[i].teach && set->objects[i].test) return FV_OK;
    for (size_t s = 0; s < set->scenes.count; s++)
        for (size_t i = 0; i < set->scenes.items[s].count; i++)
            if (set->objects[set->scenes.items[s].instances[i].object].teach) return FV_OK;
    return fv_fail(err, FV_ERR_NOT_FOUND, "%s: no taught object is ever tested; %s", folder,
                   layout);
}

fv_status fv_set_scene_add(fv_set_scene *scene, fv_set_instance instance, fv_error *err) {
    if (!FV_RESERVE(scene->instances, scene->capacity, scene->count + 1))
        return fv_out_of_memory(err);
    scene->instances[scene->count++] = instance;
    return FV_OK;
}

void fv_set_scenes_free(fv_set_scenes *scenes) {
    for (size_t i = 0; i < scenes->count; i++) {
        fv_free(scenes->items[i].path);
        fv_free(scenes->items[i].instances);
    }
    fv_free(scenes->items);
}

void fv_data_set_free(fv_data_set *set) {
    for (size_t i = 0; i < set->count; i++) {
        fv_free(set->objects[i].name);
        fv_free(set->objects[i].teach);
        fv_free(set->objects[i].test);
    }
    fv_free(set->objects);
    fv_set_scenes_free(&set->scenes);
}
