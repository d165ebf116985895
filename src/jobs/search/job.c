/* All that can be checked is checked before the robot moves; after that, whatever happens, the
 * base is stopped and as much as possible is written. */
#include "jobs/search/job.h"

#include "base/clock.h"
#include "base/maths.h"
#include "jobs/job_gaze.h"
#include "jobs/job_memory.h"
#include "jobs/job_model.h"
#include "jobs/job_recognizer.h"
#include "jobs/search/events.h"
#include "jobs/search/names.h"
#include "jobs/search/outcome.h"
#include "jobs/site.h"
#include "memory/batch.h"

/* The first is in seconds by the robot's clock, and the second by the wall's. */
static const double progress_period = 60, view_period = 0.2;

typedef struct {
    const fv_job *job;
    const fv_search_request *request;
    const char *input; /* The one to blame for a failure. */
    fv_settings settings;
    fv_name_list names;
    fv_memory *memory;
    bool knows_nothing;
    fv_recognizer *recognizer;
    fv_sightings sightings;
    fv_gaze gaze;
    fv_run_folder folder;
    fv_robot_link link;
    fv_pilot *pilot;
    fv_search *search;
    fv_gains gains;
    fv_search_outcome outcome;

    double told, shown;
    bool bumping;
    fv_status status; /* The first failure since the robot set out. */
    fv_error cause;
} errand;

static void errand_free(errand *run) {
    fv_search_destroy(run->search);
    fv_pilot_destroy(run->pilot);
    fv_robot_link_close(&run->link);
    fv_gains_free(&run->gains);
    fv_run_folder_free(&run->folder);
    fv_sightings_free(&run->sightings);
    fv_recognizer_destroy_at(&run->recognizer);
    fv_memory_close(run->memory);
    fv_name_list_free(&run->names);
}

fv_status fv_search_request_check(const fv_search_request *request, fv_error *err) {
    if (!request->names.count && !request->list && !request->collect)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "name the objects to look for, or give a list of them");
    if (!request->robot == !request->driver)
        return fv_fail(err, FV_ERR_ARGUMENT, "a search needs one robot: an address, or a driver");
    if (request->robot) FV_TRY(fv_robot_address_check(request->robot, err));
    if (request->output && !*request->output)
        return fv_fail(err, FV_ERR_ARGUMENT, "the output folder's name is empty");
    if (!(request->time_limit >= 0 && isfinite(request->time_limit)))
        return fv_fail(err, FV_ERR_ARGUMENT, "the time limit must be a number of seconds above 0");
    for (size_t i = 0; i < request->names.count; i++)
        FV_TRY(fv_name_check(request->names.items[i], err));
    return FV_OK;
}

static fv_status gather_names(errand *run, fv_error *err) {
    const fv_search_request *request = run->request;
    for (size_t i = 0; i < request->names.count; i++)
        FV_TRY(fv_name_list_add(&run->names, request->names.items[i], err));
    run->input = request->list;
    if (request->list) FV_TRY(fv_name_list_read(request->list, &run->names, err));

    FV_SCOPED(fv_objects_free) fv_objects taught = {0};
    FV_TRY(fv_job_open_memory(run->job, FV_MEMORY_EXISTING, &run->memory, err));
    FV_TRY(fv_memory_list(run->memory, &taught, err));
    FV_TRY(fv_name_list_check(&run->names, &taught, err));
    FV_TRY(fv_name_list_respell(&run->names, run->memory, err));
    run->knows_nothing = taught.count == 0;
    return request->collect ? fv_memory_check_writable(run->memory, err) : FV_OK;
}

static void relay_event(void *user, const fv_search_event *event) {
    const errand *run = user;
    fv_tell_search_event(run->job, run->names.items, event);
}

