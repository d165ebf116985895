#include "jobs/eval/scouting.h"

#include "base/box.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "image/image.h"

#include <fovea/photo.h>

#include <string.h>

/* How many regions are looked at in a scene that has fewer objects than this. */
enum { REGIONS_TRIED = 10 };

typedef struct fv_scene_scouting {
    fv_regions regions;  /* In the full-size picture. */
    fv_lesson **lessons; /* For each instance: of the first region on it, or NULL. */
} scene_scouting;

typedef struct {
    const fv_study *study;
    fv_scouting *scouting;
    fv_method method;
    bool describe;
} inspection;

static bool is_on(fv_box box, fv_box object, float least_overlap) {
    return fv_box_holds(object, box.x + box.w / 2, box.y + box.h / 2) &&
           fv_box_overlap(box, object) >= least_overlap;
}

/* The paper describes all of a region; Fovea cuts the object out of it. */
static fv_status describe_region(const inspection *work, const fv_photo *photo, fv_box region,
                                 fv_lesson **lesson, fv_error *err) {
    fv_example example = {.picture = &photo->picture, .box = fv_photo_box_from_full(photo, region)};
    FV_SCOPED(fv_image_free) fv_image mask = {0};
    if (work->method == FV_METHOD_PAPER) {
        FV_TRY(fv_image_create(photo->picture.width, photo->picture.height, 1, &mask, err));
        fv_image inside = fv_image_window(&mask, example.box);
        for (int y = 0; y < inside.height; y++)
            memset(fv_image_row(&inside, y), UINT8_MAX, (size_t)inside.width);
        example.mask = &mask;
    }
    return fv_study_describe(work->study, &example, 1, lesson, err);
}

static fv_status inspect_scene(void *context, size_t index, fv_error *err) {
    const inspection *work = context;
    const fv_set_scene *scene = &work->scouting->scenes->items[index];
    scene_scouting *seen = &work->scouting->items[index];
    seen->lessons = fv_alloc_zero(scene->count, sizeof(fv_lesson *));
    if (!seen->lessons) return fv_out_of_memory(err);
    FV_SCOPED(fv_photo_free) fv_photo photo = {0};
    FV_TRY(fv_photo_read(scene->path, FV_RECOGNITION_MAX_SIDE, &photo, err));
    fv_attention_options options = work->study->settings.attention;
    options.method = work->method;
    options.max_regions = FV_MAX(scene->count, REGIONS_TRIED);
    FV_TRY(fv_attend(&photo.picture, &options, &seen->regions, err));
    for (size_t r = 0; r < seen->regions.count; r++) {
        fv_box *box = &seen->regions.items[r].box;
        *box = fv_photo_box_to_full(&photo, *box);
        for (size_t i = 0; work->describe && scene->count > 1 && i < scene->count; i++)
            if (!seen->lessons[i] && is_on(*box, scene->instances[i].box, FV_LOOSE_OVERLAP))
                FV_TRY(describe_region(work, &photo, *box, &seen->lessons[i], err));
    }
    return FV_OK;
}

fv_status fv_scouting_create(const fv_study *study, const fv_set_scenes *scenes, fv_method method,
                             bool describe, fv_scouting *scouting, fv_error *err) {
    *scouting = (fv_scouting){scenes, fv_alloc_zero(scenes->count, sizeof *scouting->items)};
    if (!scouting->items) return fv_out_of_memory(err);
    return fv_parallel_try(scenes->count, inspect_scene,
                           &(inspection){study, scouting, method, describe}, err);
}

void fv_scouting_free(fv_scouting *scouting) {
    for (size_t s = 0; scouting->items && s < scouting->scenes->count; s++) {
        scene_scouting *seen = &scouting->items[s];
        for (size_t i = 0; seen->lessons && i < scouting->scenes->items[s].count; i++)
            fv_lesson_destroy(seen->lessons[i]);
        fv_free(seen->lessons);
        fv_regions_free(&seen->regions);
    }
    fv_free(scouting->items);
    *scouting = (fv_scouting){0};
}

/* Adds an unanswered trial for each object of the scene. */
static fv_status pose_scene(const fv_study *study, const fv_set_scene *scene, fv_trials *trials,
                            fv_error *err) {
    for (size_t i = 0; i < scene->count; i++) {
        const fv_set_object *object = &study->set.objects[scene->instances[i].object];
        fv_trial trial = {.source = scene->path, .object = object->name, .sought = object->teach};
        FV_TRY(fv_trials_add(trials, trial, err));
    }
    return FV_OK;
}

