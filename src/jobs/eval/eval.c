#include "base/maths.h"
#include "base/number.h"
#include "jobs/eval/paper_a.h"
#include "jobs/eval/simulated/paper_b.h"
#include "jobs/job_model.h"
#include "jobs/reply.h"
#include "jobs/robot_link.h"

#include <string.h>
#include <unistd.h>

enum { PAPER_OBJECTS = 20 };

static const char TRIALS[] = "trials.csv", REPORT[] = "report.md";

typedef struct {
    const char *name;
    fv_status (*run)(fv_study *study, const char *name, fv_error *err);
    bool simulated;
} experiment;

#ifdef FV_HAVE_SIMULATOR
#define SIMULATED(run) run, true
#else
#define SIMULATED(run) NULL, true
#endif

static const experiment experiments[] = {
    {"recognition", fv_study_recognition, false},
    {"novelty", fv_study_novelty, false},
    {"light", fv_study_light, false},
    {"clutter", fv_study_clutter, false},
    {"modalities", fv_study_modalities, false},
    {"views", fv_study_views, false},
    {"localisation", fv_study_localisation, false},
    {"angles", SIMULATED(fv_study_angles)},
    {"ranking", SIMULATED(fv_study_ranking)},
    {"attention", SIMULATED(fv_study_attention)},
    {"looking-back", SIMULATED(fv_study_looking_back)},
};

static const experiment *experiment_named(const char *name) {
    for (size_t i = 0; i < FV_COUNT(experiments); i++)
        if (strcmp(experiments[i].name, name) == 0) return &experiments[i];
    return NULL;
}

static bool is_wanted(const fv_eval_request *request, const experiment *one) {
    for (size_t i = 0; i < request->only.count; i++)
        if (strcmp(request->only.items[i], one->name) == 0) return true;
    return request->only.count == 0 && (one->simulated ? request->simulate : request->data != NULL);
}

static fv_status check_names(const fv_eval_request *request, fv_error *err) {
    for (size_t i = 0; i < request->only.count; i++) {
        const char *name = request->only.items[i];
        const experiment *named = experiment_named(name);
        if (!named)
            return fv_fail(err, FV_ERR_ARGUMENT,
                           "there is no experiment \"%s\"; `fovea eval --help` lists them", name);
        if (!named->simulated && !request->data)
            return fv_fail(err, FV_ERR_ARGUMENT, "the experiment \"%s\" needs a data set", name);
    }
    return FV_OK;
}

fv_status fv_eval_request_check(const fv_eval_request *request, fv_error *err) {
    FV_TRY(check_names(request, err));
    bool simulates = false;
    for (const experiment *one = experiments; one < experiments + FV_COUNT(experiments); one++) {
        if (!one->simulated || !is_wanted(request, one)) continue;
        if (!one->run) return fv_fail(err, FV_ERR_UNSUPPORTED, FV_NO_SIMULATOR);
        simulates = true;
    }
    if ((request->data ? !*request->data : !simulates) || !request->output || !*request->output)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "expected a data set, or --simulate; and an output folder");
    if (!simulates &&
        (request->meshes || request->views || request->rooms || request->time_limit != 0))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "meshes, views, rooms and a time limit are for --simulate");
    if (request->views > FV_TURNTABLE_VIEWS || request->views % FV_GROUP_VIEWS != 0)
        return fv_fail(err, FV_ERR_ARGUMENT, "views is %zu, expected a multiple of %d up to %d",
                       request->views, FV_GROUP_VIEWS, FV_TURNTABLE_VIEWS);
    return FV_OK;
}

/* The trials of an earlier run mark a folder as one whose files may be replaced. */
static fv_status claim_folder(const char *folder, fv_error *err) {
    FV_OWNED char *trials = fv_path_join(folder, TRIALS);
    if (!trials) return fv_out_of_memory(err);
    return access(trials, F_OK) == 0 ? FV_OK : fv_make_empty_folder(folder, err);
}

static fv_status open_output(const char *folder, const char *name, FILE **file, fv_error *err) {
    FV_OWNED char *path = fv_path_join(folder, name);
    if (!path) return fv_out_of_memory(err);
    *file = fopen(path, "we");
    return *file ? FV_OK : fv_file_failure(path, "write", err);
}

/* Returns `status`, unless that is FV_OK and the file did not reach the disk. */
static fv_status close_output(const char *folder, FILE *file, fv_status status, fv_error *err) {
    if (!file) return status;
    bool failed = ferror(file);
    failed |= fclose(file) != 0;
    return failed && status == FV_OK ? fv_file_failure(folder, "write the results", err) : status;
}