static fv_status create_search(errand *run, fv_error *err) {
    const fv_search_request *request = run->request;
    fv_last_seen last_seen[FV_SEARCH_MAX_NAMES];
    fv_search_options options = fv_search_defaults();
    options.method = run->job->method;
    options.seed = run->job->seed;
    options.names = (const char *const *)run->names.items;
    options.name_count = run->names.count;
    if (request->time_limit > 0) options.time_limit = request->time_limit;
    options.coverage = run->settings.search_coverage;
    options.candidates = run->settings.search_candidates;
    options.provisional = run->settings.search_provisional;
    options.approach = request->approach;
    options.return_home = request->return_home;
    options.collect = request->collect;
    options.gaze = run->gaze.learned ? &run->gaze : NULL;
    options.last_seen = last_seen;
    for (size_t i = 0; i < run->names.count; i++) {
        fv_last_seen *seen = &last_seen[options.last_seen_count];
        seen->name = run->names.items[i];
        options.last_seen_count +=
            fv_sightings_find(&run->sightings, seen->name, &seen->position, NULL);
    }
    options.on_event = relay_event;
    options.user = run;
    return fv_search_create(run->pilot, run->recognizer, &options, &run->search, err);
}

static fv_status prepare(errand *run, fv_error *err) {
    const fv_job *job = run->job;
    const fv_search_request *request = run->request;
    FV_SCOPED(fv_loaded_site_free) fv_loaded_site site = {0};
    FV_TRY(gather_names(run, err));
    run->input = request->site.map ? request->site.map : request->site.keep_out;
    FV_TRY(fv_site_load(job, &request->site, &site, err));
    if (request->site.map) FV_TRY(fv_sightings_load(request->site.map, &run->sightings, err));
    run->input = job->memory;
    FV_TRY(run->knows_nothing ? fv_job_use_model(job, &run->settings, err)
                              : fv_job_open_recognizer(job, &run->settings, (fv_strings){0},
                                                       &run->recognizer, err));

    run->input = request->robot;
    if (!run->link.robot)
        FV_TRY(fv_job_reach_robot(job, request->robot, request->driver, &run->link, err));
    if (request->calibration) run->input = request->calibration;
    FV_TRY(
        fv_job_gaze(job, request->robot, request->calibration, run->link.robot, &run->gaze, err));
    run->input = request->output;
    if (request->output) FV_TRY(fv_run_folder_claim(request->output, true, &run->folder, err));
    if (request->output) FV_TRY(fv_site_spare_mask(&request->site, &run->folder, err));
    run->input = request->robot;
    if (run->link.robot->locate) {
        site.options.map = NULL;
        site.options.start = NULL;
    }
    FV_TRY(fv_pilot_create(run->link.robot, &site.options, &run->pilot, err));
    return create_search(run, err);
}

static void show_view(errand *run, const fv_search_view *view) {
    fv_robot_link_show_search(&run->link, view);
    if (run->request->on_view) run->request->on_view(run->job->user, view);
}

/* A view that cannot be made is no reason to stop the robot. */
static void keep_caller_posted(errand *run) {
    double time = fv_pilot_time(run->pilot), now = fv_steady_time();
    bool tell = time - run->told >= progress_period;
    bool show = (run->request->on_view || run->link.ros) && now - run->shown >= view_period;
    fv_search_view view;
    if (!(tell || show) || fv_search_observe(run->search, &view, NULL) != FV_OK) return;
    if (tell) {
        run->told = time;
        fv_tell_search_progress(run->job, &view);
    }
    if (show) {
        show_view(run, &view);
        run->shown = fv_steady_time();
    }
}

static fv_status drive(errand *run, fv_error *err) {
    relay_event(
        run, &(fv_search_event){FV_SEARCH_EVENT_PHASE, .phase = fv_search_phase_now(run->search)});
    while (fv_search_phase_now(run->search) != FV_SEARCH_OVER) {
        if (fv_job_should_stop(run->job)) return fv_search_stop(run->search, err);
        FV_TRY(fv_search_step(run->search, err));
        bool bumping = fv_pilot_state(run->pilot)->bumper;
        run->outcome.collisions += bumping && !run->bumping;
        run->bumping = bumping;
        fv_robot_link_show_pilot(&run->link, run->pilot);
        if (fv_search_phase_now(run->search) != FV_SEARCH_OVER) keep_caller_posted(run);
    }
    return FV_OK;
}

static fv_status take_stock(errand *run, fv_error *err) {
    fv_search_outcome *outcome = &run->outcome;
    FV_TRY(fv_pilot_refine(run->pilot, err));
    FV_TRY(fv_search_observe(run->search, &outcome->view, err));
    show_view(run, &outcome->view);
    if (!run->link.sim) return FV_OK;
    double mapped;
    return fv_robot_link_judge(&run->link, outcome->view.map, &outcome->collisions, &mapped, err);
}