/* The trial, among the scene's from `first` on, that a box answers: that of the unanswered object
 * that it overlaps most, or else a new one with no object. */
static fv_status claim(const fv_set_scene *scene, size_t first, fv_box box, float least_overlap,
                       fv_trials *trials, fv_trial **claimed, fv_error *err) {
    size_t best = trials->count;
    float most = least_overlap;
    for (size_t i = 0; i < scene->count; i++) {
        fv_box object = scene->instances[i].box;
        if (!is_on(box, object, most) || trials->items[first + i].answer.object) continue;
        best = first + i;
        most = fv_box_overlap(box, object);
    }
    if (best == trials->count)
        FV_TRY(fv_trials_add(trials, (fv_trial){.source = scene->path}, err));
    *claimed = &trials->items[best];
    return FV_OK;
}

fv_status fv_scouting_localise(const fv_study *study, const fv_scouting *scouting, size_t fewest,
                               size_t most, float least_overlap, fv_trials *trials, fv_error *err) {
    for (size_t s = 0; s < scouting->scenes->count; s++) {
        const fv_set_scene *scene = &scouting->scenes->items[s];
        if (scene->count < fewest || scene->count > most) continue;
        size_t first = trials->count;
        FV_TRY(pose_scene(study, scene, trials, err));
        for (size_t i = first; i < trials->count; i++) trials->items[i].sought = true;
        const fv_regions *regions = &scouting->items[s].regions;
        for (size_t r = 0; r < FV_MIN(regions->count, scene->count); r++) {
            fv_trial *trial;
            FV_TRY(claim(scene, first, regions->items[r].box, least_overlap, trials, &trial, err));
            trial->answer = (fv_answer){.object = trial->object ? trial->object : "region",
                                        .score = regions->items[r].score};
        }
    }
    return FV_OK;
}

fv_status fv_scouting_show(const fv_study *study, const fv_scouting *scouting, size_t observations,
                           fv_trials *trials, fv_error *err) {
    for (size_t s = 0; s < scouting->scenes->count; s++) {
        const fv_set_scene *scene = &scouting->scenes->items[s];
        if (scene->count < 2) continue;
        FV_TRY(pose_scene(study, scene, trials, err));
        for (size_t i = 0; i < scene->count; i++) {
            const fv_material *material = &study->material[scene->instances[i].object];
            fv_trial *trial = &trials->items[trials->count - scene->count + i];
            if (!scouting->items[s].lessons[i]) continue;
            trial->views[trial->count++] = scouting->items[s].lessons[i];
            for (; trial->count < FV_MIN(observations, material->shown_count); trial->count++) {
                size_t view = (scene->instances[i].view + trial->count) % material->shown_count;
                trial->views[trial->count] = material->shown[view].plain;
            }
        }
    }
    return FV_OK;
}

static fv_status find_in_scene(const fv_study *study, const fv_set_scene *scene,
                               const fv_recognizer *recognizer, fv_trials *trials, fv_error *err) {
    FV_SCOPED(fv_photo_free) fv_photo photo = {0};
    FV_SCOPED(fv_detections_free) fv_detections found = {0};
    FV_TRY(fv_photo_read(scene->path, FV_RECOGNITION_MAX_SIDE, &photo, err));
    FV_TRY(fv_find(recognizer, &photo.picture, NULL, &found, err));
    size_t first = trials->count;
    FV_TRY(pose_scene(study, scene, trials, err));
    for (const fv_detection *item = found.items; item < found.items + found.count; item++) {
        fv_trial *trial;
        FV_TRY(claim(scene, first, fv_photo_box_to_full(&photo, item->box), FV_TIGHT_OVERLAP,
                     trials, &trial, err));
        trial->answer =
            (fv_answer){.object = item->object, .best = item->object, .score = item->score};
    }
    return FV_OK;
}

fv_status fv_scouting_find(const fv_study *study, const fv_set_scenes *scenes, size_t most,
                           const fv_recognizer *recognizer, fv_trials *trials, fv_error *err) {
    for (size_t s = 0; s < scenes->count && most > 0; s++) {
        if (scenes->items[s].count < 2) continue;
        FV_TRY(find_in_scene(study, &scenes->items[s], recognizer, trials, err));
        most--;
    }
    return FV_OK;
}
