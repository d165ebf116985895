/* Naming the one object of a showing. */
#include "base/maths.h"
#include "base/parallel.h"
#include "recognition/custom/opinion.h"
#include "recognition/index/shortlist.h"
#include "recognition/lesson.h"
#include "recognition/sighting.h"
#include "recognition/verdict.h"

/* One showing: pictures, or else a lesson's views. Each gets its own row of results, so a picture
 * can be let go as soon as it is examined. */
typedef struct {
    const fv_recognizer *recognizer;
    const fv_image *pictures;
    const fv_description *views;
    size_t count;
    /* In a big memory, every `stride`th is described first, to draw up the shortlist. */
    size_t stride, early_count;
    fv_glance *early;
    fv_shortlist shortlist;
    fv_evidence *evidence; /* By sighting and object. */
    float *opinions;       /* The same, of users' descriptors. */
    fv_ballot *ballots;    /* Under FV_METHOD_PAPER. */
    bool *grey;
} showing;

static void early_glances_free(showing *work) {
    for (size_t i = 0; i < work->early_count; i++) fv_glance_free(&work->early[i]);
    fv_free(work->early);
}

static fv_status glance_early(void *context, size_t index, fv_error *err) {
    const showing *work = context;
    return fv_glance_create(work->recognizer, &work->pictures[index * work->stride],
                            &work->early[index], err);
}

static fv_status draw_up_shortlist(showing *work, fv_loan *loan, fv_error *err) {
    work->stride = fv_divide_up(work->count, FV_SHORTLIST_SIGHTINGS);
    size_t count = work->recognizer->gallery.shelf ? fv_divide_up(work->count, work->stride) : 0;
    if (work->pictures) {
        work->early = fv_alloc_zero(count, sizeof *work->early);
        if (!work->early) return fv_out_of_memory(err);
        work->early_count = count;
        FV_TRY(fv_parallel_try(count, glance_early, work, err));
    }
    fv_sighting sightings[FV_SHORTLIST_SIGHTINGS];
    for (size_t i = 0; i < count; i++)
        sightings[i] = work->pictures ? work->early[i].sighting
                                      : fv_sighting_of_view(&work->views[i * work->stride]);
    return fv_shortlist_for_showing(work->recognizer, sightings, count, loan, err);
}

static fv_status examine(void *context, size_t index, fv_error *err) {
    const showing *work = context;
    const fv_recognizer *recognizer = work->recognizer;
    FV_SCOPED(fv_glance_free) fv_glance glance = {0};
    bool early = work->early_count && index % work->stride == 0;
    if (work->pictures && !early)
        FV_TRY(fv_glance_create(recognizer, &work->pictures[index], &glance, err));
    fv_sighting sighting = early            ? work->early[index / work->stride].sighting
                           : work->pictures ? glance.sighting
                                            : fv_sighting_of_view(&work->views[index]);
    work->grey[index] = sighting.look->grey;
    size_t row = index * work->shortlist.count;
    if (recognizer->paper)
        return fv_paper_vote(recognizer, sighting.look, &sighting.features, sighting.vectors,
                             work->ballots + row, err);
    fv_custom_opinions(&recognizer->metric, work->shortlist, sighting.vectors,
                       work->opinions + row);
    return fv_sighting_examine(&sighting, recognizer, work->shortlist, work->evidence + row, err);
}

/* Into the first row. */
static void average_evidence(const showing *work) {
    size_t objects = work->shortlist.count;
    for (size_t i = 0; i < objects; i++)
        for (int t = 0; t < FV_NAMING_TERMS; t++) {
            double total = 0;
            for (size_t s = 0; s < work->count; s++)
                total += work->evidence[s * objects + i].terms[t];
            work->evidence[i].terms[t] = (float)(total / (double)work->count);
        }
}

static void average_opinions(const showing *work) {
    size_t objects = work->shortlist.count;
    for (size_t i = 0; i < objects; i++) {
        for (size_t s = 1; s < work->count; s++)
            work->opinions[i] += work->opinions[s * objects + i];
        work->opinions[i] /= (float)work->count;
    }
}

static fv_status decide(const showing *work, fv_answer *answer, fv_error *err) {
    const fv_recognition_options *options = &work->recognizer->options;
    average_evidence(work);
    average_opinions(work);
    bool grey = false;
    for (size_t s = 0; s < work->count; s++) grey = grey || work->grey[s];
    fv_verdict verdict;
    FV_TRY(fv_joint_verdict(options->features, grey, work->shortlist, work->evidence,
                            work->opinions, &verdict, err));
    *answer = (fv_answer){.best = work->shortlist.objects[verdict.best]->name,
                          .score = fv_probability(verdict.log_odds)};
    if (answer->score >= options->threshold) answer->object = answer->best;
    if (answer->object && verdict.rival) answer->rival = verdict.rival->name;
    return FV_OK;
}