static fv_status collect(errand *run, fv_error *err) {
    const fv_search_view *view = &run->outcome.view;
    fv_status status = fv_collect(run->job, &run->settings, run->memory, view, &run->gains, err);
    for (size_t i = 0; i < run->gains.count; i++)
        fv_tell_gain(run->job, view, &run->gains.items[i]);
    return status;
}

/* An earlier sighting stands until the object is seen again: to miss it is no proof that it went.
 */
static fv_status save_sightings(errand *run, fv_error *err) {
    const fv_search_view *view = &run->outcome.view;
    time_t now = time(NULL);
    /* They are in the frame of a map that the robot never found itself in. */
    if (!fv_pilot_is_localised(run->pilot)) fv_sightings_free(&run->sightings);
    for (size_t i = 0; i < run->gains.count; i++) {
        const fv_gain *gain = &run->gains.items[i];
        fv_point3 position = view->things[gain->thing].position;
        FV_TRY(fv_sightings_note(&run->sightings, gain->object, position, now, err));
    }
    for (size_t i = 0; i < view->object_count; i++) {
        const fv_search_object *object = &view->objects[i];
        if (object->found)
            FV_TRY(fv_sightings_note(&run->sightings, object->name, object->position, now, err));
    }
    return fv_sightings_save(run->folder.paths[FV_RUN_SIGHTINGS], &run->sightings, err);
}

static fv_status save_files(errand *run, fv_error *err) {
    const fv_search_view *view = &run->outcome.view;
    FV_TRY(fv_run_folder_save_map(run->job, &run->folder, view->map, view->path, view->path_count,
                                  err));
    FV_TRY(save_sightings(run, err));
    return fv_outcome_save_pictures(&run->outcome, &run->folder, err);
}

/* Runs a stage whose failure must not keep the later ones from running. */
static bool attempt(errand *run, fv_status (*stage)(errand *run, fv_error *err)) {
    fv_error cause;
    fv_status status = stage(run, &cause);
    if (status == FV_OK) return true;
    if (run->status != FV_OK) {
        fv_job_message(run->job, FV_FAILURE, "%s", cause.message);
        return false;
    }
    run->status = status;
    run->cause = cause;
    run->outcome.failure = run->cause.message;
    return false;
}

/* What was found is told even if it could not be saved. */
static fv_status report(errand *run, fv_error *err) {
    bool saved = run->request->output && attempt(run, save_files);
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_outcome_describe(&run->outcome, saved ? &run->folder : NULL, &reply);
    fv_site_tell_if_lost(run->job, run->pilot, &reply);
    fv_status status = saved ? fv_run_folder_save_report(&run->folder, &reply, err) : FV_OK;
    if (saved) fv_reply_say(&reply, "\n  %-10s %s", "page", run->folder.paths[FV_RUN_PAGE]);
    FV_TRY(fv_reply_send(run->job, &reply, err));
    return status;
}

fv_status fv_job_search_over(const fv_job *job, const fv_search_request *request,
                             fv_robot_link link, fv_error *err) {
    FV_TRY(fv_search_request_check(request, err));
    FV_SCOPED(errand_free) errand run = {.job = job, .request = request, .link = link};
    run.link.borrowed = link.robot;
    run.outcome = (fv_search_outcome){.request = request,
                                      .method = job->method,
                                      .gains = &run.gains,
                                      .sightings = &run.sightings};
    FV_TRY(fv_job_settings(job, &run.settings, err));
    if (attempt(&run, prepare)) {
        attempt(&run, drive);
        /* After these two the map may be unsound. */
        if (run.status != FV_ERR_MEMORY && run.status != FV_ERR_LIMIT &&
            attempt(&run, take_stock)) {
            attempt(&run, collect);
            attempt(&run, report);
        }
    }
    return run.status == FV_OK ? FV_OK
                               : fv_job_fail_input(job, run.input, run.status, &run.cause, err);
}

fv_status fv_job_search(const fv_job *job, const fv_search_request *request, fv_error *err) {
    return fv_job_search_over(job, request, (fv_robot_link){0}, err);
}
