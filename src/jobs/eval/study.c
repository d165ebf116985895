#include "jobs/eval/study.h"

#include "base/box.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "io/photo_format.h"
#include "jobs/job_memory.h"
#include "jobs/showing.h"
#include "memory/batch.h"
#include "recognition/lesson.h"

#include <fovea/video.h>

#include <unistd.h>

/* Round a box that is cut from a scene, as a share of its mean side. */
static const float CROP_MARGIN = 0.1f;
enum { SMALLEST_CROP = 8 };

fv_status fv_study_describe(const fv_study *study, const fv_example *examples, size_t count,
                            fv_lesson **lesson, fv_error *err) {
    fv_recognition_options options = study->settings.recognition;
    options.features |= FV_FEATURE_HISTOGRAM | FV_FEATURE_SIFT;
    options.method = FV_METHOD_DEFAULT;
    options.vetting = false;
    return fv_lesson_create(examples, count, &options, lesson, err);
}

static fv_status describe_file(const fv_study *study, const char *path, fv_example example,
                               fv_lesson **lesson, fv_error *err) {
    fv_status status = fv_study_describe(study, &example, 1, lesson, err);
    if (status != FV_OK) fv_error_prefix(err, "%s", path);
    return status;
}

static fv_example example_of(const fv_frame *frame) {
    const fv_photo *photo = &frame->photo;
    return (fv_example){.picture = &photo->picture,
                        .mask = photo->mask.pixels ? &photo->mask : NULL};
}

static fv_status load(const char *input, size_t most, fv_showing *showing, fv_error *err) {
    size_t failed;
    FV_TRY(fv_showing_add(showing, input, NULL, most, err));
    return fv_showing_load(showing, true, &failed, err);
}

static fv_status prepare_teaching(const fv_study *study, const char *folder, fv_material *material,
                                  fv_error *err) {
    FV_SCOPED(fv_showing_free) fv_showing showing = {0};
    FV_TRY(load(folder, FV_MOST_TAUGHT, &showing, err));
    fv_example examples[FV_MOST_TAUGHT] = {0};
    for (size_t i = 0; i < showing.count; i++) examples[i] = example_of(&showing.frames[i]);
    FV_TRY(describe_file(study, showing.frames->path, *examples, &material->first, err));
    fv_status status = fv_study_describe(study, examples, showing.count, &material->lesson, err);
    if (status != FV_OK) fv_error_prefix(err, "%s", folder);
    return status;
}

/* A whole showing has one light, and the lights go round the taught objects. */
static const fv_light *light_for(const fv_study *study, size_t object, size_t view) {
    size_t turn = view / FV_OBSERVATIONS;
    for (size_t i = 0; i < object; i++) turn += study->set.objects[i].teach != NULL;
    return fv_light_at(turn);
}

static fv_status add_shown(const fv_study *study, size_t object, const char *path,
                           fv_example example, fv_error *err) {
    fv_material *material = &study->material[object];
    if (material->shown_count == FV_MOST_SHOWN) return FV_OK;
    const fv_light *light = light_for(study, object, material->shown_count);
    fv_shown_view *view = &material->shown[material->shown_count++];
    *view = (fv_shown_view){.source = fv_duplicate_text(path), .light = light};
    if (!view->source) return fv_out_of_memory(err);
    FV_TRY(describe_file(study, path, example, &view->plain, err));
    if (!study->wants_light || !material->lesson) return FV_OK;
    FV_SCOPED(fv_image_free) fv_image lit = {0};
    FV_TRY(fv_relight(example.picture, light, &lit, err));
    example.picture = &lit;
    return describe_file(study, path, example, &view->relit, err);
}

static bool is_showing(const char *path) {
    return fv_is_folder(path) || fv_is_folder_photo(path) || fv_is_video(path);
}

static fv_status show_from_folder(const fv_study *study, size_t object, fv_error *err) {
    FV_SCOPED(fv_paths_free) fv_paths inputs = {0};
    FV_TRY(fv_folder_list(study->set.objects[object].test, is_showing, &inputs, err));
    for (size_t i = 0; i < FV_MIN(inputs.count, FV_MOST_SHOWN); i++) {
        FV_SCOPED(fv_showing_free) fv_showing showing = {0};
        FV_TRY(load(inputs.items[i], FV_OBSERVATIONS, &showing, err));
        for (const fv_frame *frame = showing.frames; frame < showing.frames + showing.count;
             frame++)
            FV_TRY(add_shown(study, object, frame->path, example_of(frame), err));
    }
    return FV_OK;
}