static fv_status introduce(const fv_study *study, const char *data, fv_error *err) {
    size_t unknown = 0, shown = 0, most_shown = 0;
    for (const fv_material *one = study->material; one < study->material + study->set.count;
         one++) {
        unknown += !one->lesson && one->shown_count;
        shown += one->shown_count;
        most_shown = FV_MAX(most_shown, one->shown_count);
    }
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    json_t *features = fv_json_features(study->settings.recognition.features);
    fv_reply_set(&reply, "input", fv_json_text(data));
    fv_reply_set(&reply, "taught", fv_json_count(study->set.taught));
    fv_reply_set(&reply, "unknown", fv_json_count(unknown));
    fv_reply_set(&reply, "views", fv_json_count(study->most_views));
    fv_reply_set(&reply, "test_views", fv_json_count(shown));
    fv_reply_set(&reply, "scenes", fv_json_count(study->set.scenes.count));
    fv_reply_say(&reply, "# Learning by showing, on %s\n\n", data);
    fv_reply_say(&reply, "- paper: the figures of Rudinac et al., on their own objects.\n"
                         "- published: their method on this set. Claims are judged on it.\n"
                         "- fovea: the default method on this set, with");
    for (size_t i = 0; i < json_array_size(features); i++)
        fv_reply_say(&reply, "%s%s", i ? "," : " ", json_string_value(json_array_get(features, i)));
    fv_reply_set(&reply, "features", features);
    fv_reply_say(&reply, ".\n- %zu objects are taught and %zu unknown; the paper has 20 of each.\n",
                 study->set.taught, unknown);
    fv_reply_say(&reply,
                 "- Incremental learning (IL) has up to %zu views, and active recognition (AR) up "
                 "to %zu;\n  the paper has %d for both. The passive kinds (PL, PR) have one.\n",
                 FV_MIN(study->most_views, FV_OBSERVATIONS), FV_MIN(most_shown, FV_OBSERVATIONS),
                 FV_OBSERVATIONS);
    fv_reply_say(&reply, "- Views are photos that Fovea cuts out, for both methods; the paper's "
                         "are frames\n  of one video, cut out by motion.\n");
    if (study->set.left_out)
        fv_reply_say(&reply, "- --objects would bring in up to %zu more.\n", study->set.left_out);
    if (study->set.withheld)
        fv_reply_say(&reply,
                     "- The set has no unknown object, so every second one is left untaught.\n");
    FV_TRY(fv_reply_send(study->job, &reply, err));
    fprintf(study->report, "%s\n", reply.text);
    return FV_OK;
}

static fv_status run_experiments(fv_study *study, const fv_eval_request *request, fv_error *err) {
    FV_TRY(open_output(study->output, TRIALS, &study->trials, err));
    FV_TRY(open_output(study->output, REPORT, &study->report, err));
    fv_trials_write_header(study->trials);
    if (request->data) FV_TRY(introduce(study, request->data, err));
    size_t done = 0, total = 0;
    for (size_t i = 0; i < FV_COUNT(experiments); i++) total += is_wanted(request, &experiments[i]);
    for (size_t i = 0; i < FV_COUNT(experiments) && !fv_job_should_stop(study->job); i++) {
        if (!is_wanted(request, &experiments[i])) continue;
        fv_job_progress(study->job, done++, total);
        FV_TRY(experiments[i].run(study, experiments[i].name, err));
    }
    fv_job_progress(study->job, done, total);
    return FV_OK;
}

fv_status fv_job_eval(const fv_job *job, const fv_eval_request *request, fv_error *err) {
    FV_USE_DECIMAL_POINT;
    FV_TRY(fv_eval_request_check(request, err));
    FV_SCOPED(fv_study_free)
    fv_study study = {.job = job,
                      .output = request->output,
                      .wants_light = is_wanted(request, experiment_named("light")),
                      .request = request};
    FV_TRY(fv_job_settings(job, &study.settings, err));
    size_t objects = request->objects ? request->objects : PAPER_OBJECTS;
    if (request->data) FV_TRY(fv_data_set_open(request->data, objects, &study.set, err));
    FV_TRY(claim_folder(study.output, err));
    FV_TRY(fv_job_use_model(job, &study.settings, err));
    if (request->data) fv_job_message(job, FV_NOTE, "Describing the views of %s", request->data);
    FV_TRY(fv_study_prepare(&study, err));
    fv_status status = run_experiments(&study, request, err);
    status = close_output(study.output, study.trials, status, err);
    FV_TRY(close_output(study.output, study.report, status, err));
    fv_job_message(job, FV_NOTE, "%s has %s, the plots and %s", study.output, REPORT, TRIALS);
    return FV_OK;
}
