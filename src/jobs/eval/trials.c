#include "jobs/eval/trials.h"

#include "base/maths.h"
#include "base/parallel.h"
#include "recognition/lesson.h"

#include <csv.h>
#include <string.h>

typedef enum { RIGHT, WRONG, MISSED, REJECTED, FALSE_ALARM, OUTCOMES } outcome;

fv_status fv_trials_add(fv_trials *trials, fv_trial trial, fv_error *err) {
    if (!FV_RESERVE(trials->items, trials->capacity, trials->count + 1))
        return fv_out_of_memory(err);
    trials->items[trials->count++] = trial;
    return FV_OK;
}

void fv_trials_free(fv_trials *trials) {
    fv_free(trials->items);
    *trials = (fv_trials){0};
}

fv_status fv_trials_of_showings(const fv_study *study, fv_shown_kind kind, size_t observations,
                                fv_trials *trials, fv_error *err) {
    for (size_t i = 0; i < study->set.count; i++) {
        const fv_material *material = &study->material[i];
        if (!material->lesson != (kind == FV_SHOW_UNKNOWN)) continue;
        for (size_t first = 0; first < material->shown_count; first += observations) {
            const fv_shown_view *shown = &material->shown[first];
            fv_trial trial = {.source = shown->source,
                              .object = study->set.objects[i].name,
                              .sought = material->lesson,
                              .light = kind == FV_SHOW_RELIT ? shown->light : NULL,
                              .count = FV_MIN(observations, material->shown_count - first)};
            for (size_t v = 0; v < trial.count; v++)
                trial.views[v] = trial.light ? shown[v].relit : shown[v].plain;
            FV_TRY(fv_trials_add(trials, trial, err));
        }
    }
    return FV_OK;
}

typedef struct {
    fv_trial *trials;
    const fv_recognizer *recognizer;
} examination;

static fv_status ask(void *context, size_t index, fv_error *err) {
    const examination *work = context;
    fv_trial *trial = &work->trials[index];
    if (trial->count == 0) return FV_OK;
    fv_description descriptions[FV_OBSERVATIONS];
    for (size_t v = 0; v < trial->count; v++) descriptions[v] = *trial->views[v]->descriptions;
    fv_lesson showing = {.count = trial->count, .descriptions = descriptions};
    return fv_recognize_lesson(work->recognizer, &showing, &trial->answer, err);
}

fv_status fv_trials_ask(fv_trials *trials, const fv_recognizer *recognizer, fv_error *err) {
    return fv_parallel_try(trials->count, ask, &(examination){trials->items, recognizer}, err);
}

static outcome outcome_of(const fv_trial *trial) {
    const char *named = trial->answer.object;
    if (!trial->sought) return named ? FALSE_ALARM : REJECTED;
    if (!named) return MISSED;
    return strcmp(named, trial->object) == 0 ? RIGHT : WRONG;
}

void fv_trials_write_header(FILE *csv) {
    fputs("experiment,condition,method,source,light,object,answer,best,"
          "sought,observations,score,outcome\n",
          csv);
}

static void write_row(FILE *csv, fv_trial_labels labels, const fv_trial *trial) {
    static const char *const names[OUTCOMES] = {"right", "wrong", "missed", "rejected",
                                                "false_alarm"};
    const char *texts[] = {labels.experiment,
                           labels.condition,
                           labels.method,
                           trial->source,
                           trial->light ? trial->light->name : NULL,
                           trial->object,
                           trial->answer.object,
                           trial->answer.best};
    for (size_t i = 0; i < FV_COUNT(texts); i++) {
        if (texts[i]) csv_fwrite(csv, texts[i], strlen(texts[i]));
        putc(',', csv);
    }
    fprintf(csv, "%d,%zu,%.6f,%s\n", trial->sought, trial->count, trial->answer.score,
            names[outcome_of(trial)]);
}

static double percent(double part, double rest) {
    return part + rest > 0 ? 100 * part / (part + rest) : NAN;
}

fv_score fv_trials_record(const fv_study *study, fv_trial_labels labels, const fv_trials *trials) {
    double counts[OUTCOMES] = {0};
    size_t with_object = 0;
    for (size_t i = 0; i < trials->count; i++) {
        write_row(study->trials, labels, &trials->items[i]);
        counts[outcome_of(&trials->items[i])]++;
        with_object += trials->items[i].object != NULL;
    }
    double false_names = counts[WRONG] + counts[FALSE_ALARM];
    return (fv_score){percent(counts[RIGHT], false_names), percent(counts[RIGHT], counts[MISSED]),
                      percent(2 * counts[RIGHT], false_names + counts[MISSED]),
                      percent(counts[REJECTED], counts[FALSE_ALARM]), with_object};
}