static fv_status check_lesson(unsigned features, const fv_description *view, fv_error *err) {
    if (features & FV_FEATURE_DINOV2 && !fv_description_embedding(view, FV_PART_CUT_OUT))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "the lesson was made without DINOv2, which the recogniser uses");
    FV_EACH_CUSTOM (slot, features)
        if (!fv_vector_in(&view->vectors, slot))
            return fv_fail(
                err, FV_ERR_ARGUMENT,
                "the lesson was made without descriptor \"%s\", which the recogniser uses",
                fv_custom_descriptor(slot)->name);
    return FV_OK;
}

static fv_status name_showing(showing asked, fv_answer *answer, fv_error *err) {
    FV_SCOPED(early_glances_free) showing work = asked;
    if (work.views && work.count)
        FV_TRY(check_lesson(work.recognizer->options.features, work.views, err));
    if (work.count == 0)
        return fv_fail(err, FV_ERR_ARGUMENT, "a showing needs at least one picture");
    FV_SCOPED(fv_loan_end) fv_loan loan = {0};
    FV_TRY(draw_up_shortlist(&work, &loan, err));
    work.shortlist = loan.shortlist;
    size_t results = work.count * work.shortlist.count;
    FV_OWNED fv_evidence *evidence = work.evidence = fv_alloc(results, sizeof *evidence);
    FV_OWNED float *opinions = work.opinions = fv_alloc(results, sizeof *opinions);
    FV_OWNED fv_ballot *ballots = work.ballots = fv_alloc(results, sizeof *ballots);
    FV_OWNED bool *grey = work.grey = fv_alloc(work.count, sizeof *grey);
    if (!evidence || !opinions || !ballots || !grey) return fv_out_of_memory(err);
    FV_TRY(fv_parallel_try(work.count, examine, &work, err));
    if (!work.recognizer->paper) return decide(&work, answer, err);
    *answer = fv_paper_count(work.recognizer, ballots, work.count);
    return FV_OK;
}

fv_status fv_recognize(const fv_recognizer *recognizer, const fv_image *pictures, size_t count,
                       fv_answer *answer, fv_error *err) {
    return name_showing((showing){.recognizer = recognizer, .pictures = pictures, .count = count},
                        answer, err);
}

fv_status fv_recognize_lesson(const fv_recognizer *recognizer, const fv_lesson *lesson,
                              fv_answer *answer, fv_error *err) {
    return name_showing(
        (showing){.recognizer = recognizer, .views = lesson->descriptions, .count = lesson->count},
        answer, err);
}

static bool has_view_like(const fv_known *known, const fv_look *look) {
    const float same_shape = 0.8f, same_colour = 0.93f;
    for (size_t v = 0; v < known->view_count; v++) {
        const fv_appearance *taught = &fv_description_look(&known->views[v])->appearance;
        if (fv_appearance_cosine(taught, &look->appearance, FV_CUE_SHAPE) > same_shape &&
            fv_appearance_cosine(taught, &look->appearance, FV_CUE_COLOUR) > same_colour)
            return true;
    }
    return false;
}

fv_status fv_lesson_keep_new_views(fv_lesson *lesson, const fv_recognizer *recognizer,
                                   const char *name, size_t *kept, fv_error *err) {
    FV_SCOPED(fv_loan_end) fv_loan named = {0};
    size_t number;
    FV_TRY(fv_gallery_find(&recognizer->gallery, name, &number, err));
    FV_TRY(fv_gallery_borrow(&recognizer->gallery, &number, 1, &named, err));
    const fv_known *known = named.shortlist.objects[0];
    bool has_twin = fv_recognizer_twin(recognizer, name);
    for (size_t v = lesson->count; v-- > 0;) {
        const fv_description *view = &lesson->descriptions[v];
        fv_answer answer = {0};
        if (!has_twin && !has_view_like(known, fv_description_look(view)))
            FV_TRY(name_showing((showing){.recognizer = recognizer, .views = view, .count = 1},
                                &answer, err));
        if (answer.best != known->name || answer.rival) fv_lesson_remove(lesson, v);
    }
    *kept = lesson->count;
    return FV_OK;
}