static fv_status show_instance(const fv_study *study, const char *path, fv_set_instance *instance,
                               fv_error *err) {
    FV_SCOPED(fv_photo_free) fv_photo photo = {0};
    FV_TRY(fv_photo_read(path, FV_RECOGNITION_MAX_SIDE, &photo, err));
    fv_box box = fv_photo_box_from_full(&photo, instance->box);
    fv_image crop =
        fv_image_window(&photo.picture, fv_box_pad(box, CROP_MARGIN * sqrtf(fv_box_area(box))));
    if (FV_MIN(crop.width, crop.height) == 0)
        return fv_fail(err, FV_ERR_FORMAT, "%s: truth.csv puts \"%s\" outside the picture", path,
                       study->set.objects[instance->object].name);
    if (FV_MIN(crop.width, crop.height) < SMALLEST_CROP) return FV_OK;
    instance->view = study->material[instance->object].shown_count;
    return add_shown(study, instance->object, path, (fv_example){.picture = &crop}, err);
}

static fv_status prepare_object(void *context, size_t index, fv_error *err) {
    const fv_study *study = context;
    const fv_set_object *object = &study->set.objects[index];
    fv_material *material = &study->material[index];
    if (object->teach) FV_TRY(prepare_teaching(study, object->teach, material, err));
    if (object->test) return show_from_folder(study, index, err);
    for (size_t s = 0; s < study->set.scenes.count && material->shown_count < FV_MOST_SHOWN; s++) {
        const fv_set_scene *scene = &study->set.scenes.items[s];
        for (size_t i = 0; i < scene->count; i++)
            if (scene->instances[i].object == index)
                FV_TRY(show_instance(study, scene->path, &scene->instances[i], err));
    }
    return FV_OK;
}

fv_status fv_study_prepare(fv_study *study, fv_error *err) {
    study->material = fv_alloc_zero(study->set.count, sizeof *study->material);
    if (!study->material) return fv_out_of_memory(err);
    FV_TRY(fv_parallel_try(study->set.count, prepare_object, study, err));
    for (const fv_material *one = study->material; one < study->material + study->set.count; one++)
        if (one->lesson) study->most_views = FV_MAX(study->most_views, one->lesson->count);
    return FV_OK;
}

void fv_study_free(fv_study *study) {
    for (size_t i = 0; study->material && i < study->set.count; i++) {
        fv_material *material = &study->material[i];
        fv_lesson_destroy(material->lesson);
        fv_lesson_destroy(material->first);
        for (size_t v = 0; v < material->shown_count; v++) {
            fv_free(material->shown[v].source);
            fv_lesson_destroy(material->shown[v].plain);
            fv_lesson_destroy(material->shown[v].relit);
        }
    }
    fv_free(study->material);
    fv_free(study->turntable);
    fv_free(study->searches);
    fv_set_scenes_free(&study->composed);
    fv_data_set_free(&study->set);
}

static fv_status teach_views(const fv_lesson *whole, size_t views, const char *name,
                             fv_memory *memory, fv_error *err) {
    fv_stored_view stored[FV_MOST_TAUGHT];
    fv_description descriptions[FV_MOST_TAUGHT];
    fv_lesson part = {
        .count = FV_MIN(views, whole->count), .views = stored, .descriptions = descriptions};
    for (size_t i = 0; i < part.count; i++) {
        stored[i] = whole->views[i * whole->count / part.count];
        descriptions[i] = whole->descriptions[i * whole->count / part.count];
    }
    return fv_lesson_teach(&part, memory, name, &views, err);
}

typedef struct {
    const fv_study *study;
    size_t views;
} syllabus;

static fv_status fill_memory(const void *context, fv_memory *memory, fv_error *err) {
    const fv_study *study = ((const syllabus *)context)->study;
    size_t views = ((const syllabus *)context)->views;
    FV_TRY(fv_memory_begin_batch(memory, err));
    for (size_t i = 0; i < study->set.count; i++) {
        const fv_lesson *lesson = views == 1 ? study->material[i].first : study->material[i].lesson;
        if (lesson) FV_TRY(teach_views(lesson, views, study->set.objects[i].name, memory, err));
    }
    return fv_memory_end_batch(memory, err);
}

fv_status fv_study_teach(const fv_study *study, size_t views, const fv_recognition_options *options,
                         size_t count, fv_recognizer **recognizers, fv_error *err) {
    return fv_study_recognizers(study, fill_memory, &(syllabus){study, views}, options, count,
                                recognizers, err);
}

fv_status fv_study_recognizers(const fv_study *study, fv_tutor tutor, const void *context,
                               const fv_recognition_options *options, size_t count,
                               fv_recognizer **recognizers, fv_error *err) {
    FV_OWNED char *path = fv_path_join(study->output, ".scratch.fovea");
    if (!path) return fv_out_of_memory(err);
    unlink(path); /* A run that was killed leaves it behind. */
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    fv_status status = fv_memory_open(path, FV_MEMORY_CREATE, &memory, err);
    if (status == FV_OK) status = tutor(context, memory, err);
    for (size_t i = 0; i < count && status == FV_OK; i++)
        status = fv_recognizer_create(memory, &options[i], &recognizers[i], err);
    unlink(path);
    return status;
}
