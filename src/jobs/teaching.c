#include "jobs/teaching.h"

#include "base/box.h"
#include "image/image.h"
#include "io/file.h"
#include "io/photo_format.h"
#include "jobs/inputs.h"
#include "jobs/reply.h"

typedef struct {
    fv_showing showing;
    fv_video_views filmed;               /* Their examples follow the photos'. */
    const char *inputs[FV_MAX_EXAMPLES]; /* The one that each frame came from. */
    fv_example examples[FV_MAX_EXAMPLES];
} material;

static void free_material(material *photos) {
    fv_showing_free(&photos->showing);
    fv_video_views_free(&photos->filmed);
}

static fv_status add_video(const fv_job *job, const fv_settings *settings, const char *input,
                           fv_box box, fv_video_views *views, fv_teaching *teaching,
                           fv_error *err) {
    FV_SCOPED(fv_footage_close) fv_footage footage = {0};
    size_t before = views->count;
    FV_TRY(fv_footage_open(job, settings, input, NULL, &footage, err));
    FV_TRY(fv_video_views_gather(&footage, settings, box, views, err));
    if (views->count == before && !fv_video_is_live(footage.video)) {
        fv_settings turntable = *settings;
        turntable.observer.in_place = true;
        fv_footage_close(&footage);
        FV_TRY(fv_footage_open(job, settings, input, NULL, &footage, err));
        FV_TRY(fv_video_views_gather(&footage, &turntable, box, views, err));
    }
    if (views->count == before) {
        FV_TRY(fv_footage_finish(&footage, err));
        return fv_fail(err, FV_ERR_NOT_FOUND, "%s: " FV_NOTHING_SHOWN "%s", input,
                       job->held.count ? "" : ", or give --box");
    }
    if (footage.damage == FV_OK) return FV_OK;
    teaching->cut_video = input;
    teaching->damage = fv_footage_finish(&footage, &teaching->cause);
    return FV_OK;
}

static fv_box box_of(const fv_input *held, fv_box usual) {
    return held && fv_box_area(held->box) != 0 ? held->box : usual;
}

static fv_status gather(const fv_job *job, const fv_settings *settings, fv_strings inputs,
                        fv_box box, material *photos, fv_teaching *teaching, fv_error *err) {
    fv_showing *showing = &photos->showing;
    for (size_t i = 0; i < inputs.count; i++) {
        const char *input = teaching->failed_input = inputs.items[i];
        const fv_input *held = fv_job_held(job, input);
        /* A pattern such as *.png brings masks and drawings along with the photos. */
        bool is_file = held || !fv_is_folder(input);
        if (is_file && fv_path_ends_with(input, FV_MASK_ENDING)) continue;
        if (is_file && inputs.count > 1 && fv_is_drawing_name(input)) {
            fv_job_message(job, FV_WARNING,
                           "%s: skipped, since it is named like a drawing of Fovea's", input);
            continue;
        }
        size_t first = showing->count;
        FV_TRY(
            fv_job_is_video(job, input)
                ? add_video(job, settings, input, box_of(held, box), &photos->filmed, teaching, err)
                : fv_showing_add(showing, input, held, FV_MAX_EXAMPLES + 1, err));
        if (showing->count + photos->filmed.count > FV_MAX_EXAMPLES)
            return fv_fail(
                err, FV_ERR_LIMIT,
                "%s: one lesson may have at most %d photos; pick fewer, or teach them in parts",
                input, FV_MAX_EXAMPLES);
        for (; first < showing->count; first++) {
            photos->inputs[first] = input;
            showing->frames[first].beside = job->held;
        }
    }
    if (showing->count + photos->filmed.count) return FV_OK;
    return fv_fail(err, FV_ERR_ARGUMENT,
                   "there is no photo to learn from; a file named *%s is a mask", FV_MASK_ENDING);
}

static fv_status make_example(const fv_frame *frame, fv_box box, fv_example *example,
                              fv_error *err) {
    const fv_photo *photo = &frame->photo;
    *example = (fv_example){.picture = &photo->picture};
    if (fv_box_area(box) == 0) {
        if (photo->mask.pixels) example->mask = &photo->mask;
        return FV_OK;
    }
    fv_box inside = fv_box_clip(box, photo->full_width, photo->full_height);
    if (!(fv_box_area(inside) > 0))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "%s: the box %g,%g,%g,%g lies outside the picture, which is %d x %d",
                       frame->path, box.x, box.y, box.w, box.h, photo->full_width,
                       photo->full_height);
    example->box = fv_photo_box_from_full(photo, inside);
    return FV_OK;
}

/* A lesson names a bad example by its number. Trying each alone finds the file. */
static void blame_a_file(const material *photos, const fv_recognition_options *options,
                         const char **failed, fv_error *err) {
    size_t stills = photos->showing.count;
    for (size_t i = 0; i < stills + photos->filmed.count; i++) {
        fv_lesson *lesson;
        if (fv_lesson_create(&photos->examples[i], 1, options, &lesson, err) != FV_OK) {
            *failed = photos->inputs[i];
            fv_error_prefix(err, "%s", i < stills ? photos->showing.frames[i].path : *failed);
            return;
        }
        fv_lesson_destroy(lesson);
    }
}

