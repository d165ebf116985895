/* The recogniser's inner stages, for library.py. A failure ends the process with its message. */
#include "base/module.h"
#include "image/mask.h"
#include "recognition/find/propose.h"
#include "recognition/find/settle.h"
#include "recognition/outline.h"
#include "recognition/sighting.h"
#include "recognition/verdict.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PICTURES = 64, MOST_OBJECTS = 256 };

typedef struct {
    float object;
    fv_box box;
    fv_evidence evidence;
} proposal;

FV_MODULE_EXPORT void teach(const char *path, const char *name, const fv_image *pictures, int count,
                            unsigned features);
FV_MODULE_EXPORT void outline(const fv_image *picture, fv_box *box);
FV_MODULE_EXPORT fv_recognizer *load(const char *path, unsigned features);
FV_MODULE_EXPORT void unload(fv_recognizer *recognizer);
FV_MODULE_EXPORT void examine(const fv_recognizer *recognizer, const fv_image *picture,
                              const int *objects, const int *sizes, int lists, fv_evidence *rows);
FV_MODULE_EXPORT int judge(const fv_recognizer *recognizer, const fv_evidence *rank,
                           const int *objects, int size, const fv_evidence *rows, float *doubts);
FV_MODULE_EXPORT int propose(const fv_recognizer *recognizer, const fv_image *picture,
                             proposal *rows, int room);
FV_MODULE_EXPORT int settle(const fv_recognizer *recognizer, proposal *rows, float *log_odds,
                            int count);

static _Thread_local fv_error err;

static void require(fv_status status) {
    if (status == FV_OK) return;
    fprintf(stderr, "%s\n", err.message);
    exit(1);
}

static fv_recognition_options options_with(unsigned features) {
    fv_recognition_options options = fv_recognition_defaults();
    options.features = features;
    options.shortlist = 0;
    static fv_model *model;
    if (!model && features & FV_FEATURE_DINOV2) require(fv_model_open_default(NULL, &model, &err));
    options.model = model;
    return options;
}

void teach(const char *path, const char *name, const fv_image *pictures, int count,
           unsigned features) {
    fv_example examples[MOST_PICTURES] = {0};
    for (int i = 0; i < count; i++) examples[i].picture = &pictures[i];
    fv_recognition_options options = options_with(features);
    fv_memory *memory;
    fv_lesson *lesson;
    size_t views;
    require(fv_memory_open(path, FV_MEMORY_CREATE, &memory, &err));
    require(fv_lesson_create(examples, (size_t)count, &options, &lesson, &err));
    require(fv_lesson_teach(lesson, memory, name, &views, &err));
    fv_lesson_destroy(lesson);
    fv_memory_close(memory);
}

void outline(const fv_image *picture, fv_box *box) {
    fv_recognition_options options = options_with(FV_FEATURE_ALL);
    FV_SCOPED(fv_image_free) fv_image mask = {0};
    require(fv_outline(&options, &(fv_subject){.picture = picture}, 1, &mask, &err));
    *box = fv_mask_box(&mask);
}

fv_recognizer *load(const char *path, unsigned features) {
    fv_recognition_options options = options_with(features);
    fv_memory *memory;
    fv_recognizer *recognizer;
    require(fv_memory_open(path, FV_MEMORY_EXISTING, &memory, &err));
    require(fv_recognizer_create(memory, &options, &recognizer, &err));
    fv_memory_close(memory);
    return recognizer;
}

void unload(fv_recognizer *recognizer) {
    fv_recognizer_destroy(recognizer);
}

static fv_shortlist pick(const fv_recognizer *recognizer, const int *objects, int size,
                         const fv_known **room) {
    for (int i = 0; i < size; i++) room[i] = recognizer->gallery.all.objects[objects[i]];
    return (fv_shortlist){.objects = room, .count = (size_t)size};
}

/* Each list of objects stands for a smaller memory. The lists follow each other, as do the rows. */
void examine(const fv_recognizer *recognizer, const fv_image *picture, const int *objects,
             const int *sizes, int lists, fv_evidence *rows) {
    FV_SCOPED(fv_glance_free) fv_glance glance = {0};
    require(fv_glance_create(recognizer, picture, &glance, &err));
    for (int list = 0, first = 0; list < lists; first += sizes[list++]) {
        const fv_known *room[MOST_OBJECTS];
        fv_shortlist shortlist = pick(recognizer, objects + first, sizes[list], room);
        require(fv_sighting_examine(&glance.sighting, recognizer, shortlist, rows + first, &err));
    }
}

int judge(const fv_recognizer *recognizer, const fv_evidence *rank, const int *objects, int size,
          const fv_evidence *rows, float *doubts) {
    const fv_known *room[MOST_OBJECTS];
    fv_verdict verdict =
        fv_verdict_reach(&(fv_weights){.rank = *rank}, pick(recognizer, objects, size, room), rows);
    memcpy(doubts, verdict.doubts, sizeof verdict.doubts);
    return (int)verdict.best;
}

static proposal row_of(const fv_recognizer *recognizer, const fv_candidate *candidate) {
    size_t object = 0;
    while (recognizer->gallery.all.objects[object] != candidate->known) object++;
    return (proposal){(float)object, candidate->box, candidate->evidence};
}

int propose(const fv_recognizer *recognizer, const fv_image *picture, proposal *rows, int room) {
    FV_SCOPED(fv_survey_free) fv_survey scene = {0};
    FV_SCOPED(fv_candidates_free) fv_candidates candidates = {0};
    require(fv_survey_create(recognizer, picture, &scene, &err));
    require(fv_propose(recognizer, recognizer->gallery.all, &scene, &candidates, &err));
    int count = 0;
    for (; count < room && (size_t)count < candidates.count; count++) {
        rows[count] = row_of(recognizer, &candidates.items[count]);
        rows[count].box = fv_picture_box_to_caller(&scene.picture, rows[count].box);
    }
    return count;
}

/* In place. */
int settle(const fv_recognizer *recognizer, proposal *rows, float *log_odds, int count) {
    FV_SCOPED(fv_candidates_free) fv_candidates candidates = {0};
    for (int i = 0; i < count; i++) {
        fv_candidate candidate = {.known = recognizer->gallery.all.objects[(int)rows[i].object],
                                  .box = rows[i].box,
                                  .evidence = rows[i].evidence,
                                  .merit = log_odds[i]};
        require(fv_candidates_add(&candidates, &candidate, &err));
    }
    fv_settle(&candidates);
    for (size_t i = 0; i < candidates.count; i++) {
        rows[i] = row_of(recognizer, &candidates.items[i]);
        log_odds[i] = candidates.items[i].merit;
    }
    return (int)candidates.count;
}
