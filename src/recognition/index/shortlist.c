#include "recognition/index/shortlist.h"

#include "base/maths.h"
#include "recognition/custom/opinion.h"
#include "recognition/index/regions.h"

enum { MOST_PRINTED = 128 };

/* Support that chance rarely gives, and support that leaves no doubt. */
static const float LIKELY_SUPPORT = 1.5f, SURE_SUPPORT = 4;

/* A showing's rivals have this share of the best support, or rank this little below the best. */
static const float RIVAL_SUPPORT = 0.3f, RIVAL_GAP = 6;

/* Each has a value for every object. */
typedef struct {
    const fv_recognizer *recognizer;
    size_t objects, chosen_count;
    bool *chosen;
    float *support, *likeness;
} choice;

static void choice_free(choice *work) {
    fv_free(work->chosen);
    fv_free(work->support);
    fv_free(work->likeness);
}

static fv_status choice_create(const fv_recognizer *recognizer, choice *work, fv_error *err) {
    size_t objects = recognizer->gallery.catalogue.object_count;
    *work = (choice){.recognizer = recognizer,
                     .objects = objects,
                     .chosen = fv_alloc_zero(objects, sizeof(bool)),
                     .support = fv_alloc_zero(objects, sizeof(float)),
                     .likeness = fv_alloc_zero(objects, sizeof(float))};
    return work->chosen && work->support && work->likeness ? FV_OK : fv_out_of_memory(err);
}

static float largest(const float *values, size_t count, size_t step) {
    float most = -INFINITY;
    for (size_t i = 0; i < count; i++) most = FV_MAX(most, values[i * step]);
    return most;
}

static void choose(choice *work, size_t object) {
    work->chosen_count += !work->chosen[object];
    work->chosen[object] = true;
}

/* Adds the best of those that score above `least`, until `total` are chosen. */
static void choose_best(choice *work, const float *scores, float least, size_t total) {
    while (work->chosen_count < total) {
        size_t best = work->objects;
        float most = least;
        for (size_t i = 0; i < work->objects; i++) {
            if (!(scores[i] > most) || work->chosen[i]) continue;
            best = i;
            most = scores[i];
        }
        if (best == work->objects) return;
        choose(work, best);
    }
}

static fv_status borrow_chosen(const choice *work, bool all, fv_loan *loan, fv_error *err) {
    FV_OWNED size_t *numbers = fv_alloc(work->objects, sizeof *numbers);
    if (!numbers) return fv_out_of_memory(err);
    size_t count = 0;
    for (size_t i = 0; i < work->objects; i++)
        if (all || work->chosen[i]) numbers[count++] = i;
    return fv_gallery_borrow(&work->recognizer->gallery, numbers, count, loan, err);
}

/* Writes `(*scores)[object * count + key]`. */
static fv_status compare(const choice *work, const fv_key *keys, size_t count, bool grey,
                         bool in_scene, float **scores, fv_error *err) {
    fv_key_scale scales[2];
    fv_key_scales_for(work->recognizer->options.features, grey, in_scene, scales);
    *scores = fv_alloc(work->objects * count, sizeof **scores);
    if (!*scores) return fv_out_of_memory(err);
    return fv_index_compare(work->recognizer->gallery.index, keys, count, scales, *scores, err);
}

/* Sets each object's likeness to its mean over the keys. */
static fv_status compare_with_all(choice *work, const fv_key *keys, size_t count, bool grey,
                                  fv_error *err) {
    FV_OWNED float *scores = NULL;
    FV_TRY(compare(work, keys, count, grey, false, &scores, err));
    for (size_t i = 0; i < work->objects; i++)
        for (size_t k = 0; k < count; k++)
            work->likeness[i] += scores[i * count + k] / (float)count;
    return FV_OK;
}

fv_status fv_shortlist_for_showing(const fv_recognizer *recognizer, const fv_sighting *sightings,
                                   size_t count, fv_loan *loan, fv_error *err) {
    FV_SCOPED(choice_free) choice work = {0};
    FV_TRY(choice_create(recognizer, &work, err));
    if (!recognizer->gallery.shelf) return borrow_chosen(&work, true, loan, err);
    fv_key keys[FV_SHORTLIST_SIGHTINGS];
    bool grey = false;
    for (size_t s = 0; s < count; s++) {
        keys[s] = fv_key_create(&sightings[s].look->appearance, sightings[s].embedding, NULL);
        grey = grey || sightings[s].look->grey;
        FV_TRY(fv_index_vote(recognizer->gallery.index, &sightings[s].features, work.support, err));
    }
    FV_TRY(compare_with_all(&work, keys, count, grey, err));
    size_t most = 2 * (size_t)recognizer->options.shortlist;
    if (recognizer->options.features == FV_FEATURE_SIFT) choose_best(&work, work.support, 0, most);
    /* A clear winner needs only a few rivals, to show its lead. */
    choose_best(&work, work.support, largest(work.support, work.objects, 1) * RIVAL_SUPPORT,
                most / 4);
    choose_best(&work, work.likeness, -INFINITY, FV_MIN(work.chosen_count + most / 4, most));
    choose_best(&work, work.likeness, largest(work.likeness, work.objects, 1) - RIVAL_GAP, most);
    return borrow_chosen(&work, false, loan, err);
}

/* An object's likeness is its best for any region. Half of that region's top score is taken off, or
 * the look-alikes of one clear thing would crowd out the best match for a hard one. */
static fv_status compare_with_regions(choice *work, const fv_survey *scene, fv_error *err) {
    FV_OWNED fv_key *keys = NULL;
    size_t count;
    FV_TRY(fv_region_keys(scene, &keys, &count, err));
    FV_OWNED float *scores = NULL;
    FV_TRY(compare(work, keys, count, scene->picture.grey, true, &scores, err));
    for (size_t i = 0; i < work->objects; i++) work->likeness[i] = -INFINITY;
    for (size_t k = 0; k < count; k++) {
        float best = largest(scores + k, work->objects, count);
        for (size_t i = 0; i < work->objects; i++)
            work->likeness[i] = FV_MAX(work->likeness[i], scores[i * count + k] - best / 2);
    }
    return FV_OK;
}

fv_status fv_shortlist_for_scene(const fv_recognizer *recognizer, const fv_survey *scene,
                                 const fv_find_options *options, fv_loan *loan, fv_error *err) {
    const fv_gallery *gallery = &recognizer->gallery;
    FV_SCOPED(choice_free) choice work = {0};
    FV_TRY(choice_create(recognizer, &work, err));
    if (!gallery->index) return borrow_chosen(&work, true, loan, err);
    FV_TRY(fv_index_vote(gallery->index, &scene->features, work.support, err));
    FV_TRY(compare_with_regions(&work, scene, err));
    size_t room = (size_t)recognizer->options.shortlist;
    bool by_print_alone = recognizer->options.features == FV_FEATURE_SIFT;
    choose_best(&work, work.support, SURE_SUPPORT, MOST_PRINTED);
    choose_best(&work, work.support, by_print_alone ? 0 : LIKELY_SUPPORT,
                by_print_alone ? room : room / 4);
    choose_best(&work, work.likeness, -INFINITY, FV_MAX(room, work.chosen_count + room / 2));
    for (size_t i = 0, number; i < options->only_count; i++) {
        FV_TRY(fv_gallery_find(gallery, options->only[i], &number, err));
        choose(&work, number);
    }
    return borrow_chosen(&work, false, loan, err);
}
