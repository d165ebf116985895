#include "base/maths.h"
#include "jobs/each_frame.h"
#include "jobs/inputs.h"
#include "jobs/settings.h"

#include <fovea/sift.h>

/* More lines than this hide the pictures. */
enum { MAX_DRAWN_MATCHES = 150, POINT_DECIMALS = 2 };

typedef struct {
    fv_frame frame;
    fv_features features;
    fv_sift_options options;
    float ratio;
} reference;

static void free_reference(reference *first) {
    fv_frame_free(&first->frame);
    fv_features_free(&first->features);
}

/* A keypoint counts from a pixel's centre, and a box from its corner. */
static fv_box corner_based(const fv_keypoint *point) {
    return (fv_box){point->x + 0.5f, point->y + 0.5f, 0, 0};
}

static json_t *json_match(const fv_photo *first, const fv_keypoint *from, const fv_photo *other,
                          const fv_keypoint *to) {
    fv_box a = fv_photo_box_to_full(first, corner_based(from));
    fv_box b = fv_photo_box_to_full(other, corner_based(to));
    return json_pack("[oooo]", fv_json_number(a.x - 0.5, POINT_DECIMALS),
                     fv_json_number(a.y - 0.5, POINT_DECIMALS),
                     fv_json_number(b.x - 0.5, POINT_DECIMALS),
                     fv_json_number(b.y - 0.5, POINT_DECIMALS));
}

static fv_status draw_side_by_side(const reference *first, const fv_image *right,
                                   const fv_features *features, const fv_matches *matches,
                                   fv_drawing *drawing, fv_error *err) {
    const fv_image *left = &first->frame.photo.picture;
    FV_TRY(fv_image_create(left->width + right->width, FV_MAX(left->height, right->height), 3,
                           &drawing->canvas, err));
    FV_TRY(fv_paste(left, 0, 0, &drawing->canvas, err));
    FV_TRY(fv_paste(right, left->width, 0, &drawing->canvas, err));
    size_t drawn = FV_MIN(matches->count, MAX_DRAWN_MATCHES);
    for (size_t i = 0; i < drawn; i++) {
        fv_match match = matches->items[i * matches->count / drawn];
        fv_box line = corner_based(&first->features.points[match.first]);
        fv_box end = corner_based(&features->points[match.second]);
        line.w = end.x + (float)left->width - line.x;
        line.h = end.y - line.y;
        fv_sketch_add(&drawing->sketch,
                      (fv_shape){FV_SHAPE_LINE, line, fv_sketch_colour(i), .stroke = 1});
    }
    return FV_OK;
}

static fv_status answer(const void *context, const fv_photo *photo, fv_reply *reply,
                        fv_drawing *drawing, fv_error *err) {
    const reference *first = context;
    FV_SCOPED(fv_features_free) fv_features features = {0};
    FV_SCOPED(fv_matches_free) fv_matches matches = {0};
    FV_TRY(fv_sift(&photo->picture, &first->options, &features, err));
    FV_TRY(fv_match_features(&first->features, &features, first->ratio, &matches, err));
    fv_reply_set(
        reply, "keypoints",
        json_pack("[oo]", fv_json_count(first->features.count), fv_json_count(features.count)));
    fv_reply_set(reply, "matches", json_array());
    for (size_t i = 0; i < matches.count; i++)
        fv_reply_append(reply, "matches",
                        json_match(&first->frame.photo,
                                   &first->features.points[matches.items[i].first], photo,
                                   &features.points[matches.items[i].second]));
    fv_reply_say(reply, "%zu of %zu features match", matches.count, first->features.count);
    if (!drawing) return FV_OK;
    return draw_side_by_side(first, &photo->picture, &features, &matches, drawing, err);
}

fv_status fv_job_match(const fv_job *job, const char *first, fv_strings others, const char *draw,
                       fv_error *err) {
    fv_settings settings;
    FV_TRY(fv_job_settings(job, &settings, err));
    FV_SCOPED(free_reference)
    reference known = {.options = fv_sift_defaults(), .ratio = settings.recognition.ratio};
    known.options.max_features = (size_t)settings.match_features;
    known.options.min_contrast = settings.match_contrast;

    known.frame = (fv_frame){fv_duplicate_text(first), .max_side = settings.match_side,
                             .held = fv_job_held(job, first)};
    if (!known.frame.path) return fv_out_of_memory(err);
    fv_error cause;
    fv_status status = fv_frame_load(&known.frame, &cause);
    if (status != FV_OK) return fv_job_fail_input(job, first, status, &cause, err);
    FV_TRY(fv_sift(&known.frame.photo.picture, &known.options, &known.features, err));
    fv_frame_question question = {
        "match",          others,           first, settings.match_side, .draw = draw,
        .answer = answer, .context = &known};
    return fv_answer_each_frame(job, &question, err);
}