static fv_status make_examples(material *photos, fv_box box, fv_teaching *teaching, fv_error *err) {
    const fv_frame *frames = photos->showing.frames;
    size_t count = photos->showing.count, failed;
    fv_status status = fv_showing_load(&photos->showing, true, &failed, err);
    if (failed < count) teaching->failed_input = photos->inputs[failed];
    FV_TRY(status);
    for (size_t i = 0; i < count; i++) {
        teaching->failed_input = photos->inputs[i];
        FV_TRY(make_example(&frames[i], box_of(frames[i].held, box), &photos->examples[i], err));
    }
    size_t total = count + photos->filmed.count;
    for (size_t i = count; i < total; i++) {
        photos->inputs[i] = photos->filmed.items[i - count].input;
        photos->examples[i] = fv_video_view_example(&photos->filmed.items[i - count]);
    }
    return FV_OK;
}

static fv_status make_lesson(material *photos, fv_box box, const fv_recognition_options *options,
                             fv_teaching *teaching, fv_error *err) {
    FV_TRY(make_examples(photos, box, teaching, err));
    const fv_frame *frames = photos->showing.frames;
    size_t count = photos->showing.count, total = count + photos->filmed.count;
    fv_status status = fv_lesson_create(photos->examples, total, options, &teaching->lesson, err);
    if (status == FV_ERR_ARGUMENT) blame_a_file(photos, options, &teaching->failed_input, err);
    FV_TRY(status);
    teaching->boxes = fv_alloc(total, sizeof *teaching->boxes);
    if (!teaching->boxes) return fv_out_of_memory(err);
    teaching->box_count = total;
    for (size_t i = count; i < total; i++)
        teaching->boxes[i] = photos->filmed.items[i - count].in_frame;
    teaching->set_aside = json_array();
    for (size_t i = 0; i < count; i++) {
        teaching->boxes[i] =
            fv_photo_box_to_full(&frames[i].photo, fv_lesson_box(teaching->lesson, i));
        const char *reason = fv_lesson_set_aside(teaching->lesson, i);
        if (reason &&
            json_array_append_new(
                teaching->set_aside,
                json_pack("{so ss}", "file", fv_json_text(frames[i].path), "reason", reason)))
            return fv_out_of_memory(err);
    }
    return FV_OK;
}

fv_status fv_teaching_prepare(const fv_job *job, const fv_settings *settings, fv_strings inputs,
                              fv_box box, fv_teaching *teaching, fv_error *err) {
    *teaching = (fv_teaching){0};
    FV_SCOPED(free_material) material photos = {0};
    FV_TRY(gather(job, settings, inputs, box, &photos, teaching, err));
    if (fv_box_area(box) == 0 && photos.filmed.count == 0 && !job->held.count)
        FV_TRY(fv_read_exported_views(&photos.showing, &teaching->exported, err));
    return teaching->exported.count
               ? FV_OK
               : make_lesson(&photos, box, &settings->recognition, teaching, err);
}

fv_status fv_teaching_gather(const fv_job *job, const fv_settings *settings, fv_strings inputs,
                             size_t most, fv_video_views *views, fv_error *err) {
    FV_SCOPED(free_material) material photos = {0};
    fv_teaching teaching = {0};
    FV_TRY(gather(job, settings, inputs, (fv_box){0}, &photos, &teaching, err));
    size_t total = photos.showing.count + photos.filmed.count;
    if (total > most)
        return fv_fail(
            err, FV_ERR_LIMIT,
            "that makes %zu views, and the lesson has room for %zu more; teach them in parts",
            total, most);
    FV_TRY(make_examples(&photos, (fv_box){0}, &teaching, err));
    if (teaching.cut_video) fv_job_message(job, FV_WARNING, "%s", teaching.cause.message);
    for (size_t i = 0; i < total; i++)
        FV_TRY(fv_video_views_copy(views, &photos.examples[i], (fv_box){0}, photos.inputs[i], err));
    return FV_OK;
}

fv_status fv_teaching_store(const fv_teaching *teaching, fv_memory *memory, const char *name,
                            size_t *views, fv_error *err) {
    if (teaching->lesson) return fv_lesson_teach(teaching->lesson, memory, name, views, err);
    return fv_memory_add_views(memory, name, teaching->exported.items, NULL,
                               teaching->exported.count, NULL, 0, NULL, views, err);
}

void fv_teaching_free(fv_teaching *teaching) {
    if (teaching->lesson) fv_lesson_destroy(teaching->lesson);
    fv_stored_views_free(&teaching->exported);
    fv_free(teaching->boxes);
    json_decref(teaching->set_aside);
    *teaching = (fv_teaching){0};
}
